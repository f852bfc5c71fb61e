//! Instances lie and are visited class by class.

use fixed_class::Pool;
use fixed_class::prelude::*;

use super::{Archer, Cupid, Unit, Winged, army, ids};

#[test]
fn classes_come_in_the_order_of_their_first_instances() {
    assert_eq!(ids(&army(7)), [0, 3, 6, 1, 4, 2, 5]);

    let mut reversed = Pool::<Unit>::new();
    reversed.insert(Cupid::inline(0, 1));
    reversed.insert(Unit::inline(1));
    reversed.insert(Cupid::inline(2, 1));
    assert_eq!(ids(&reversed), [0, 2, 1]);
}

#[test]
fn the_instances_of_a_class_lie_side_by_side_even_after_removals() {
    let mut pool = army(300);
    let doomed = Vec::from_iter(pool.keys().step_by(7));
    assert!(doomed.into_iter().all(|key| pool.delete(key)));
    let units = Vec::from_iter(pool.values());
    let classes = Vec::from_iter(units.chunk_by(|a, b| a.class() == b.class()));
    assert_eq!(classes.len(), 3);
    for pair in classes.iter().flat_map(|class| class.windows(2)) {
        assert_eq!(
            pair[1].slot_vector().addr() - pair[0].slot_vector().addr(),
            size_of_val(pair[0])
        );
    }
}

#[test]
fn one_subclass_or_mixin_is_visited_with_its_own_subclasses() {
    let mut pool = army(7);
    pool.values_of_mut::<Archer>()
        .for_each(|archer| *archer.id_mut() += 10);
    assert_eq!(ids(&pool), [0, 3, 6, 11, 14, 12, 15]);
    let winged = pool.iter_of::<Winged>().map(|(key, _)| key.to_bits());
    assert!(winged.eq(pool.iter_of::<Cupid>().map(|(key, _)| key.to_bits())));
    assert_eq!(pool.iter_class(Class::of::<Archer>()).len(), 4);
    assert_eq!(pool.values_of::<Instance>().len(), 7);
}

#[test]
fn a_run_time_subclass_is_visited_under_its_present_parents() {
    let define = |name, parent| Class::define(name).parents([parent]).commit().unwrap();
    let [red, blue] = ["Red", "Blue"].map(|name| define(name, Class::of::<Unit>()));
    let spy = define("Spy", red);
    let mut pool = army(3);
    pool.insert(
        spy.instantiate()
            .set("id", 7_i64)
            .finish_as::<Unit>()
            .unwrap(),
    );
    assert_eq!([red, blue].map(|side| pool.iter_class(side).len()), [1, 0]);
    spy.redefine().parents([blue]).commit().unwrap();
    assert_eq!([red, blue].map(|side| pool.iter_class(side).len()), [0, 1]);
}

#[test]
fn an_iterator_knows_its_length_and_folds_what_is_left() {
    let pool = army(7);
    for taken in 0..=7 {
        let mut values = pool.values();
        values.by_ref().take(taken).for_each(drop);
        assert_eq!(values.len(), 7 - taken);
        let mut rest = Vec::new();
        values.for_each(|unit| rest.push(*unit.id()));
        assert_eq!(rest, ids(&pool)[taken..]);
    }
}

#[test]
fn all_mutable_references_can_be_held_at_once() {
    let mut pool = army(7);
    let mut all = Vec::from_iter(pool.values_mut());
    all.iter_mut()
        .rev()
        .zip(0..)
        .for_each(|(unit, id)| unit.set_id(id));
    assert_eq!(ids(&pool), [6, 5, 4, 3, 2, 1, 0]);
}

#[test]
fn draining_and_consuming_follow_the_order_of_iteration() {
    let mut pool = army(7);
    let expected = Vec::from_iter(pool.iter().map(|(key, unit)| (key, *unit.id())));
    let pair = |(key, unit): (_, Obj<Unit>)| (key, *unit.id());
    assert_eq!(Vec::from_iter(pool.clone().into_iter().map(pair)), expected);
    assert_eq!(
        Vec::from_iter(pool.drain().take(2).map(pair)),
        expected[..2]
    );
    assert!(pool.is_empty());
}

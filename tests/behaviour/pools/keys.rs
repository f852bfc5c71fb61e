//! A key finds its own instance or nothing.

use std::collections::HashSet;
use std::rc::Rc;

use fixed_class::prelude::*;
use fixed_class::{Key, Pool};

use super::{Archer, Cupid, Unit, Winged, army, ids, panics};

#[test]
fn a_key_is_one_word_even_when_optional() {
    assert_eq!(
        (size_of::<Key<Unit>>(), size_of::<Option<Key<Unit>>>()),
        (8, 8)
    );
}

#[test]
fn a_stale_key_finds_nothing_however_often_its_place_is_reused() {
    let mut pool = Pool::<Unit>::new();
    let mut stale = HashSet::new();
    for id in 0..300 {
        let key = pool.insert(Unit::inline(id));
        assert!(stale.iter().all(|&old| !pool.contains_key(old)));
        assert!(pool.delete(key) && stale.insert(key));
    }
    assert_eq!(pool.capacity(Class::of::<Unit>()), 1);
}

#[test]
fn every_operation_refuses_a_stale_key() {
    let mut pool = Pool::<Unit>::new();
    let stale = pool.insert(Unit::inline(1));
    pool.clear();
    let live = pool.insert(Unit::inline(2));
    assert!(pool.get(stale).is_none() && pool.get_mut(stale).is_none());
    assert!(pool.remove(stale).is_none() && !pool.delete(stale));
    assert!(pool.get_pair_mut(live, stale).is_none());
    assert!(pool.get_disjoint_mut([stale, live]).is_none());
    assert!(pool.downcast_key::<Unit>(stale).is_none());
    assert!(panics(|| *pool[stale].id()));
    assert_eq!(ids(&pool), [2]);
}

#[test]
#[should_panic(expected = "Unit` for Key(null): it was removed, or the key is not this pool's")]
fn indexing_names_the_class_and_the_key() {
    let _ = &army(3)[Key::<Unit>::null()];
}

#[test]
fn a_key_of_another_pool_never_gives_the_wrong_class() {
    let foreign = Pool::<Unit>::new().insert(Archer::inline(1, 10));
    let mut pool = Pool::<Unit>::new();
    let own = pool.insert(Unit::inline(2));
    assert_eq!(own.to_bits(), foreign.to_bits());
    assert!(pool.get(foreign).is_none() && pool.remove(foreign).is_none());
    assert!(pool.get_pair_mut(own, foreign.upcast::<Object>()).is_none());
}

#[test]
fn forged_keys_find_only_instances_that_are_there() {
    let mut pool = army(9);
    pool.retain(|_, unit| unit.id() % 2 == 0);
    let bits = (0..4).flat_map(|generation| {
        [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0xFFFF_FFFF].map(|index| generation << 32 | index)
    });
    let found = bits.filter_map(|bits| Some(*pool.get(Key::<Archer>::from_bits(bits))?.id()));
    assert_eq!(Vec::from_iter(found), [2, 4, 8]);
}

#[test]
fn keys_are_cast_up_and_down_and_to_mixins() {
    let mut pool = Pool::<Unit>::new();
    let cupid = pool.insert(Cupid::inline(1, 3));
    let unit: Key<Unit> = cupid.upcast();
    assert_eq!(pool.downcast_key(unit), Some(cupid));
    let winged = pool.downcast_key::<Winged>(unit).unwrap();
    assert_eq!(pool.remove(winged).unwrap().class(), Class::of::<Cupid>());
}

#[test]
fn two_instances_of_one_class_or_of_two_are_borrowed_at_once() {
    let mut pool = Pool::<Unit>::new();
    let [a, b] = [1, 2].map(|id| pool.insert(Unit::inline(id)));
    let archer = pool.insert(Archer::inline(3, 10));

    let [first, second] = pool.get_disjoint_mut([a, b]).unwrap();
    std::mem::swap(first.id_mut(), second.id_mut());
    let (first, shooter) = pool.get_pair_mut(a, archer).unwrap();
    std::mem::swap(first.id_mut(), shooter.id_mut());
    assert_eq!(ids(&pool), [3, 1, 2]);
    assert!(pool.get_pair_mut(archer, archer.upcast::<Unit>()).is_none());
}

#[test]
fn a_clone_has_the_same_keys_and_gives_out_the_same_next() {
    let mut pool = army(12);
    pool.retain(|_, unit| unit.id() % 4 != 1);
    let mut clone = pool.clone();
    assert_eq!(format!("{clone:?}"), format!("{pool:?}"));
    for id in 0..5 {
        assert_eq!(
            clone.insert(Unit::inline(id)),
            pool.insert(Unit::inline(id))
        );
    }
}

#[test]
fn run_time_generic_empty_and_over_aligned_classes_share_a_pool() {
    #[repr(align(64))]
    struct Line(u8);
    #[class]
    struct Holder<T> {
        value: T,
    }
    #[class]
    struct Empty {}

    let imp = Class::define("PooledImp")
        .slot("horns", 2_u8)
        .commit()
        .unwrap();
    let mut pool = Pool::<Object>::new();
    let keys = Vec::from_iter((0..40).map(|n| {
        let (text, line) = (Holder::new(n.to_string()), Holder::new(Line(n)));
        pool.insert(Empty::inline());
        (
            n,
            pool.insert(text),
            pool.insert(line),
            pool.insert(imp.make().unwrap()),
        )
    }));
    for (n, text, line, imp) in keys {
        assert_eq!(
            (pool[text].value(), pool[line].value().0),
            (&n.to_string(), n)
        );
        assert!((&raw const *pool[line].value()).is_aligned());
        assert_eq!(pool[imp].slot::<u8>("horns").unwrap(), &2);
    }
    assert_eq!(pool.values_of::<Empty>().len(), 40);
}

#[test]
fn a_pool_crosses_threads_unless_its_class_is_local() {
    /// Naming `check` is ambiguous, and so does not compile, for a type that is `Send`.
    trait NotSend<Which> {
        fn check() {}
    }
    impl<T> NotSend<()> for T {}
    impl<T: Send> NotSend<u8> for T {}

    #[class(local)]
    struct Local {
        count: Rc<u8>,
    }
    <Pool<Local>>::check();
    <&Pool<Local>>::check();
    <Pool<Instance>>::check();
    <fixed_class::pool::Values<'_, Local>>::check();
    <fixed_class::pool::IterMut<'_, Local>>::check();
    <fixed_class::pool::Drain<'_, Local>>::check();

    let count = Rc::new(0);
    let key = Pool::<Local>::new().insert(Local::inline(Rc::clone(&count)));
    let pool = army(3);
    let moved = std::thread::spawn(move || (ids(&pool), key))
        .join()
        .unwrap();
    assert_eq!((moved, Rc::strong_count(&count)), ((vec![0, 1, 2], key), 1));
}

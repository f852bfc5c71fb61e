//! `call_all` does what a loop of plain calls would.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use fixed_class::Pool;
use fixed_class::prelude::*;

use super::{Archer, Census, Cupid, Token, Unit, army, ids, panics, quiet_panic};
use crate::concurrency::run_with_readers;

#[test]
fn each_class_gets_its_own_effective_method() {
    #[generic(call_all)]
    fn train(unit: &mut Unit, by: i64) {
        *unit.id_mut() += by;
    }
    #[method(train)]
    fn train_archer(archer: &mut Archer, by: i64, next: Next) {
        next.call(archer, 10 * by);
    }
    #[method(train)]
    fn train_cupid(cupid: &mut Cupid, by: i64) {
        *cupid.id_mut() -= by;
    }
    let mut pool = army(7);
    train::call_all(pool.values_mut(), 10);
    assert_eq!(ids(&pool), [10, 13, 16, 101, 104, -8, -5]);
    train::call_all(pool.values_of_mut::<Archer>(), 1);
    assert_eq!(ids(&pool), [10, 13, 16, 111, 114, -9, -6]);
}

#[test]
fn results_come_in_order_from_wherever_the_iterator_stands() {
    #[generic(call_all)]
    fn id(unit: &Unit) -> &i64 {
        unit.id()
    }
    let pool = army(7);
    for skipped in 0..=7 {
        let mut rest = pool.values();
        rest.by_ref().take(skipped).count();
        assert!(id::call_all(rest).into_iter().eq(&ids(&pool)[skipped..]));
    }
    assert!(id::call_all(Pool::<Cupid>::new().values()).is_empty());
}

#[test]
fn mutable_results_are_usable_together() {
    #[generic(call_all)]
    fn id(unit: &mut Unit) -> &mut i64 {
        unit.id_mut()
    }
    let mut pool = army(7);
    let mut rest = pool.values_mut();
    let first = rest.next().unwrap();
    for id in id::call_all(rest) {
        *first.id_mut() += std::mem::take(id);
    }
    assert_eq!(ids(&pool), [21, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn every_call_gets_the_other_arguments() {
    #[generic(dispatch(unit), call_all)]
    fn report(lines: &mut Vec<String>, prefix: &str, unit: &Unit, scale: i64, end: Option<&str>) {
        lines.push(format!("{prefix}{}{}", scale * unit.id(), end.unwrap()));
    }
    let (mut lines, end) = (Vec::new(), String::from("."));
    report::call_all(&mut lines, "#", army(4).values(), 2, Some(&end));
    assert_eq!(lines, ["#0.", "#6.", "#2.", "#4."]);
}

#[methods]
impl Unit {
    #[generic(combination = sum)]
    fn upkeep(&self, rate: u32) -> u32 {
        rate
    }
}

#[test]
fn members_combinations_and_sealed_functions_have_it() {
    #[method(Unit::upkeep)]
    fn arrows(archer: &Archer, _: u32) -> u32 {
        *archer.arrows()
    }
    sealed! {
        #[generic(call_all)]
        fn rank(_: &Unit) -> u8 { 1 }
        #[around(rank)]
        fn promoted(archer: &Archer, next: Next) -> u8 { next.call(archer) + 1 }
    }
    let pool = army(6);
    assert_eq!(
        Unit::UPKEEP.call_all(pool.values(), 3),
        [3, 3, 13, 13, 4, 4]
    );
    assert_eq!(rank::call_all(pool.values()), [1, 1, 2, 2, 2, 2]);
}

#[test]
fn arguments_and_results_may_borrow_through_other_types() {
    #[generic(call_all)]
    fn greet(unit: &Unit, text: fmt::Arguments) -> String {
        format!("{text} {}", unit.id())
    }
    #[generic]
    fn title(_: &Unit) -> Cow<'_, str> {
        "unit".into()
    }
    let (pool, word) = (army(2), String::from("hail"));
    let greetings = greet::call_all(pool.values(), format_args!("{word}"));
    assert_eq!(greetings, ["hail 0", "hail 1"]);
    assert_eq!(title::call_all(pool.values()), ["unit"; 2]);
}

#[test]
fn a_change_of_methods_applies_from_the_next_instance() {
    #[generic(call_all)]
    fn rank(unit: &Unit, on_call: &dyn Fn(i64)) -> u8 {
        on_call(*unit.id());
        1
    }
    let added = Cell::new(None);
    let on_call = |id| match id {
        3 => {
            let around = rank::add_around([Class::of::<Unit>()], |unit, on_call, next| {
                next.call(unit, on_call) + 1
            });
            added.set(around.ok());
        }
        9 => rank::remove_method(added.take().unwrap()).unwrap(),
        _ => {}
    };
    let pool = Pool::<Unit>::from_iter((0..12).map(Unit::inline));
    let ranks = rank::call_all(pool.values(), &on_call);
    assert_eq!(ranks, [1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 1, 1]);
}

#[test]
fn a_table_that_grows_during_a_run_hides_no_change() {
    #[generic(call_all)]
    fn rank(unit: &Unit) -> u8 {
        if *unit.id() == 2 {
            for n in 0..40 {
                let class = Class::define(format!("Conscript{n}")).parents([Class::of::<Unit>()]);
                let conscript = class.commit().unwrap().instantiate().set("id", 0_i64);
                rank(&conscript.finish_as::<Unit>().unwrap());
            }
            rank::add_primary([Class::of::<Unit>()], |_, _| 2).unwrap();
        }
        1
    }
    let pool = Pool::<Unit>::from_iter((0..5).map(Unit::inline));
    assert_eq!(rank::call_all(pool.values()), [1, 1, 1, 2, 2]);
}

#[test]
fn another_threads_changes_lose_no_instance() {
    #[generic(call_all)]
    fn id(unit: &Unit) -> i64 {
        *unit.id()
    }
    let pool = army(300);
    let read = || assert_eq!(id::call_all(pool.values()), ids(&pool));
    run_with_readers([read], 300, |_| {
        let around = id::add_around([Class::of::<Archer>()], |unit, next| next.call(unit));
        id::remove_method(around.unwrap()).unwrap();
    });
}

#[test]
fn a_panic_drops_the_results_so_far_once() {
    #[generic(call_all)]
    fn issue(unit: &Unit, census: Census, fatal: i64) -> Token {
        if *unit.id() == fatal {
            quiet_panic();
        }
        census.token(false)
    }
    #[before(issue)]
    fn salute(_: &Cupid, _: Census, _: i64) {}

    let (pool, census) = (army(9), Census::new());
    for fatal in 0..9 {
        assert!(panics(|| issue::call_all(pool.values(), census, fatal)));
        assert_eq!(census.alive(), 0);
    }
    let tokens = issue::call_all(pool.values(), census, -1);
    assert_eq!((tokens.len(), census.alive()), (9, 9));
}

#[test]
#[should_panic = "Unit"]
fn a_missing_method_panics_with_the_class() {
    #[generic]
    fn shoot(_: &Unit);
    #[method(shoot)]
    fn shoot_arrow(_: &Archer) {}

    shoot::call_all(army(3).values());
}

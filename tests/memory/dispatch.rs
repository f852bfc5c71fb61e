//! Working out an effective method allocates, so a call that allocates nothing did not miss.

use std::sync::Arc;

use fixed_class::prelude::*;

use crate::counting::{allocations, assert_flat, bytes_kept};

#[class]
pub struct Body {}

#[class(extends(Body))]
pub struct Ship {}

/// An instance of each of `count` new classes.
fn bodies(count: usize) -> Vec<Obj<Body>> {
    let body = |_| {
        let class = Class::define("Asteroid").parents([Class::of::<Body>()]);
        class.commit().unwrap().instantiate().finish_as().unwrap()
    };
    (0..count).map(body).collect()
}

#[test_fork::test]
fn a_million_closures_come_and_go() {
    #[generic]
    fn speed(_: &Body) -> u32 {
        1
    }
    let (ship, capture) = (Ship::new(), Arc::new(2));
    let mut bound = speed::bind(&ship);
    assert_flat(1_000_000, |cycle| {
        let factor = Arc::clone(&capture);
        let method = speed::add_around([ship.class()], move |body, next| {
            cycle + *factor * next.call(body)
        });
        assert_eq!(speed(&ship), cycle + 2);
        speed::remove_method(method.unwrap()).unwrap();
        assert_eq!((bound.call(), Arc::strong_count(&capture)), (1, 1));
    });
}

#[test_fork::test]
fn watches_and_methods_on_slot_writes_come_and_go() {
    #[class]
    struct Gauge {
        pub level: u32,
    }
    let mut gauge = Gauge::new(0);
    assert_flat(20_000, |cycle| {
        let _watch = fixed_class::write_slot::watch(|| ());
        let method = fixed_class::write_slot::add_after([gauge.class()], |_, _| ());
        let _method = method.unwrap().scoped();
        gauge.set_slot("level", cycle).unwrap();
    });
}

#[test_fork::test]
fn a_thousand_equal_calls_miss_once() {
    #[generic(dispatch(a, b))]
    fn collide(a: &Body, b: &Body) -> u32 {
        u32::from(a.class() == b.class())
    }
    #[around(collide)]
    fn doubled(a: &Ship, b: &Body, next: Next) -> u32 {
        2 * next.call(a, b)
    }
    let ship = Ship::new();
    let misses = |expected| {
        let call = || assert_eq!(collide(&ship, &ship), expected);
        (0..1000).filter(|_| allocations(call) > 0).count()
    };
    assert_eq!(misses(2), 1);
    let method = collide::add_primary([ship.class(); 2], |_, _, _| 5).unwrap();
    assert_eq!(misses(10), 1);
    collide::remove_method(method).unwrap();
    assert_eq!(misses(2), 1);
}

#[test_fork::test]
fn tables_grow_only_with_the_combinations_that_are_called() {
    /// Has at most 8 entries of 32 bytes for a key, and as much again in the tables that it outgrew.
    const MOST_PER_KEY: usize = 2 * 8 * 32 + 64;
    /// However few its keys, collisions may make it grow to 256 entries.
    const SMALL: usize = 2 * 256 * 32;

    macro_rules! check {
        ($($count:literal),*) => {$({
            #[generic]
            fn one(_: &Body) {}
            #[generic(dispatch(_a, _b))]
            fn two(_a: &Body, _b: &Body) {}
            #[generic(dispatch(_a, _b, _c, _d))]
            fn four(_a: &Body, _b: &Body, _c: &Body, _d: &Body) {}

            let all = bodies($count);
            let at = |n: usize| &all[n % $count];
            let calls: [&dyn Fn(usize); 3] = [
                &|n| one(at(n)),
                &|n| two(at(n), at(7 * n)),
                &|n| four(at(n), at(3 * n), at(n + 1), at(n / 2)),
            ];
            for call in calls {
                call(0);
                // The first and the last class, whose IDs are far apart, need no large table.
                let kept = bytes_kept(|| call($count - 1)).unsigned_abs();
                assert!(kept <= SMALL + 2 * MOST_PER_KEY, "2 keys kept {kept} bytes");
                let kept = bytes_kept(|| (0..$count).for_each(call)).unsigned_abs();
                assert!(kept <= SMALL + $count * MOST_PER_KEY, "{} keys kept {kept} bytes", $count);
                assert_eq!(allocations(|| (0..$count).for_each(call)), 0);
            }
        })*};
    }
    check!(10, 100, 1000);
}

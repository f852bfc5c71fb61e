//! A pool allocates for each class, and not for each instance.

use fixed_class::Pool;
use fixed_class::prelude::*;

use crate::counting::{allocations, assert_flat, bytes_kept};

#[class]
pub struct Unit {
    pub health: i64,
}

#[class(extends(Unit))]
pub struct Archer {
    pub range: i64,
    #[slot(default = 12)]
    pub arrows: i64,
}

/// Adds `count` instances of each class.
fn fill(pool: &mut Pool<Unit>, count: i64) {
    for health in 0..count {
        pool.insert(Unit::inline(health));
        pool.insert(Archer::inline(health, 5));
    }
}

/// A pool that knows both classes, whose first use allocates.
fn warm_pool() -> Pool<Unit> {
    let mut pool = Pool::new();
    fill(&mut pool, 1);
    pool.clear();
    pool
}

#[test_fork::test]
fn growing_allocates_a_logarithmic_number_of_times() {
    let mut pool = warm_pool();
    let count = allocations(|| fill(&mut pool, 50_000));
    assert!(count < 100, "{count} allocations");
}

#[test_fork::test]
fn a_pool_with_room_never_allocates() {
    let mut pool = warm_pool();
    pool.reserve(Class::of::<Unit>(), 1000);
    pool.reserve(Class::of::<Archer>(), 1000);
    let work = || {
        fill(&mut pool, 1000);
        pool.retain(|_, unit| unit.health() % 2 == 0);
        fill(&mut pool, 500);
        while let Some(key) = pool.keys().next() {
            pool.delete(key);
        }
        fill(&mut pool, 1000);
    };
    assert_eq!(allocations(work), 0);
}

#[test_fork::test]
fn instance_costs_its_size_plus_24_bytes() {
    let mut pool = warm_pool();
    let kept = bytes_kept(|| {
        fill(&mut pool, 1000);
        pool.shrink_to_fit();
    });
    let each = (size_of::<Inline<Unit>>() + size_of::<Inline<Archer>>() + 2 * 24).cast_signed();
    assert!((990 * each..=1000 * each).contains(&kept), "{kept} bytes");
    assert!(bytes_kept(|| drop(pool)) <= -kept);
}

#[test_fork::test]
fn freed_places_are_reused() {
    let mut pool = warm_pool();
    assert_flat(100_000, |health| {
        let key = pool.insert(Archer::inline(health.into(), 5));
        assert!(pool.remove(key).is_some());
    });
}

#[test_fork::test]
fn migrating_allocates_for_the_class_and_frees_the_old_room() {
    #[class]
    struct Timer {
        pub minutes: i64,
    }
    let mut pool: Pool<Timer> = (0..10_000).map(Timer::inline).collect();
    pool.shrink_to_fit();
    let mut kept = 0;
    for [old, new] in [["minutes", "seconds"], ["seconds", "minutes"]].repeat(20) {
        Class::of::<Timer>()
            .redefine()
            .remove(old)
            .slot(new, 0_i64)
            .commit()
            .unwrap();
        let count = allocations(|| kept += bytes_kept(|| pool.migrate().unwrap()));
        assert!(count < 10, "{count} allocations");
    }
    assert!(kept < 1000, "{kept} bytes");
}

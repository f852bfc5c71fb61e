//! A pool follows redefinitions, and migrates in one call.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind, Pool};

use super::{Census, Token, panics, quiet_panic};

#[test]
fn migrating_keeps_keys_and_order_and_drops_removed_values() {
    #[class]
    struct Timer {
        pub minutes: i64,
        pub token: Token,
    }
    #[class(extends(Timer))]
    struct Alarm {
        pub label: String,
    }
    let (census, mut pool) = (Census::new(), Pool::<Timer>::new());
    for minutes in 0..20 {
        pool.insert(Timer::inline(minutes, census.token(false)));
        pool.insert(Alarm::inline(
            minutes,
            census.token(false),
            minutes.to_string(),
        ));
    }
    let before = Vec::from_iter(pool.iter().map(|(key, timer)| (key, timer.minutes() * 60)));
    let edit = Class::of::<Timer>()
        .redefine()
        .remove("token")
        .remove("minutes")
        .slot("seconds", 0_i64);
    edit.migrate("seconds", |old| Ok(old.slot::<i64>("minutes")? * 60))
        .commit()
        .unwrap();

    assert_eq!(pool[before[3].0].slot::<i64>("seconds").unwrap(), &180);
    assert_eq!(census.alive(), 40);
    pool.migrate().unwrap();
    assert_eq!(census.alive(), 0);
    let seconds = |timer: &Timer| *timer.slot::<i64>("seconds").unwrap();
    assert_eq!(
        Vec::from_iter(pool.iter().map(|(key, timer)| (key, seconds(timer)))),
        before
    );
    assert!(
        before
            .iter()
            .all(|&(key, expected)| seconds(&pool[key]) == expected)
    );
    assert!(
        pool.values_of::<Alarm>()
            .all(|alarm| *alarm.label() == (seconds(alarm) / 60).to_string())
    );
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn instances_whose_migration_fails_or_panics_stay_whole_until_a_retry() {
    static MENDED: AtomicBool = AtomicBool::new(false);
    #[class]
    struct Order {
        pub count: i64,
        pub token: Token,
    }
    let (census, mut pool) = (Census::new(), Pool::<Order>::new());
    let keys =
        Vec::from_iter((0..9).map(|count| pool.insert(Order::inline(count, census.token(false)))));
    let edit = Class::of::<Order>()
        .redefine()
        .remove("token")
        .slot("text", String::new());
    let edit = edit.migrate("text", |old| match *old.slot::<i64>("count")? {
        2 if !MENDED.load(Relaxed) => Err(Error::custom("no twos")),
        5 if !MENDED.load(Relaxed) => quiet_panic(),
        count => Ok(count.to_string()),
    });
    edit.commit().unwrap();

    let error = pool.migrate().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MigrationFailed);
    assert_eq!(
        error.to_string(),
        "failed to migrate 2 pool instances; the first is at Key(2v1): cannot migrate slot `text` of class `Order`: no twos"
    );
    assert_eq!((pool.len(), census.alive()), (9, 2));
    assert!(keys.iter().map(|&key| *pool[key].count()).eq(0..9));

    MENDED.store(true, Relaxed);
    pool.migrate().unwrap();
    assert_eq!(census.alive(), 0);
    for (count, key) in keys.into_iter().enumerate() {
        assert_eq!(
            pool[key].slot::<String>("text").unwrap(),
            &count.to_string()
        );
    }
}

#[test]
fn a_removed_value_whose_drop_panics_stops_no_migration() {
    #[class]
    struct Bomb {
        pub id: u8,
        pub fuse: Token,
    }
    let census = Census::new();
    let mut pool: Pool<Bomb> = (0..5)
        .map(|id| Bomb::inline(id, census.token(id % 2 == 1)))
        .collect();
    Class::of::<Bomb>()
        .redefine()
        .remove("fuse")
        .commit()
        .unwrap();
    assert!(panics(|| pool.migrate()));
    assert_eq!(census.alive(), 0);
    assert!(pool.keys().map(|key| *pool[key].id()).eq(0..5));
}

#[test]
fn instances_of_several_ages_stay_together_and_end_in_one_layout() {
    #[class]
    struct Tree {
        pub id: u8,
    }
    #[class]
    struct Stone {}
    let mut pool = Pool::<Object>::new();
    for id in 0..4 {
        pool.insert(Tree::new(id));
        pool.insert(Stone::inline());
        Class::of::<Tree>()
            .redefine()
            .slot(format!("ring{id}"), u64::from(id))
            .commit()
            .unwrap();
    }
    assert!(pool.values().take(4).all(|object| object.is::<Tree>()));
    pool.migrate().unwrap();
    let trees = pool.values_of::<Tree>().map(|tree| {
        (
            *tree.id(),
            size_of_val(tree),
            *tree.slot::<u64>("ring3").unwrap(),
        )
    });
    assert!(trees.eq((0..4).map(|id| (id, 56, 3))));
}

use std::num::ParseIntError;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use fixed_class::ErrorKind::{MigrationFailed, MissingSlot};
use fixed_class::prelude::*;
use fixed_class::{Error, Old};

use super::{assert_error, assert_panics, int, shown};

fn counter() -> (Class, Obj<Object>) {
    let class = Class::define("Counter")
        .slot("count", 1_i64)
        .slot("name", "c".to_owned());
    let class = class.commit().unwrap();
    (class, class.make().unwrap())
}

fn parse(text: &str) -> Result<i64, Error> {
    text.parse().map_err(Error::custom)
}

#[test]
fn a_migration_runs_once_and_not_before_it_is_needed() {
    let (class, mut object) = counter();
    let runs = Arc::new(AtomicU32::new(0));
    let counted = Arc::clone(&runs);
    let halve = move |old: &Old<'_>| {
        counted.fetch_add(1, Relaxed);
        Ok(*old.slot::<i64>("count")? as f64 / 2.0)
    };
    class
        .redefine()
        .slot("count", 0.0)
        .migrate("count", halve)
        .commit()
        .unwrap();
    assert_eq!(
        (
            object.slot::<String>("name").unwrap().len(),
            runs.load(Relaxed)
        ),
        (1, 0)
    );
    assert_eq!(object.slot::<f64>("count").unwrap(), &0.5);
    Obj::migrate(&mut object).unwrap();
    assert_eq!(object.slot::<f64>("count").unwrap(), &0.5);
    assert_eq!(class.make().unwrap().slot::<f64>("count").unwrap(), &0.0);
    assert_eq!(runs.load(Relaxed), 1);
}

#[test]
fn the_migrations_of_one_commit_all_see_the_old_values() {
    let class = Class::define("Point")
        .slot("x", 1_i64)
        .slot("y", 2_i64)
        .commit()
        .unwrap();
    let (lazy, mut eager) = (class.make().unwrap(), class.make().unwrap());
    let edit = class
        .redefine()
        .migrate("x", |old| old.slot::<i64>("y").copied());
    edit.migrate("y", |old| old.slot::<i64>("x").copied())
        .commit()
        .unwrap();
    Obj::migrate(&mut eager).unwrap();
    assert_eq!([shown(&lazy), shown(&eager)], ["Point { x: 2, y: 1 }"; 2]);
}

#[test]
fn a_migration_sees_slots_that_the_instance_never_caught_up_with() {
    let (class, object) = counter();
    class.redefine().slot("step", 5_i64).commit().unwrap();
    let sum = |old: &Old<'_>| Ok(old.slot::<i64>("step")? + old.slot::<i64>("count")?);
    class
        .redefine()
        .remove("step")
        .migrate("count", sum)
        .commit()
        .unwrap();
    assert_eq!(int(&object, "count"), 6);
}

#[test]
fn every_way_of_writing_lets_a_due_migration_see_the_value_from_before() {
    static LEVEL: SlotKey<i64> = SlotKey::new("level");
    #[class]
    pub struct Tank {
        pub level: i64,
    }

    let writes: [fn(&mut Tank); 6] = [
        |tank| tank.set_level(0),
        |tank| *tank.level_mut() = 0,
        |tank| *tank.slots_mut().level = 0,
        |tank| tank.set_slot("level", 0_i64).unwrap(),
        |tank| tank.set_slot_any("level", Box::new(0_i64)).unwrap(),
        |tank| LEVEL.set(tank, 0).unwrap(),
    ];
    // The second round starts from warm caches.
    for name in ["first", "second"] {
        let tanks = writes.map(|write| {
            write(&mut Tank::new(1));
            (write, Tank::new(80))
        });
        let edit = Class::of::<Tank>().redefine().slot(name, 0_i64);
        edit.migrate(name, |old| old.slot::<i64>("level").copied())
            .commit()
            .unwrap();
        for (write, mut tank) in tanks {
            write(&mut tank);
            assert_eq!((*tank.level(), int(&tank, name)), (0, 80));
        }
    }
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn a_migration_that_fails_or_panics_loses_nothing_and_is_tried_again() {
    let failures: [fn() -> Error; 2] = [|| Error::custom("not yet"), || panic!("not yet")];
    for fail in failures {
        let (class, mut object) = counter();
        let (ready, made) = (Arc::new(AtomicBool::new(false)), Arc::new(()));
        let (is_ready, original) = (Arc::clone(&ready), Arc::downgrade(&made));
        let edit = class
            .redefine()
            .slot_with("early", move || original.upgrade())
            .slot("name", 0_usize);
        let length = move |old: &Old<'_>| match is_ready.load(Relaxed) {
            true => Ok(old.slot::<String>("name")?.len()),
            false => Err(fail()),
        };
        edit.migrate("name", length).commit().unwrap();

        let words = &["`Counter`", "`name`", "not yet"];
        assert_error(Obj::migrate(&mut object), MigrationFailed, words);
        assert_error(object.slot::<usize>("name"), MigrationFailed, words);
        assert_error(object.set_slot("count", 2_i64), MigrationFailed, words);
        assert_error(Obj::migrate(&mut object), MigrationFailed, words);
        assert!(shown(&object).starts_with("Counter { count: 1, name: <cannot migrate"));
        assert_eq!(object.removed_slot::<String>("name").unwrap(), "c");

        ready.store(true, Relaxed);
        Obj::migrate(&mut object).unwrap();
        assert_eq!(
            shown(&object),
            "Counter { count: 1, name: 1, early: Some(()) }"
        );
        drop(object);
        assert_eq!(Arc::strong_count(&made), 1);
    }
}

#[test]
fn a_migration_that_always_fails_is_mended_by_another() {
    let (class, mut object) = counter();
    let edit = class.redefine().slot("name", 0_i64);
    edit.migrate("name", |old| parse(old.slot::<String>("name")?))
        .commit()
        .unwrap();
    assert!(
        object
            .slot::<i64>("name")
            .unwrap_err()
            .downcast_ref::<ParseIntError>()
            .is_some()
    );

    let length = |old: &Old<'_>| Ok(old.removed_slot::<String>("name")?.len() as i64);
    let mend = move |old: &Old<'_>| old.slot::<i64>("name").copied().or_else(|_| length(old));
    class.redefine().migrate("name", mend).commit().unwrap();
    object.set_slot("count", 2_i64).unwrap();
    Obj::migrate(&mut object).unwrap();
    assert_eq!(shown(&object), "Counter { count: 2, name: 1 }");
}

#[test]
fn a_failure_early_in_a_chain_is_the_cause_that_is_reported() {
    let (class, object) = counter();
    let edit = class.redefine().slot("number", 0_i64);
    edit.migrate("number", |old| parse(old.slot::<String>("name")?))
        .commit()
        .unwrap();
    let edit = class.redefine().remove("number").slot("twice", 0_i64);
    edit.migrate("twice", |old| Ok(old.slot::<i64>("number")? * 2))
        .commit()
        .unwrap();
    assert_error(
        object.slot::<i64>("twice"),
        MigrationFailed,
        &["`number`", "invalid digit"],
    );
}

#[test]
fn a_compiled_accessor_panics_with_the_cause_of_a_failed_migration() {
    #[class]
    pub struct Gauge {
        #[fixed_index(0)]
        pub id: u64,
        pub value: i64,
        pub other: i64,
    }

    let mut gauge = Gauge::new(1, 2, 3);
    gauge
        .class()
        .redefine()
        .migrate("value", |_| parse("x"))
        .commit()
        .unwrap();
    assert_panics(|| *gauge.value(), &["`Gauge`", "`value`", "invalid digit"]);
    assert_panics(|| gauge.set_other(4), &["`value`", "invalid digit"]);
    gauge.set_id(9);
    assert_eq!((gauge.id(), gauge.other()), (&9, &3));
}

#[test]
fn a_migration_that_needs_itself_is_an_error() {
    static OBJECT: OnceLock<Obj<Object>> = OnceLock::new();
    let (class, object) = counter();
    let object = OBJECT.get_or_init(|| object);
    let edit = class.redefine().slot("loop", 0_i64);
    edit.migrate("loop", |_| {
        OBJECT.get().unwrap().slot::<i64>("loop").copied()
    })
    .commit()
    .unwrap();
    assert_error(
        object.slot::<i64>("loop"),
        MigrationFailed,
        &["`Counter`", "`loop`", "needs the instance"],
    );
    assert_eq!(int(object, "count"), 1);

    class
        .redefine()
        .migrate("loop", |old| old.slot::<i64>("count").copied())
        .commit()
        .unwrap();
    assert_eq!(int(object, "loop"), 1);
}

#[test]
fn a_migration_cannot_read_private_or_new_slots() {
    #[class]
    pub struct Diary {
        secret: i64,
    }

    let diary = Diary::new(1);
    let edit = diary
        .class()
        .redefine()
        .slot("leak", 0_i64)
        .slot("echo", 0_i64);
    let edit = edit.migrate("leak", |old| old.slot::<i64>("secret").copied());
    edit.migrate("echo", |old| old.slot::<i64>("leak").copied())
        .commit()
        .unwrap();
    assert_error(diary.slot::<i64>("leak"), MigrationFailed, &["private"]);
    assert_error(
        diary.slot::<i64>("echo"),
        MigrationFailed,
        &["no slot `leak`"],
    );
    assert_error(diary.removed_slot::<i64>("secret"), MissingSlot, &[]);
}

#[test]
fn a_migration_may_redefine_its_own_class() {
    let (class, mut object) = counter();
    let redefine = move |_: &Old<'_>| {
        class
            .redefine()
            .slot("inner", 3_i64)
            .commit()
            .map(|_| 2_i64)
    };
    class
        .redefine()
        .migrate("count", redefine)
        .commit()
        .unwrap();
    Obj::migrate(&mut object).unwrap();
    assert_eq!(
        shown(&object),
        r#"Counter { count: 2, name: "c", inner: 3 }"#
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn ten_thousand_migrations_apply_in_order_on_a_small_stack() {
    let step = |count: i64, round: i64| (count * 31 + round) % 1_000_003;
    let (class, lazy) = counter();
    let mut eager = class.make().unwrap();
    for round in 0..10_000 {
        let edit = class
            .redefine()
            .migrate("count", move |old| Ok(step(*old.slot("count")?, round)));
        edit.commit().unwrap();
    }
    let small = std::thread::Builder::new().stack_size(128 * 1024);
    let counts = small.spawn(move || {
        Obj::migrate(&mut eager).unwrap();
        [lazy, eager].map(|object| int(&object, "count"))
    });
    assert_eq!(
        counts.unwrap().join().unwrap(),
        [(0..10_000).fold(1, step); 2]
    );
}

#[test]
fn each_outdated_instance_catches_up_before_a_write_though_the_caches_are_warm() {
    static COPY: SlotKey<i64> = SlotKey::new("copy");
    static N: SlotKey<i64> = SlotKey::new("n");
    #[class]
    struct Counter {
        pub n: i64,
    }
    let writes: [fn(&mut Counter); 2] = [|it| it.set_n(0), |it| N.set(it, 0).unwrap()];
    let mut counters = Vec::from_iter((1..=6).map(Counter::new));
    let class = Class::of::<Counter>();
    for round in 0..2 {
        let edit = class.redefine().slot("copy", 0_i64);
        edit.migrate("copy", move |old| Ok(old.slot::<i64>("n")? + round))
            .commit()
            .unwrap();
        for (counter, n) in counters.iter_mut().zip(1..) {
            writes[n as usize % 2](counter);
            counter.set_n(n);
            assert_eq!(COPY.replace(counter, -1).unwrap(), n + round);
            assert_eq!(COPY.get(counter).unwrap(), &-1);
        }
    }
    class.redefine().remove("copy").commit().unwrap();
    assert_error(COPY.get(&counters[0]), MissingSlot, &["copy"]);
    assert_error(COPY.set(&mut counters[0], 1), MissingSlot, &["copy"]);
}

#[test]
fn write_by_name_to_fixed_slot_runs_pending_migration_first() {
    #[class]
    pub struct Monster {
        #[fixed_index(0)]
        pub health: i64,
    }

    let mut monster = Monster::new(80);
    let edit = monster.class().redefine().slot("full_health", 0_i64);
    edit.migrate("full_health", |old| old.slot::<i64>("health").copied())
        .commit()
        .unwrap();
    monster.set_slot("health", 5_i64).unwrap();
    assert_eq!(int(&monster, "full_health"), 80);
}

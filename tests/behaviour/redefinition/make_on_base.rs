//! `make!(.. ..base)` with a given slot that a migration has converted.

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, Old};

use super::{assert_error, shown};

#[test]
fn given_slot_is_migrated_through_every_name() {
    #[class]
    #[derive(Default)]
    pub struct Timer {
        pub minutes: i64,
        pub label: String,
    }

    let convert = |from: &'static str, to: &'static str, factor: i64| {
        let edit = Class::of::<Timer>().redefine().remove(from).slot(to, 0_i64);
        let edit = edit.migrate(to, move |old| Ok(old.slot::<i64>(from)? * factor));
        edit.commit().unwrap();
    };
    convert("minutes", "seconds", 60);
    convert("seconds", "millis", 1000);
    let create_base = || Timer::new(1, "tea".to_owned());

    let expected = r#"Timer { label: "tea", millis: 300000 }"#;
    assert_eq!(
        shown(&make!(Timer {
            minutes: 5,
            ..create_base()
        })),
        expected
    );
    assert_eq!(
        shown(&make!(inline Timer { minutes: 5, ..create_base() })),
        expected
    );
    assert_eq!(
        shown(&make!(Timer {
            label: String::new(),
            ..create_base()
        })),
        r#"Timer { label: "", millis: 60000 }"#
    );
}

#[test]
fn migration_with_given_and_missing_input_is_error() {
    #[class]
    #[derive(Debug)]
    pub struct Clock {
        #[slot(default)]
        pub hours: i64,
        pub minutes: i64,
        pub noise: i64,
    }

    let add_up = |old: &Old<'_>| Ok(old.slot::<i64>("hours")? * 60 + old.slot::<i64>("minutes")?);
    let edit = Class::of::<Clock>()
        .redefine()
        .remove("hours")
        .remove("minutes");
    let edit = edit
        .remove("noise")
        .slot("total", 0_i64)
        .migrate("total", add_up);
    edit.commit().unwrap();
    let create_base = || {
        make!(Clock {
            hours: 1,
            minutes: 2,
            noise: 0
        })
    };

    let partial = try_make!(Clock {
        minutes: 5,
        ..create_base()
    });
    assert_error(partial, ErrorKind::MissingValue, &["`total`", "`hours`"]);
    let complete = make!(Clock {
        hours: 2,
        minutes: 5,
        ..create_base()
    });
    assert_eq!(shown(&complete), "Clock { total: 125 }");
    let unrelated = make!(Clock {
        noise: 9,
        ..create_base()
    });
    assert_eq!(shown(&unrelated), "Clock { total: 62 }");
}

#[test]
fn given_slot_is_migrated_from_removed_value() {
    #[class]
    pub struct Gauge {
        pub level: i64,
    }

    let class = Class::of::<Gauge>();
    class.redefine().remove("level").commit().unwrap();
    let edit = class.redefine().slot("restored", 0_i64);
    edit.migrate("restored", |old| {
        Ok(*old.removed_slot::<i64>("level").unwrap_or(&0))
    })
    .commit()
    .unwrap();
    assert_eq!(
        shown(&make!(Gauge {
            level: 5,
            ..class.make().unwrap().downcast::<Gauge>().unwrap()
        })),
        "Gauge { restored: 5 }"
    );
}

#[test]
fn missing_condition_does_not_hide_given_input() {
    #[class]
    #[derive(Debug)]
    pub struct Alarm {
        pub is_enabled: bool,
        pub minutes: i64,
    }

    let old_base = Alarm::new(true, 1);
    let edit = Class::of::<Alarm>()
        .redefine()
        .remove("is_enabled")
        .remove("minutes");
    let edit = edit.slot("seconds", 0_i64).migrate("seconds", |old| {
        Ok(if *old.slot("is_enabled")? {
            old.slot::<i64>("minutes")? * 60
        } else {
            0
        })
    });
    edit.commit().unwrap();
    for base in [old_base, Alarm::new(true, 1)] {
        let made = try_make!(Alarm { minutes: 5, ..base });
        assert_error(
            made,
            ErrorKind::MissingValue,
            &["`seconds`", "`is_enabled`"],
        );
    }
}

#[test]
fn missing_input_is_found_through_chain_of_migrations() {
    #[class]
    #[derive(Debug)]
    pub struct Base {
        #[slot(default)]
        pub source: i64,
    }
    #[class(extends(Base))]
    #[derive(Debug)]
    pub struct Derived {}

    let (base, class) = (make!(Base { source: 50 }), Class::of::<Derived>());
    let copy = |edit: fixed_class::Redefine, from: &'static str, to: &'static str| {
        let edit = edit
            .slot(to, 0_i64)
            .migrate(to, move |old| old.slot::<i64>(from).copied());
        edit.commit().unwrap();
    };
    copy(class.redefine(), "source", "first");
    copy(class.redefine().remove("first"), "first", "second");
    base.class().redefine().remove("source").commit().unwrap();
    assert_error(
        try_make!(Derived { ..base }),
        ErrorKind::MissingValue,
        &["`second`", "`source`"],
    );
}

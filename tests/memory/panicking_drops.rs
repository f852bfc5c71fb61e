//! A failed operation frees its error when the `Drop` of a value that it owns panics.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fixed_class::prelude::*;
use fixed_class::{Error, Namespace, SlotWrite, write_slot};

use crate::counting::bytes_kept;

#[derive(Default)]
pub struct PanicOnDrop {
    is_enabled: bool,
}

impl Drop for PanicOnDrop {
    fn drop(&mut self) {
        if self.is_enabled {
            // Unlike `panic!`, it adds nothing to the test's captured output.
            resume_unwind(Box::new(()));
        }
    }
}

fn create_value() -> PanicOnDrop {
    PanicOnDrop { is_enabled: true }
}

#[track_caller]
fn assert_no_leak<T>(case: &str, mut operation: impl FnMut() -> T) {
    let mut has_panicked = false;
    let mut run = || has_panicked = catch_unwind(AssertUnwindSafe(&mut operation)).is_err();
    // The first run fills caches.
    run();
    let leaked_bytes = bytes_kept(run);
    assert!(has_panicked, "`{case}` did not drop the value");
    assert_eq!(leaked_bytes, 0, "`{case}` leaked");
}

#[class]
pub struct Record {
    #[fixed_index(0)]
    #[slot(default)]
    pub number: u32,
    #[slot(default)]
    pub plain: PanicOnDrop,
    #[slot(default, readonly)]
    pub read_only: PanicOnDrop,
    #[slot(default, writer = write_wrapped)]
    pub wrapped: PanicOnDrop,
    #[slot(default)]
    private: PanicOnDrop,
}

/// Writes a `PanicOnDrop` to the slot `name` in each way. Every write must fail.
#[track_caller]
fn assert_no_write_leaks(object: &mut Instance, name: &str) {
    type Write<'a> = &'a dyn Fn(&mut Instance) -> bool;
    let key = SlotKey::from_name(name);
    let writes: [(&str, Write<'_>); 6] = [
        ("set_slot", &|object| {
            object.set_slot(name, create_value()).is_ok()
        }),
        ("replace_slot", &|object| {
            object.replace_slot(name, create_value()).is_ok()
        }),
        ("set_slot_any", &|object| {
            object.set_slot_any(name, Box::new(create_value())).is_ok()
        }),
        ("replace_slot_any", &|object| {
            object
                .replace_slot_any(name, Box::new(create_value()))
                .is_ok()
        }),
        ("SlotKey::set", &|object| {
            key.set(object, create_value()).is_ok()
        }),
        ("SlotKey::replace", &|object| {
            key.replace(object, create_value()).is_ok()
        }),
    ];
    for (method, write) in writes {
        assert_no_leak(&format!("{method}({name})"), || write(object));
    }
}

#[test_fork::test]
fn rejected_write_frees_error() {
    let mut record = Record::new();
    for name in ["missing", "number", "read_only", "private"] {
        assert_no_write_leaks(&mut record, name);
    }
    for index in [0, 99] {
        assert_no_leak("set_slot_at", || record.set_slot_at(index, create_value()));
    }
}

#[test_fork::test]
fn write_after_failed_migration_frees_error() {
    #[class(extends(Record))]
    pub struct Outdated {}

    let mut object = Outdated::new();
    let edit = Class::of::<Outdated>().redefine().slot("added", 0_u8);
    let edit = edit.migrate::<u8>("added", |_| Err(Error::custom("no value")));
    edit.commit().unwrap();
    for name in ["plain", "wrapped"] {
        assert_no_write_leaks(&mut object, name);
    }
}

#[test_fork::test]
fn write_rejected_by_method_frees_error() {
    #[class(extends(Record))]
    pub struct Frozen {}

    #[around(write_slot)]
    fn reject_write(_: &mut Frozen, _: &mut SlotWrite<'_>, _: Next) -> Result<(), Error> {
        Err(Error::custom("frozen"))
    }

    let mut object = Frozen::new();
    for name in ["plain", "wrapped"] {
        assert_no_write_leaks(&mut object, name);
    }
    assert_no_leak("writer", || write_wrapped(&mut object, create_value()));
}

#[test_fork::test]
fn replace_that_fails_after_write_frees_error() {
    #[class(extends(Record))]
    pub struct Audited {}

    #[around(write_wrapped)]
    fn fail_after_write(object: &mut Audited, value: PanicOnDrop, next: Next) -> Result<(), Error> {
        next.call(object, value)?;
        Err(Error::custom("audit failed"))
    }

    let mut object = Audited::new();
    assert_no_leak("replace_slot", || {
        object.set_wrapped(create_value());
        object.replace_slot("wrapped", PanicOnDrop::default())
    });
}

#[test_fork::test]
fn instantiate_frees_error_when_rejected_value_panics() {
    let start = || Class::of::<Record>().instantiate();
    for name in ["missing", "number", "read_only", "private"] {
        assert_no_leak(name, || start().set(name, create_value()));
        assert_no_leak(name, || start().set_any(name, Box::new(create_value())));
    }
    let start_failed = || start().set("missing", 0);
    assert_no_leak("set", || start_failed().set("plain", create_value()));
    assert_no_leak("set_any", || {
        start_failed().set_any("plain", Box::new(create_value()))
    });
}

#[test_fork::test]
fn instantiate_frees_error_when_earlier_value_panics() {
    #[class]
    pub struct Unrelated {}

    let start = || {
        Class::of::<Record>()
            .instantiate()
            .set("plain", create_value())
    };
    for name in ["missing", "number"] {
        assert_no_leak(name, || start().set(name, 'x'));
        assert_no_leak(name, || start().set_any(name, Box::new('x')));
    }
    assert_no_leak("finish_as", || start().finish_as::<Unrelated>());
}

#[test_fork::test]
fn namespace_frees_error_for_invalid_path() {
    let namespace = Namespace::new();
    for path in ["", "missing.name"] {
        assert_no_leak(path, || namespace.bind(path, create_value()));
    }
    assert_no_leak("watch", || {
        let value = create_value();
        namespace.watch("", move || _ = std::hint::black_box(&value))
    });
}

#[test_fork::test]
fn rejected_construction_frees_error() {
    #[class]
    pub struct Base {}

    #[class(extends(Base))]
    pub struct Incomplete {
        #[slot(default = create_value())]
        pub value: PanicOnDrop,
        pub required: u32,
    }

    let class = Class::of::<Incomplete>();
    assert_no_leak("Instantiate::finish", || class.make());
    assert_no_leak("change_class", || {
        Obj::change_class(&mut Base::new(), class)
    });
}

#[test_fork::test]
fn rejected_closure_frees_error() {
    #[generic]
    fn consume(record: &Record, value: PanicOnDrop);

    let create_closure = || {
        let value = create_value();
        move || std::hint::black_box(&value).is_enabled
    };
    assert_no_leak("try_call", || {
        consume::try_call(&Record::new(), create_value())
    });
    assert_no_leak("add_primary", || {
        let closure = create_closure();
        consume::add_primary([Class::of::<Object>()], move |_, _, _| _ = closure())
    });
    assert_no_leak("Define::commit", || {
        Class::define("")
            .slot_with("flag", create_closure())
            .commit()
    });
    assert_no_leak("Redefine::commit", || {
        let edits = Class::of::<Record>().redefine().remove("missing");
        edits.slot_with("flag", create_closure()).commit()
    });
}

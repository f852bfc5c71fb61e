//! Making and changing classes while the program runs.

mod change_class;
mod clos;
mod collection_keys;
mod compiled_code;
mod define;
mod dispatch;
mod drop_hooks;
mod edits;
mod make_on_base;
mod migrations;
mod moves;
mod new_instances;
mod placement;
mod random;
mod refusals;
mod threads;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fixed_class::{Class, Error, ErrorKind, Instance};

/// Checks the kind of an error, and that its message has each of `words`.
#[track_caller]
fn assert_error<T: Debug>(result: Result<T, Error>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no {word} in: {error}");
    }
}

#[track_caller]
fn assert_panics<T>(work: impl FnOnce() -> T, words: &[&str]) {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("a panic");
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted
        .or(payload.downcast_ref::<&str>().copied())
        .unwrap();
    for word in words {
        assert!(message.contains(word), "no {word} in: {message}");
    }
}

#[track_caller]
fn int(instance: &Instance, name: &str) -> i64 {
    *instance.slot(name).unwrap()
}

fn shown(instance: &Instance) -> String {
    format!("{instance:?}")
}

fn slot_names(class: Class) -> Vec<&'static str> {
    class.slots().iter().map(|slot| slot.name()).collect()
}

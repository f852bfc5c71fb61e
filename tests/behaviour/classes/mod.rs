//! `#[class]`, its owners and its lookups.

mod clone_functions;
mod construction;
mod dependent_defaults;
mod derives;
mod drops;
mod generics;
mod inheritance;
mod layout;
mod lookups;
mod matching;
mod mixins;
mod ordinary;
mod owners;
mod privacy;
mod slot_lists;
mod traits;

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fixed_class::{Class, Error, ErrorKind};

fn names(classes: Vec<Class>) -> Vec<&'static str> {
    classes.into_iter().map(Class::name).collect()
}

fn slot_names(class: Class) -> Vec<&'static str> {
    class.slots().iter().map(|slot| slot.name()).collect()
}

/// The message of an error of that kind.
#[track_caller]
pub fn refusal<T: Debug>(result: Result<T, Error>, kind: ErrorKind) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    error.to_string()
}

#[track_caller]
pub fn panic_message<T>(action: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(action)) else {
        panic!("it did not panic");
    };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap().to_string(),
    }
}

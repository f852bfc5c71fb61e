//! Generic functions. A test that adds closures has a function or a class to itself.

mod async_traits;
mod asynchronous;
mod attributes;
mod blocks;
mod bound;
mod closures;
mod combinations;
mod conditional;
mod consuming;
mod failures;
mod many_classes;
mod ordinary;
mod questions;
mod sealed;
mod self_dispatch;
mod signatures;
mod slot_writes;
mod threads;
mod trait_signatures;
mod wrappers;

use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind};

use crate::classes::{panic_message, refusal};

type Log = Vec<&'static str>;

#[class]
pub struct Body {
    #[slot(default)]
    pub name: String,
}

#[class(extends(Body))]
pub struct Ship {}

#[class(extends(Body))]
pub struct Rock {}

#[class]
pub struct Armed {}

/// A `Body` through its second parent.
#[class(extends(Armed, Ship))]
pub struct Fighter {}

fn subclass(name: &str, parents: impl IntoIterator<Item = Class>) -> Class {
    Class::define(name).parents(parents).commit().unwrap()
}

fn body_of(class: Class) -> Obj<Body> {
    class.instantiate().finish_as().unwrap()
}
mod handles;

//! A library of classes, under every lint.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, future_incompatible, rust_2018_idioms, unused)]
#![deny(
    meta_variable_misuse,
    trivial_casts,
    unreachable_pub,
    unused_qualifications,
    unused_results
)]
#![deny(clippy::pedantic, clippy::nursery)]

pub mod traits;

use fixed_class::prelude::*;

pub use hidden::{Body, Tagged, accelerate, speed_of};

/// The root, with a slot of a type that no other crate can name.
#[class(init = Self::check)]
#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    /// Not "zero", nor `\0`.
    #[fixed_index(0)]
    #[slot(readonly)]
    pub id: u64,
    #[slot(default = Serial(7))]
    serial: Serial,
}

#[derive(Clone, Debug, PartialEq)]
struct Serial(u8);

impl Entity {
    /// Reads the private slot.
    #[must_use]
    pub fn serial_number(&self) -> u8 {
        self.serial().0
    }

    fn check(&mut self) -> Result<(), &'static str> {
        self.serial_mut().0 += 1;
        if *self.id() == 0 {
            Err("an entity needs an ID")
        } else {
            Ok(())
        }
    }
}

#[methods]
impl Entity {
    /// A word from each class that has one.
    #[generic(combination = list)]
    #[must_use]
    pub fn tags(&self) -> Vec<&'static str> {
        "entity"
    }
}

/// Lets one entity meet another, and logs the methods that ran.
#[generic(dispatch(this, other))]
pub fn meet(this: &mut Entity, other: &Entity, log: &mut Vec<&'static str>) {
    log.push(if this.id() == other.id() {
        "itself"
    } else {
        "stranger"
    });
}

/// A class that can only be built on, since it asks for a value of a private type.
#[class(new = with_serial, constructors = private)]
#[derive(Clone, Debug, PartialEq)]
pub struct Licensed {
    licence: Serial,
}

impl Licensed {
    /// The author's own constructor.
    #[must_use]
    pub fn new(number: u8) -> Obj<Self> {
        Self::with_serial(Serial(number))
    }
}

mod hidden {
    use fixed_class::class;

    /// An ancestor that other crates cannot name.
    #[class(abstract, extends(crate::Entity))]
    #[derive(Clone, Debug, PartialEq)]
    pub struct Placed {
        #[doc = concat!("In ", "metres.")]
        #[fixed_index(1)]
        pub height: u64,
    }

    /// Has mass.
    #[class(extends(Placed))]
    #[derive(Clone, Debug, PartialEq)]
    pub struct Body {
        /// In grams.
        #[fixed_index(2)]
        pub mass: u64,
        /// Unfixed.
        #[slot(default, reader = speed_of, writer = accelerate)]
        pub speed: u64,
    }

    #[fixed_class::method(crate::Entity::tags)]
    fn placed(_: &Placed) -> &'static str {
        "placed"
    }

    #[fixed_class::after(crate::meet)]
    fn bounce(_: &mut Body, _: &Body, log: &mut Vec<&'static str>) {
        log.push("upstream after");
    }

    /// Generic, with a conditional slot.
    #[class(extends(crate::Entity))]
    #[derive(Clone, Debug, PartialEq)]
    pub struct Tagged<T> {
        /// Any value.
        pub tag: T,
        #[cfg(any())]
        disabled: NoSuchType,
        #[expect(dead_code)]
        #[slot(default)]
        spare: u8,
    }
}

/// Has a slot that subclasses in other crates must not expose.
#[class]
pub struct Audited {
    #[slot(default = 7)]
    pub(crate) audit_count: u8,
}

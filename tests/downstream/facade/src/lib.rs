//! Reaches `fixed-class` through a facade, and extends classes from two crates away.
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

use extension as _;
use renamed::facade::runtime::{self, prelude::*};
use renamed::facade::{Entity, Licensed};

/// Has ancestors in two other crates.
#[class(crate = runtime, extends(renamed::Ship, Licensed), fixed = append)]
#[derive(Clone, Debug, PartialEq)]
pub struct Ferry {
    /// How many it carries.
    pub cars: u16,
}

#[methods(crate = runtime)]
impl Ferry {
    #[around(Entity::tags)]
    fn tags(&self, next: Next) -> Vec<&'static str> {
        [vec!["ferry"], next.call(self)].concat()
    }
}

sealed! {
    /// What it pays in a harbour.
    #[generic(crate = runtime)]
    #[must_use]
    pub fn dues(_: &Entity) -> u32 { 1 }

    #[method(dues, crate = runtime)]
    fn dues_for_cars(ferry: &Ferry, next: Next) -> u32 { u32::from(*ferry.cars()) + next.call(ferry) }
}

/// Builds on a parent whose slot has a private type.
#[must_use]
pub fn ferry(id: u64) -> Option<Obj<Ferry>> {
    try_make!(Ferry {
        id,
        tag: 'f',
        height: 2,
        mass: 3,
        crew: 4,
        cars: 6,
        ..Licensed::new(9)
    })
    .ok()
}

#[cfg(test)]
mod tests {
    use renamed::facade::{EntityMethods, meet};

    use super::*;

    #[test]
    fn private_slots_of_other_crates_are_carried_along() {
        let entity: Obj<Entity> = ferry(1).unwrap().upcast();
        assert_eq!(
            format!("{entity:?}"),
            "Ferry { id: 1, serial: Serial(8), tag: 'f', spare: 0, height: 2, mass: 3, speed: 5, \
             crew: 4, cargo: [0, 0], licence: Serial(9), cars: 6 }"
        );
        assert_eq!(Ferry::CARS_INDEX, 6);
    }

    #[test]
    fn another_crates_hook_and_privacy_hold() {
        assert!(ferry(0).is_none());
        let mut ferry = ferry(1).unwrap();
        assert!(ferry.set_slot("id", 0_u64).is_err() && ferry.slot_any("serial").is_err());
    }

    #[test]
    fn each_method_in_a_private_module_of_a_dependency_runs_once() {
        let (mut ferry, mut log) = (ferry(1).unwrap(), Vec::new());
        assert_eq!(
            EntityMethods::tags(&*ferry),
            ["ferry", "ship", "body", "placed", "entity"]
        );
        meet(&mut ferry, &renamed::ship(), &mut log);
        assert_eq!(
            log.join(", "),
            "renamed before, extension before, renamed primary, itself, upstream after"
        );
        assert_eq!(
            [dues(&ferry), dues(&ferry), dues(&renamed::ship())],
            [7, 7, 1]
        );
    }

    #[test]
    fn a_write_by_name_meets_a_third_crates_method() {
        let mut ferry = ferry(1).unwrap();
        ferry.set_slot("speed", 99_u64).unwrap();
        assert_eq!(ferry.speed(), &50);
    }

    #[test]
    fn a_class_in_a_dependencys_private_module_is_found() {
        let placed = Class::find("hidden::Placed").unwrap();
        assert_eq!(placed.slot("height").unwrap().docs(), "In metres.");
        assert!(Class::of::<Ferry>().is_subclass_of(placed));
    }
}

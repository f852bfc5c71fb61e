//! Extends another crate's classes, on edition 2021, with `fixed-class` renamed and no prelude.
#![no_implicit_prelude]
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

mod methods;
pub mod plugin;
pub mod probes;
pub mod traits;

/// What a facade offers its users.
pub mod facade {
    pub use ::objects as runtime;
    pub use ::upstream::{meet, Entity, EntityMethods, Licensed};
}

/// A diamond over another crate's classes.
#[::objects::class(crate = ::objects, extends(::upstream::Tagged<char>, ::upstream::Body), defaults(speed = 5))]
#[derive(Clone, Debug, PartialEq)]
pub struct Ship {
    /// How many sail it.
    #[fixed_index(3)]
    pub crew: u64,
    #[cfg_attr(all(), fixed_index(4..=5), slot(default))]
    cargo: [u64; 2],
}

/// A ship from `make!`.
#[must_use]
pub fn ship() -> ::objects::Obj<Ship> {
    ::objects::make!(Ship {
        crew: 4,
        tag: 't',
        ..::upstream::Body::new(1, 2, 3)
    })
}

#[cfg(test)]
mod tests {
    use ::std::assert_eq;

    #[test]
    fn subclass_has_no_accessor_for_a_crate_visible_slot_of_another_crate() {
        #[::objects::class(crate = ::objects)]
        struct Base {}
        #[::objects::class(crate = ::objects, extends(Base, ::upstream::Audited))]
        struct Derived {}
        // An inherent accessor would take precedence.
        trait Fallback {
            fn audit_count(&self) -> &u8 {
                &0
            }
        }
        impl Fallback for Derived {}
        assert_eq!(Derived::new().audit_count(), &0);
    }

    #[test]
    fn a_subclass_has_the_slots_of_another_crates_classes() {
        let mut ship = super::Ship::new(1, 't', 2, 3, 4);
        ship.set_height(20);
        assert_eq!(
            (ship.id(), ship.tag(), ship.height(), ship.speed()),
            (&1, &'t', &20, &5)
        );
        assert_eq!(ship.serial_number(), 8);
        assert_eq!(super::ship().mass(), &3);
    }
}

//! Each operation on fixed-class. Like a user's, these classes are in another crate than the library.
//!
//! A case that redefines a class has that class to itself, so that no other case pays for it.

pub mod calls;
pub mod changes;
mod classes;
pub mod direct_calls;
pub mod instances;
pub mod owners;
pub mod scale;
pub mod slot_loop;
pub mod variants;

//! Untyped operations on instances: construct, migrate, relocate, clone, compare and drop.

mod clone;
mod count;
mod custom_clone;
mod derive;
mod filled_flags;
mod given_values;
mod lazy_migration;
mod move_source;
mod old;
mod partial;
mod partial_ref;
mod relocate;
mod retained;
mod shared_borrow;
mod shared_cell;
mod slot_value;
mod storage;
mod teardown;

pub(crate) use clone::{TargetLayout, clone_instance};
pub use derive::{cmp, eq, hash, partial_cmp};
pub(crate) use lazy_migration::{DefaultPolicy, Migrating};
pub(crate) use move_source::MoveSource;
pub(crate) use partial::{PartialInstance, panic_on_construction_error};
pub(crate) use relocate::{migrate_storage, relocate};
pub(crate) use shared_borrow::Borrow;
pub(crate) use shared_cell::SharedCell;
pub use slot_value::SlotValue;
pub(crate) use storage::{Allocation, InPlace, Storage};
pub(crate) use teardown::{destroy, drop_slots, run_drop_hooks};

//! Pure algorithms without `unsafe`: slot placement, C3 linearization and the name table.

mod message;
mod name_table;
mod plan;
pub mod precedence;
pub mod slots;

pub use message::Message;
pub(crate) use name_table::{NameKey, NameTable};
pub use plan::{AutoFix, Plan};
pub use slots::{AccessFrequency, CELL_SIZE, IndexConstraint, SlotLocation, SlotSpec};
pub(crate) use slots::{Cause, Scratch};
pub(crate) mod stable;

//! Defining and redefining classes at run time.

mod change_class;
mod edit;
mod new_slot;
mod post_commit;
mod report;
mod revision;

pub use edit::{Define, Redefine};
pub use new_slot::NewSlot;
pub use report::{ClassChanges, Report};

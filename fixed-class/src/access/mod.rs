//! Slot access: through compiled accessors, names, indices, keys and `dyn Any`.
//!
//! Invariant: a pointer to a value is cast to `T` only after the slot's type was checked to be `T`,
//! and becomes a `&mut` only under an exclusive borrow of the instance.

mod accessor;
mod dynamic;
pub mod fields;
mod intercept;
mod key;
mod lookup;
mod observe;
mod views;

pub use accessor::{get, get_mut, set};
pub use intercept::store;
pub(crate) use intercept::{OLD_VALUE_REQUESTS, OldValueRequests};
pub use key::SlotKey;
pub use observe::{SlotWrite, write_slot};
pub use views::{borrow_slots, borrow_slots_mut};

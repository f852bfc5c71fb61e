//! [`Pool`], which stores instances contiguously, and its iterators.

mod container;
mod cursor;
mod directory;
mod group;
mod groups;
mod iter;
mod key;
mod lookup;
#[cfg(feature = "rayon")]
mod parallel;
mod store;

pub use container::Pool;
pub(crate) use cursor::Cursor;
pub(crate) use directory::Vacancy;
pub(crate) use group::Run;
pub use iter::{Drain, IntoIter, Iter, IterMut, Keys, Values, ValuesMut};
pub use key::Key;
pub(crate) use key::RawKey;
pub(crate) use lookup::create_stale_key_error;
#[cfg(feature = "rayon")]
pub use parallel::Parallel;

//! Serde for classes. `docs/serde.md` specifies the stored form.
//!
//! An instance is a map with one entry, from its class name to a map of its slots. The class name
//! therefore precedes the slots, so each slot's type uses the format directly. Only the entries of
//! flattened slots are buffered.

mod ambiguous;
mod assemble;
mod attributes;
mod buffer;
mod codec;
mod flatten;
mod flattened_slots;
mod format_error;
mod forward_reference;
mod graph;
mod history;
mod hooks;
mod keys;
mod load;
mod lookup;
mod names;
mod null_serializer;
mod pool;
mod save;
mod scope;
mod values;

pub use codec::SaveWith;
pub use graph::Graph;
use keys::Keys;
pub use load::DeserializeClass;
pub use save::serialize;
pub(crate) use scope::{SCOPE_KEY, ScopeKey};
pub use scope::{explain, load_format_1};

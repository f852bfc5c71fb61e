//! Named values that seldom change, and handles that cache them until they do.

mod call_site;
mod namespace;
mod path;
mod table;
mod tracked;
mod value;
mod watch;

pub use call_site::CallSite;
pub(crate) use namespace::GLOBAL_NAMESPACE;
pub use namespace::Namespace;
pub use tracked::Tracked;
pub(crate) use value::Value;
#[allow(unused_imports, reason = "only plugins supply bindings")]
pub(crate) use {table::LazyBindings, value::BoundType};

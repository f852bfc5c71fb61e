//! Runs the crate's own concurrent code under loom, one module per topic.
//!
//! The source files are compiled here again, against a [`sync`] module that holds loom's types.

#[path = "../../fixed-class/src"]
#[allow(
    dead_code,
    unused_imports,
    reason = "the models use a part of each file"
)]
mod source {
    #[path = "class/layout_cache.rs"]
    pub mod cache;
    #[path = "dispatch/group_table.rs"]
    pub mod group_table;
    #[path = "class/ids.rs"]
    pub mod ids;
    #[path = "class/inline_cache.rs"]
    pub mod inline_cache;
    #[path = "class/publication.rs"]
    pub mod publication;
    #[path = "class/state.rs"]
    pub mod state;
    #[path = "dispatch/table.rs"]
    pub mod table;
    pub mod tracking;

    pub mod support {
        pub mod error;
        pub mod global;
        pub mod image;
        pub mod signal;
        pub mod unwind;

        pub(crate) use crate::sync;

        /// The models have one image.
        pub mod features {
            pub const IS_RELOAD_ENABLED: bool = false;
            pub enum Disabled {}
            pub type Reload = Disabled;
        }
    }

    pub mod value {
        mod type_key;
        pub(crate) use type_key::TypeKey;
    }

    pub(crate) use cache::{CacheWriter, LayoutCache};
    pub(crate) use ids::{LayoutId, ValueId};

    pub const MAX_ARITY: usize = 4;

    /// `table` stores a code pointer in one. The models send nothing between real threads.
    pub struct Pointer(pub *const ());
}
mod sync;

mod placement {
    /// An inline cache stores a slot's location, and never reads it.
    pub type SlotLocation = ();
}

use source::{self as class, support, value};

mod added_values;
mod dispatch_groups;
mod dispatch_table;
mod layout_cache;
mod publication;
mod signals;
mod tracking;

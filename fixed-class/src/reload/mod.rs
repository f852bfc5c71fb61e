//! Plugins, and hot reload that keeps live objects.
//!
//! A plugin is a `cdylib` that invokes [`export_plugin!`](crate::export_plugin). Loading it adds its
//! classes, methods and [exported](macro@crate::export) functions to the program. Loading a rebuilt one
//! redefines them, atomically.
//!
//! ```no_run
//! use fixed_class::{Namespace, reload};
//!
//! // SAFETY: we built this plugin, with the host's `Cargo.lock`.
//! println!("{}", unsafe { reload::load("target/debug/libgame.so") }?);
//! let mut score = Namespace::global().track::<fn(u32) -> u32>("game.score")?;
//! println!("{}", score.get()?(3));
//! # Ok::<(), fixed_class::Error>(())
//! ```

mod classes;
mod entry;
mod export_future;
mod exports;
mod file;
mod functions;
mod hooks;
mod host;
mod image;
mod load;
mod loader;
mod merge;
mod private_copy;
mod registry;
mod report;
mod runtime;
mod types;
mod watcher;

pub use export_future::ExportFuture;
pub(crate) use host::has_plugins;
pub use loader::{Loader, load, watch};
pub use report::Report;
pub(crate) use types::{Types, check_type_compatibility, get_linked_types};
pub use watcher::Watcher;

/// The items that generated code uses.
pub(crate) mod private {
    pub use super::entry::Entry;
    pub use super::export_future::create_export_future;
    pub use super::exports::{Export, Exported, cross, cross_with_borrow};
    pub use super::functions::GenericEntry;
    pub use super::host::HostAllocator;
    pub use super::types::{
        FieldPointers, FieldSource, SlotType, Structured, TraitProbe, TraitProbeFallback, TypeInfo,
        Types,
    };
}

use crate::support::image::Image;

/// Whether `path` equals `prefix` or names an item within it.
pub(crate) fn is_path_within(path: &str, prefix: &str) -> bool {
    let rest = path.strip_prefix(prefix);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

pub(crate) fn get_crate_name(path: &str) -> &str {
    path.split("::").next().unwrap_or(path)
}

pub(crate) fn describe_image(image: Image) -> String {
    let plugin = image
        .get_plugin_name()
        .map(|name| format!("the plugin `{name}`"));
    plugin.unwrap_or_else(|| "the host".to_owned())
}

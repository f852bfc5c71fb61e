//! The functions that load or watch a plugin.
//!
//! Each requires the guarantees listed on [`load`], and forwards them to `load_plugin` or to the
//! watcher.
#![allow(unsafe_code)]

use std::path::Path;

use super::{Report, Watcher};
use crate::Error;

/// Loads a plugin, or a new version of one. Versions are identified by the name of their crate.
///
/// A loaded plugin stays in memory permanently, as values may point into it.
///
/// # Errors
/// If the file is not a complete plugin, was built with another configuration than the host, or has
/// an edit that cannot be applied. Then nothing changes, and the old code keeps running.
///
/// # Safety
/// Loading runs foreign code, so the file must be compiled from sound code.
/// Beyond that, these hold for the host and all its plugins:
/// - Crates with the same name are the same crate, apart from edits that a load can detect.
/// - Types that are [trusted](Loader::trust) are the same in all of them.
/// - No two types in one of them have the same path, as `mod a` and `fn a` could give them.
/// - With the `serde` feature, they have the same versions of `serde` and `erased-serde`.
/// - No type alias in the signature of an exported or generic function hides a lifetime that differs
///   between them, and no caller looks an export up with a borrow in place of a `'static` result.
///
/// Building them from one workspace meets the first and the fourth.
///
/// ```
/// // SAFETY: there is no such file.
/// let error = unsafe { fixed_class::reload::load("libmissing.so") }.unwrap_err();
/// assert_eq!(error.kind(), fixed_class::ErrorKind::BadPluginFile);
/// ```
pub unsafe fn load(path: impl AsRef<Path>) -> Result<Report, Error> {
    // SAFETY: the caller guarantees this function's conditions for `path`, and `Loader::load` has the
    // same.
    unsafe { Loader::new().load(path) }
}

/// Watches a plugin's file, which need not exist yet; see [`Watcher`].
///
/// # Safety
/// As for [`load`], for every version that the file will have.
pub unsafe fn watch(path: impl AsRef<Path>) -> Result<Watcher, Error> {
    // SAFETY: the caller guarantees the conditions of `load` for every version of the file at `path`.
    unsafe { Loader::new().watch(path) }
}

/// Loads plugins with options, or checks them in a dry run.
///
/// ```no_run
/// let loader = fixed_class::reload::Loader::new().trust("glam");
/// // SAFETY: we built this plugin, with the host's `Cargo.lock`, and `glam` has no global state.
/// unsafe {
///     println!("{}", loader.dry_run("target/debug/libgame.so")?);
///     loader.load("target/debug/libgame.so")?;
/// }
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    pub(super) trusted: Vec<String>,
    pub(super) allows_key_changes: bool,
}

impl Loader {
    /// A loader that trusts no crate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Assumes that a crate's types are unchanged, so that their values are kept. `path` may also
    /// name a module or one type. A load is rejected if it is in the plugin's own crate.
    ///
    /// The crate must have the same version and features in every image, and its values must not rely
    /// on its statics, of which each plugin has its own copy. For example, a map whose hasher is
    /// seeded from a static no longer finds its keys.
    pub fn trust(mut self, path: impl Into<String>) -> Self {
        self.trusted.push(path.into().replace('-', "_"));
        self
    }

    /// Lets a load change the derived hash or order of instances, as
    /// [`Redefine::allow_key_changes`](crate::Redefine::allow_key_changes) does for a commit.
    ///
    /// ```
    /// let loader = fixed_class::reload::Loader::new().allow_key_changes();
    /// ```
    pub fn allow_key_changes(mut self) -> Self {
        self.allows_key_changes = true;
        self
    }

    /// [`load`], with these options.
    ///
    /// # Safety
    /// As for [`load`].
    pub unsafe fn load(&self, path: impl AsRef<Path>) -> Result<Report, Error> {
        // SAFETY: the caller guarantees the conditions of `load` for `path` and for `self.trusted`.
        unsafe { super::load::load_plugin(path.as_ref(), self, true) }
    }

    /// Returns what `load` would return now. The file is opened, but nothing in the program changes.
    ///
    /// # Safety
    /// As for [`load`].
    pub unsafe fn dry_run(&self, path: impl AsRef<Path>) -> Result<Report, Error> {
        // SAFETY: the caller guarantees the conditions of `load` for `path` and for `self.trusted`.
        unsafe { super::load::load_plugin(path.as_ref(), self, false) }
    }

    /// [`watch`], with these options.
    ///
    /// # Safety
    /// As for [`watch`].
    pub unsafe fn watch(self, path: impl AsRef<Path>) -> Result<Watcher, Error> {
        // SAFETY: the caller guarantees the conditions of `load` for every version of the file at `path`.
        unsafe { Watcher::new(self, path.as_ref()) }
    }
}

//! Loads one plugin: validates every change, then publishes them all.
//!
//! The `unsafe` here relies on the conditions that `loader.rs` lists for `load`.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use super::classes::PendingClasses;
use super::exports::Exports;
use super::file::FileVersion;
use super::functions::{PendingFunctions, SharedFunctions};
use super::image::PluginIdentity;
use super::runtime::get_runtime;
use super::types::{CompatibilityCache, check_type_name_format};
use super::{Loader, Report, file, get_crate_name, host};
use crate::class::Registry;
use crate::support::image::Image;
use crate::tracking::{Namespace, Value};
use crate::typed::register_linked_classes;
use crate::{Error, ErrorKind};

/// The loaded plugins. Its lock serializes loads, and is acquired before the registry's.
pub(super) struct LoadedPlugins {
    load_count: u32,
    plugins: BTreeMap<&'static str, Plugin>,
    functions: SharedFunctions,
    /// The exports of every opened library. They are never freed, since values may point into them,
    /// and this list keeps them reachable for leak checkers.
    opened_exports: Vec<&'static Exports>,
}

struct Plugin {
    image: Image,
    file_version: FileVersion,
    namespace: Namespace,
    exports: &'static Exports,
}

impl LoadedPlugins {
    pub(super) const fn new() -> Self {
        Self {
            load_count: 0,
            plugins: BTreeMap::new(),
            functions: SharedFunctions::new(),
            opened_exports: Vec::new(),
        }
    }

    fn lock() -> MutexGuard<'static, Self> {
        let loaded = get_runtime().plugins.loaded.lock();
        loaded.unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a running plugin was loaded from a file with `file_version`.
    pub(super) fn contains_version(file_version: FileVersion) -> bool {
        Self::lock()
            .plugins
            .values()
            .any(|plugin| plugin.file_version == file_version)
    }
}

/// # Safety
/// As for [`load`](super::load()).
pub(super) unsafe fn load_plugin(
    path: &Path,
    options: &Loader,
    should_commit: bool,
) -> Result<Report, Error> {
    // SAFETY: the caller guarantees the conditions of `load` for `path` and `options.trusted`.
    unsafe { try_load_plugin(path, options, should_commit) }.map_err(|cause| {
        let message = format!("cannot load `{}`", path.display());
        Error::new(cause.kind(), message).caused_by(cause)
    })
}

/// # Safety
/// As for [`load`](super::load()).
unsafe fn try_load_plugin(
    path: &Path,
    options: &Loader,
    should_commit: bool,
) -> Result<Report, Error> {
    let runtime = get_runtime();
    if runtime.plugins.host != Image::get_current() {
        let message = "only the host can load plugins";
        return Err(Error::new(ErrorKind::IncompatiblePlugin, message));
    }
    check_type_name_format()?;
    // The host's classes come first, so that the plugin's are compared with them.
    register_linked_classes();
    register_referenced_classes();
    host::share_runtime(runtime);

    let mut loaded = LoadedPlugins::lock();
    loaded.load_count += 1;
    let serial = loaded.load_count;
    // SAFETY: the caller guarantees that the file at `path` meets the conditions of `load`.
    let (entry, file_version) = unsafe { file::open_plugin(path, serial) }?;
    let (name, linked) = (entry.get_crate_name(), entry.join(runtime)?);
    if let Some(path) = options
        .trusted
        .iter()
        .find(|path| get_crate_name(path) == name)
    {
        let message = format!(
            "the loader trusts `{path}`, but the plugin's own types can change with each load; derive `SlotType` for them, and remove that `trust`"
        );
        return Err(Error::new(ErrorKind::UnprovenType, message));
    }
    let image = linked.image;
    image.set_identity(PluginIdentity {
        name,
        serial,
        trusted: options.trusted.clone(),
        allows_key_changes: options.allows_key_changes,
    });

    let exports = &*Box::leak(Box::new(Exports::new(linked.exports)));
    loaded.opened_exports.push(exports);

    let previous = loaded.plugins.get(name);
    let namespace = previous.map_or_else(Namespace::new, |plugin| plugin.namespace.clone());
    let bound = Namespace::global().lookup::<Namespace>(name);
    if !bound.as_ref().map_or_else(
        |error| error.kind() == ErrorKind::Unbound,
        |bound_namespace| bound_namespace.ptr_eq(&namespace),
    ) {
        let message = format!(
            "its exports need the global name `{name}`, which is already bound; unbind that, or rename the crate"
        );
        return Err(Error::new(ErrorKind::InvalidName, message));
    }
    let functions = PendingFunctions::new(image, linked.generics, linked.methods);
    let classes = linked.classes.iter().chain(entry.get_instantiations());
    let pending_classes = PendingClasses::new(
        image,
        classes.map(|class| class()).chain(functions.list_classes()),
    );
    let previous_image = previous.map(|plugin| plugin.image);
    let host_functions = functions.find_host_functions();

    let mut registry = Registry::lock();
    let exclusive = CompatibilityCache::lock_exclusive();
    let (registration, guard) = pending_classes.prepare(&mut registry)?;
    let methods = functions.prepare(&loaded.functions, host_functions, previous_image)?;
    if let Some(previous) = previous {
        let is_loaded =
            |caller: Image| loaded.plugins.values().any(|plugin| plugin.image == caller);
        let is_running = |caller: Image| {
            caller.get_plugin_name().is_none() || caller != previous.image && is_loaded(caller)
        };
        exports.inherit_callers(previous.exports, is_running)?;
    }
    let report = Report::new(
        name,
        &registration,
        &registry,
        previous_image,
        &methods,
        exports.len(),
    );
    if !should_commit {
        return Ok(report);
    }

    let mut actions = registration.apply(&mut registry, guard);
    drop((exclusive, registry));
    methods.apply(&mut loaded.functions, actions.get_callbacks_mut());
    namespace.set_lazy_bindings(exports, actions.get_callbacks_mut());
    let value = bound.is_err().then(|| Value::new(namespace.clone()));
    let replaced = value.map(|value| {
        Namespace::global().replace_binding(name, Some(value), actions.get_callbacks_mut())
    });
    let plugin = Plugin {
        image,
        file_version,
        namespace,
        exports,
    };
    loaded.plugins.insert(name, plugin);
    drop(loaded);
    actions.finish();
    drop(replaced);
    Ok(report)
}

/// Registers the instantiations of generic classes that the host's slots can hold.
fn register_referenced_classes() {
    loop {
        let classes = Image::get_current().lock_types().take_referenced_classes();
        if classes.is_empty() {
            return;
        }
        classes
            .into_iter()
            .for_each(|class| _ = class.get_binding());
    }
}

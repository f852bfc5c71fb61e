//! The identity and the types of each image, and how a panic crosses between images.

use std::any::Any;
use std::ptr;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::runtime::get_runtime;
use super::{Types, check_type_compatibility, get_linked_types, has_plugins};
use crate::support::features::Reload;
use crate::support::image::{Image, ImageHooks, PanicPayload};
use crate::support::unwind::{Caught, Panic, catch, resume};

pub(crate) struct ImageData {
    /// Unset in the host.
    plugin: OnceLock<PluginIdentity>,
    types: Mutex<Types>,
    /// Resumes a panic with this image's standard library, so that this image can catch it.
    resume: fn(Caught),
    catch: fn(&mut dyn FnMut()) -> Caught,
}

pub(crate) struct PluginIdentity {
    /// The same for every version of the plugin.
    pub(crate) name: &'static str,
    /// Higher for a later load, and never zero.
    pub(crate) serial: u32,
    pub(crate) trusted: Vec<String>,
    pub(crate) allows_key_changes: bool,
}

pub(super) static CURRENT_IMAGE: ImageData = ImageData {
    plugin: OnceLock::new(),
    types: Mutex::new(Types::new(|types| {
        get_linked_types()
            .iter()
            .for_each(|register_types| register_types(types));
    })),
    resume,
    catch: |run| catch(run),
};

impl Image {
    pub(crate) fn set_identity(self, identity: PluginIdentity) {
        self.0.plugin.get_or_init(|| identity);
    }

    /// The plugin's name, or `None` for the host.
    pub(crate) fn get_plugin_name(self) -> Option<&'static str> {
        self.0.plugin.get().map(|plugin| plugin.name)
    }

    /// The position in load order. The host's is 0.
    pub(crate) fn get_serial_number(self) -> u32 {
        self.0.plugin.get().map_or(0, |plugin| plugin.serial)
    }

    pub(crate) fn trusts(self, path: &str) -> bool {
        let mut trusted = self
            .0
            .plugin
            .get()
            .into_iter()
            .flat_map(|plugin| &plugin.trusted);
        trusted.any(|prefix| crate::reload::is_path_within(path, prefix))
    }

    pub(crate) fn allows_key_changes(self) -> bool {
        (self.0.plugin.get()).is_some_and(|plugin| plugin.allows_key_changes)
    }

    /// No other lock is taken while this one is held.
    pub(crate) fn lock_types(self) -> MutexGuard<'static, Types> {
        self.0.types.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Records this image as the one that catches panics on this thread. On a thread that a plugin
    /// has spawned, nothing else shows that the plugin has the innermost `catch`.
    pub(crate) fn record_as_catcher(self) {
        if self.get_plugin_name().is_some() {
            get_runtime()
                .plugins
                .thread
                .with(|thread| thread.catcher.set(self));
        }
    }

    /// Resumes `panic` in the image that will catch it. Resuming it in any other would abort.
    #[cold]
    pub(crate) fn resume_in_catcher(panic: Panic) -> ! {
        let catcher = get_runtime()
            .plugins
            .thread
            .with(|thread| thread.catcher.get());
        (catcher.0.resume)(Err(panic));
        unreachable!("`resume` does not return from an error")
    }
}

struct SealedPayload(Image, Box<dyn Any + Send>);

pub(crate) struct CatcherGuard(Option<Image>);

impl Drop for CatcherGuard {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.0 {
            let thread = get_runtime().plugins.thread;
            thread.with(|thread| thread.catcher.set(outer));
        }
    }
}

impl PartialEq for ImageData {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl ImageHooks for Reload {
    type Handle = &'static ImageData;
    type CatchGuard = CatcherGuard;

    #[inline(always)]
    fn get_current() -> &'static ImageData {
        &CURRENT_IMAGE
    }

    fn has_plugins() -> bool {
        has_plugins()
    }

    fn is_plugin(image: Image) -> bool {
        image.get_plugin_name().is_some()
    }

    fn is_same_type(a: Image, b: Image, type_name: &'static str) -> bool {
        check_type_compatibility(a, b, type_name).is_ok()
    }

    fn catch_in(image: Image, run: &mut dyn FnMut()) -> Caught {
        (image.0.catch)(run)
    }

    #[inline]
    fn enter_catch() -> CatcherGuard {
        let thread = has_plugins().then(|| get_runtime().plugins.thread);
        CatcherGuard(
            thread.map(|key| key.with(|thread| thread.catcher.replace(Image::get_current()))),
        )
    }

    fn seal_payload(payload: PanicPayload) -> PanicPayload {
        let is_plain = payload.is::<String>() || payload.is::<&str>() || payload.is::<()>();
        if is_plain || payload.is::<SealedPayload>() || !has_plugins() {
            return payload;
        }
        Box::new(SealedPayload(Image::get_current(), payload))
    }

    fn unseal_payload(payload: PanicPayload) -> PanicPayload {
        match payload.downcast::<SealedPayload>() {
            Ok(sealed) if sealed.0 == Image::get_current() => sealed.1,
            Ok(foreign) => foreign,
            Err(payload) => payload,
        }
    }
}

//! Whether a function has methods for a class, as cached in the class's layout for `write_slot`.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::Function;
use super::dependents::Dependents;
use super::method::{Method, Origin};
use crate::class::{Class, Layout, Registry};

/// The cached results of [`Function::has_methods_for`], each with its class.
pub(super) type ObserverStatuses = Dependents<(&'static AtomicU8, Class)>;

/// The classes whose statuses were reset, and whose slot caches have yet to be cleared. It has its own
/// lock, so that the function's lock and the registry's are never held together. It is initialized when
/// the first status is cached.
#[derive(Default)]
pub(super) struct StaleClasses(OnceLock<Mutex<Vec<Class>>>);

impl StaleClasses {
    fn lock(&self) -> Option<MutexGuard<'_, Vec<Class>>> {
        Some(self.0.get()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Resets the statuses that the addition or removal of `method` invalidates.
    pub(super) fn reset_statuses(&self, observer_statuses: &mut ObserverStatuses, method: &Method) {
        if let Some(mut classes) = self.lock()
            && let Some(specializer) = method.specializers[0].find_registered_class()
        {
            observer_statuses.remove_applicable(&[specializer], |(status, class)| {
                status.store(0, Ordering::Relaxed);
                classes.push(class);
            });
        }
    }

    /// Takes the registry's lock even if the list is empty, so that a change does not return before a
    /// concurrent one has cleared the caches.
    pub(super) fn clear_slot_caches(&self) {
        if self.0.get().is_some() {
            let mut registry = Registry::lock();
            let classes = self.lock().map(|mut classes| std::mem::take(&mut *classes));
            for class in classes.into_iter().flatten() {
                registry.clear_cache_entries(class);
            }
        }
    }
}

impl Function {
    /// Whether any method other than the default body applies to instances of `live`. The result is
    /// cached in `status`, as 1 for false and 2 for true, until an applicable method is added or
    /// removed.
    pub(crate) fn has_methods_for(&self, live: &'static Layout, status: &'static AtomicU8) -> bool {
        let mut state = self.lock();
        let mut applicable = state.methods.find_applicable(&[live]).into_iter();
        let has_methods = applicable.any(|(_, method)| !matches!(method.origin, Origin::Default));
        if status.swap(1 + u8::from(has_methods), Ordering::Relaxed) == 0 {
            self.stale_classes.0.get_or_init(Mutex::default);
            state
                .observer_statuses
                .insert(&[live], (status, live.class));
        }
        has_methods
    }
}

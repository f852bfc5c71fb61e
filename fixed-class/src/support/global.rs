//! State of which the whole process has one copy, although each image has its own statics.

use std::sync::OnceLock;

use super::features::IS_RELOAD_ENABLED;

/// The value of a `static`. In a plugin, it is redirected to the host's.
pub(crate) struct Global<T: 'static> {
    local: T,
    host: OnceLock<&'static T>,
}

impl<T> Global<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self {
            local: value,
            host: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn get(&'static self) -> &'static T {
        self.get_redirected().unwrap_or(&self.local)
    }

    /// The host's value, if this image is a plugin.
    #[inline(always)]
    pub(crate) fn get_redirected(&self) -> Option<&'static T> {
        if IS_RELOAD_ENABLED {
            self.host.get().copied()
        } else {
            None
        }
    }

    /// A plugin calls this before any of its other code runs.
    pub(crate) fn redirect_to(&self, host: &'static Self) {
        self.host.get_or_init(|| &host.local);
    }
}

//! The actions that a commit runs after the registry's lock is released.

use std::sync::MutexGuard;

use crate::class::{PostCommitActions, Registry};
use crate::support::signal::Callbacks;

impl PostCommitActions {
    pub(crate) fn run(self, registry: MutexGuard<'_, Registry>) {
        drop(registry);
        self.finish();
    }

    pub(crate) fn get_callbacks_mut(&mut self) -> &mut Callbacks {
        &mut self.callbacks
    }

    /// The caller must hold no lock.
    pub(crate) fn finish(self) {
        if !self.reordered_classes.is_empty() {
            crate::dispatch::invalidate_classes(&self.reordered_classes);
        }
        self.callbacks.run();
    }
}

//! The cached locations of one unfixed slot, for its compiled accessors.

use super::{LayoutCache, LayoutId};
use crate::placement::SlotLocation;
use crate::support::sync::Ordering::Relaxed;
use crate::support::sync::{AtomicI32, AtomicU8};

/// A slot's *static offset* is its offset in the declaring class, a constant in the accessor. While
/// every layout has the slot at that offset, the fast paths are enabled and the caches stay empty.
///
/// A fast path is restricted permanently, under the registry's lock, before a layout that invalidates
/// it is published. A thread that holds an instance of that layout has synchronised with the
/// publication, so relaxed loads suffice.
pub struct InlineCache {
    has_read_fast_path: AtomicU8,
    /// The fast paths have been enabled or disabled.
    is_initialized: AtomicU8,
    /// The negated ID of the oldest layout whose instances have a fast path for writes, or zero for
    /// none. So the test is one addition, and a new cache is all zeros.
    negated_write_threshold: AtomicI32,
    pub(crate) read: LayoutCache,
    pub(crate) write: LayoutCache,
}

impl InlineCache {
    pub(crate) const fn new() -> Self {
        Self {
            has_read_fast_path: AtomicU8::new(0),
            is_initialized: AtomicU8::new(0),
            negated_write_threshold: AtomicI32::new(0),
            read: LayoutCache::new(),
            write: LayoutCache::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn has_read_fast_path(&self) -> bool {
        self.has_read_fast_path.load(Relaxed) != 0
    }

    /// For an instance whose physical layout is `layout_id`.
    #[inline(always)]
    pub(crate) fn has_write_fast_path(&self, layout_id: LayoutId) -> bool {
        let negated_threshold = self.negated_write_threshold.load(Relaxed) as u32;
        negated_threshold.overflowing_add(layout_id.0).1
    }
}

#[derive(Clone, Copy)]
pub(crate) struct StaticOffset {
    pub(crate) inline_cache: &'static InlineCache,
    pub(crate) location: SlotLocation,
}

impl StaticOffset {
    /// Enables both fast paths, unless another instantiation of the same generic class has done so or
    /// has disabled them.
    pub(crate) fn enable_fast_path(self) {
        let cache = self.inline_cache;
        if cache.is_initialized.swap(1, Relaxed) == 0 {
            cache.has_read_fast_path.store(1, Relaxed);
            cache.negated_write_threshold.store(-1, Relaxed);
        }
    }

    /// Called when some instance has the slot at another offset, or the slot is removed.
    pub(crate) fn disable_fast_path(self) {
        let cache = self.inline_cache;
        cache.is_initialized.store(1, Relaxed);
        cache.has_read_fast_path.store(0, Relaxed);
        cache.negated_write_threshold.store(0, Relaxed);
    }

    /// Called when an instance of a layout before `threshold` may have to be migrated lazily before the
    /// slot is written.
    pub(crate) fn restrict_write_fast_path(self, threshold: LayoutId) {
        let word = &self.inline_cache.negated_write_threshold;
        let negated_threshold = (word.load(Relaxed) as u32).min(threshold.0.wrapping_neg());
        word.store(negated_threshold as i32, Relaxed);
    }
}

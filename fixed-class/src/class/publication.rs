//! The pointer to a class's live layout, and the order in which a new layout is published.
//!
//! Readers take no lock. One that has loaded the new layout must not then read state of the old
//! one, so that state is invalidated first and the pointer is stored last, with `Release`.
//! The layout type is a parameter so that `tests/model` can compile this file.
//!
//! Invariant: a `LiveLayout` is null or points at a `&'static L`.
#![allow(unsafe_code)]

use std::ptr;

use super::{CacheWriter, LayoutCache, LayoutId};
use crate::support::sync::AtomicPtr;
use crate::support::sync::Ordering::{Acquire, Release};

/// A layout that records whether its class has a newer one.
pub(crate) trait Replaceable: Sync + 'static {
    fn mark_replaced(&self);
}

pub(crate) struct LiveLayout<L>(AtomicPtr<L>);

impl<L: Replaceable> LiveLayout<L> {
    pub(crate) fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// Returns `None` until the first `publish`.
    #[inline]
    pub(crate) fn load(&self) -> Option<&'static L> {
        // SAFETY: a non-null pointer came from a `&'static L`, and `Acquire` pairs with the store
        // in `publish`, so the layout is initialized.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Makes `layout` live. `stale_entries` are the caches and layout IDs of the entries that hold
    /// only for the previous layout.
    ///
    /// The caller has already cleared the `InlineCache` flags that `layout` contradicts.
    pub(crate) fn publish(
        &self,
        layout: &'static L,
        cache_writer: &mut CacheWriter,
        stale_entries: impl IntoIterator<Item = (&'static LayoutCache, LayoutId)>,
    ) {
        for (cache, layout_id) in stale_entries {
            cache_writer.remove(cache, layout_id);
        }
        if let Some(previous) = self.load() {
            previous.mark_replaced();
        }
        self.0.store(ptr::from_ref(layout).cast_mut(), Release);
    }
}

//! Keeps a chain alive for the duration of a call.
//!
//! Invariants:
//! - A cell is created, filled and read only by the image whose table refers to it. Each image has its
//!   own copy of `arc-swap`, which tracks only that image's readers.
//! - A cell is filled only when no entry points at it, and always with a new chain.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use arc_swap::{ArcSwapOption, Guard};

use super::Link;
use super::chain::Chain;
use super::table::Entry;

/// The indirection from a table entry to a chain that has closures. Reading it writes no shared memory.
pub(super) struct ChainCell {
    chain: ArcSwapOption<Chain>,
    /// The address of the latest chain, which is cheaper to load again than `chain`.
    chain_address: AtomicPtr<Chain>,
    /// Clears `chain` with the code of the image that created the cell, since any image may change the
    /// methods.
    clear_fn: fn(&Self),
}

/// The tag bit that marks an entry's target as a `ChainCell` rather than a chain's first link.
const CELL_TAG: usize = 1;

impl ChainCell {
    pub(super) fn new() -> Self {
        Self {
            chain: ArcSwapOption::empty(),
            chain_address: AtomicPtr::default(),
            clear_fn: |cell| cell.chain.store(None),
        }
    }

    /// # Safety
    /// The current image must have created the cell, no table entry may point to it, and `chain` must
    /// not have been in a cell before.
    pub(super) unsafe fn fill(&self, chain: Arc<Chain>) {
        self.chain_address
            .store(Arc::as_ptr(&chain).cast_mut(), Relaxed);
        self.chain.store(Some(chain));
    }

    pub(super) fn clear(&self) {
        (self.clear_fn)(self);
    }

    pub(super) fn as_target(&'static self) -> *const () {
        ptr::from_ref(self)
            .map_addr(|address| address | CELL_TAG)
            .cast()
    }
}

pub(super) enum ChainGuard {
    Compiled(*const Link),
    /// The `Option` is always `Some`.
    Counted(Guard<Option<Arc<Chain>>>),
}

impl ChainGuard {
    /// Returns the first link if `target` is a compiled chain, which is never freed.
    #[inline(always)]
    pub(super) fn get_compiled_link(target: *const ()) -> Option<*const Link> {
        (!target.is_null() && target.addr() & CELL_TAG == 0).then_some(target.cast())
    }

    pub(super) fn from_chain(chain: Arc<Chain>) -> Self {
        Self::Counted(Guard::from_inner(Some(chain)))
    }

    /// Takes a reference count, and frees the thread's `arc-swap` slot, of which there are few.
    pub(super) fn detach(self) -> Self {
        match self {
            Self::Counted(guard) => Self::Counted(Guard::from_inner(Guard::into_inner(guard))),
            compiled => compiled,
        }
    }

    /// Returns the chain of `entry`, or `None` if it has none or is being changed concurrently.
    ///
    /// # Safety
    /// `entry` must be vacant, or in one of the current image's tables.
    #[inline(always)]
    pub(super) unsafe fn load(entry: &Entry) -> Option<Self> {
        let target = entry.target();
        if target.addr() & CELL_TAG == 0 {
            return Self::get_compiled_link(target).map(Self::Compiled);
        }
        let cell = target.map_addr(|address| address & !CELL_TAG);
        // SAFETY: only `as_target` sets `CELL_TAG`, and it does so on a `&'static ChainCell`.
        let cell = unsafe { &*cell.cast::<ChainCell>() };
        let chain = cell.chain.load();
        // The cell may have been reused for other classes since `target` was loaded. If it still has
        // `chain` after the entry is seen to point at it again, then `chain` is the entry's. The
        // guard keeps a later chain from having the same address.
        let is_current = entry.target() == target
            && ptr::eq(
                Arc::as_ptr(chain.as_ref()?),
                cell.chain_address.load(Relaxed),
            );
        is_current.then_some(Self::Counted(chain))
    }

    #[inline]
    pub(super) fn get_first_link(&self) -> *const Link {
        match self {
            Self::Compiled(link) => *link,
            Self::Counted(chain) => chain
                .as_ref()
                .expect("a counted guard holds a chain")
                .links
                .as_ptr(),
        }
    }
}

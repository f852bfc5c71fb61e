//! The second level of multiple dispatch: from each argument's layout to its group, and from a tuple
//! of groups to an entry. Calls read it with no lock.
//!
//! Invariant: `version` is incremented after a layout is removed from a group or an entry's key is
//! cleared, and before any later write. A read that sees one version throughout never mixes the two
//! states.

use super::MAX_ARITY;
use super::table::{Entry, LayoutKey, Table};
use crate::class::{CacheWriter, LayoutCache, LayoutId};
use crate::support::sync::Ordering::{Acquire, Relaxed, Release};
use crate::support::sync::{AtomicUsize, fence};

pub(crate) struct GroupTable {
    version: AtomicUsize,
    /// For each position, the group ID of each layout. No group has the ID zero.
    group_ids: [LayoutCache; MAX_ARITY],
    /// Its keys hold group IDs.
    pub(crate) table: Table,
}

impl GroupTable {
    pub(crate) const fn new() -> Self {
        Self {
            version: AtomicUsize::new(0),
            group_ids: [const { LayoutCache::new() }; MAX_ARITY],
            table: Table::new(),
        }
    }

    /// Returns the result of `load` on the entry for the groups of `layout_ids`. If `version` changes
    /// meanwhile, the entry may have been reused for other groups, so this returns `None`.
    ///
    /// With `FIRST_PROBE_ONLY` it has no loop or call, and misses any key that a collision displaced.
    #[inline(always)]
    pub(crate) fn read_entry<const FIRST_PROBE_ONLY: bool, R>(
        &self,
        layout_ids: &[LayoutId],
        load: impl FnOnce(&'static Entry) -> Option<R>,
    ) -> Option<R> {
        let version = self.version.load(Acquire);
        let mut group_ids = [0; MAX_ARITY];
        for (position, &layout_id) in layout_ids.iter().enumerate() {
            group_ids[position] = match FIRST_PROBE_ONLY {
                true => self.group_ids[position].get_at_first_probe(layout_id)?,
                false => self.get_group_id(position, layout_id)?,
            };
        }
        let key = LayoutKey::new(group_ids);
        let result = load(match FIRST_PROBE_ONLY {
            true => self.table.find_at_first_probe(key)?,
            false => self.table.find_likely(key)?,
        })?;
        fence(Acquire);
        (self.version.load(Relaxed) == version).then_some(result)
    }

    #[inline]
    pub(crate) fn get_group_id(&self, position: usize, layout_id: LayoutId) -> Option<u32> {
        self.group_ids[position].get(layout_id)
    }
}

/// Exclusive write access to the groups of one [`GroupTable`], protected by its function's lock.
pub(crate) struct GroupWriter {
    pub(crate) shared: &'static GroupTable,
    caches: CacheWriter,
}

impl GroupWriter {
    pub(crate) fn new(shared: &'static GroupTable) -> Self {
        Self {
            shared,
            caches: CacheWriter::new(),
        }
    }

    pub(crate) fn insert_layout(&mut self, position: usize, layout_id: LayoutId, group_id: u32) {
        self.caches
            .insert(&self.shared.group_ids[position], layout_id, group_id);
    }

    pub(crate) fn remove_layout(&mut self, position: usize, layout_id: LayoutId) {
        self.caches
            .remove(&self.shared.group_ids[position], layout_id);
        self.increment_version();
    }

    /// Must be called after the table's keys are cleared, and before it gets new ones.
    pub(crate) fn increment_version(&mut self) {
        self.shared.version.fetch_add(1, Release);
        fence(Release);
    }
}

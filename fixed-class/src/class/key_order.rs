//! Which slots the derived `Hash` covers, and in which order the derived comparisons visit them.
//!
//! A collection relies on the hash or the order of its keys. So from the first time that an
//! instance of a class is hashed or ordered, later layouts of that class preserve the result.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::{Layout, LayoutSlot, LayoutTransition, ValueSource};

/// An operation whose result a collection may have stored.
#[derive(Clone, Copy)]
pub(crate) enum KeyUsage {
    Hashed = 1,
    Ordered = 2,
}

pub(crate) struct KeyOrder {
    /// The [`KeyUsage`] bits. They are set only under the registry's lock, on a live layout.
    usage: AtomicU8,
    /// How many slots, from the start of the order, are hashed.
    hashed_count: u16,
    /// The slot indices in comparison order. Empty means the order of declaration.
    slot_indices: Box<[u16]>,
}

impl KeyOrder {
    /// Every slot is hashed, and compared in the order of declaration.
    pub(super) fn from_declaration(slot_count: usize, usage: u8) -> Self {
        Self {
            usage: AtomicU8::new(usage),
            hashed_count: slot_count as u16,
            slot_indices: Box::default(),
        }
    }

    /// Kept slots retain their relative order. Added slots are compared last and are not hashed.
    pub(super) fn from_transition(transition: &LayoutTransition) -> Self {
        let (old_layout, slot_count) = (transition.old_layout, transition.sources.len());
        let usage = old_layout.key_order.usage.load(Relaxed);
        if usage == 0 || transition.find_changed_key_slot().is_some() {
            return Self::from_declaration(slot_count, usage);
        }
        let mut next_indices = vec![None; old_layout.slots.len()];
        let mut added_indices = Vec::new();
        for (index, source) in (0..).zip(&transition.sources) {
            match source {
                ValueSource::Kept(old) => {
                    next_indices[old_layout.get_slot_index(old)] = Some(index)
                }
                _ => added_indices.push(index),
            }
        }
        let kept_indices = (0..old_layout.slots.len())
            .filter_map(|rank| next_indices[old_layout.key_order.get_slot_index(rank)]);
        Self {
            usage: AtomicU8::new(usage),
            hashed_count: match old_layout.key_order.has_usage(KeyUsage::Hashed) {
                true => old_layout.key_order.hashed_count,
                false => slot_count as u16,
            },
            slot_indices: kept_indices.chain(added_indices).collect(),
        }
    }

    #[inline]
    pub(crate) fn has_usage(&self, usage: KeyUsage) -> bool {
        self.usage.load(Relaxed) & usage as u8 != 0
    }

    /// The caller holds the registry's lock, so that no commit is between its check and its
    /// publication.
    pub(crate) fn record_usage(&self, usage: KeyUsage) {
        self.usage.fetch_or(usage as u8, Relaxed);
    }

    #[inline]
    pub(crate) fn get_hashed_count(&self) -> usize {
        self.hashed_count.into()
    }

    #[inline]
    fn get_slot_index(&self, rank: usize) -> usize {
        let index = self.slot_indices.get(rank);
        index.map_or(rank, |&index| index.into())
    }
}

impl Layout {
    /// The slot at position `rank` of the comparison order.
    #[inline]
    pub(crate) fn get_key_slot(&self, rank: usize) -> Option<&LayoutSlot> {
        self.slots.get(self.key_order.get_slot_index(rank))
    }
}

impl LayoutTransition {
    /// A slot whose value is discarded although a computed hash or order depends on it.
    pub(crate) fn find_changed_key_slot(&self) -> Option<(&'static LayoutSlot, KeyUsage)> {
        let (old_layout, order) = (self.old_layout, &self.old_layout.key_order);
        let (usage, slot_count) = if order.has_usage(KeyUsage::Ordered) {
            (KeyUsage::Ordered, old_layout.slots.len())
        } else if order.has_usage(KeyUsage::Hashed) {
            (KeyUsage::Hashed, order.get_hashed_count())
        } else {
            return None;
        };
        let dropped =
            super::layout::collect_sorted(self.list_dropped_slots().map(|slot| slot.value_id));
        (0..slot_count)
            .filter_map(|rank| old_layout.get_key_slot(rank))
            .find(|slot| dropped.binary_search(&slot.value_id).is_ok())
            .map(|slot| (slot, usage))
    }
}

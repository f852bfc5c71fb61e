//! A lock-free map from layout IDs to small numbers, such as one slot's offset in each layout.
//!
//! It is an open-addressing hash table whose first probe is at the ID itself, masked. A read that
//! overlaps a write may miss an entry that exists, so the caller confirms a miss under the lock.
//!
//! Invariants:
//! - `table` is null, or points at more than `mask` entries and one word for their `Occupancy`,
//!   which are never freed. A table is replaced only by a larger one, and stored before its mask; a
//!   reader loads the mask first, so its mask is never too large for its table.
//! - An entry holds a layout ID and that layout's value in one word, so they cannot be torn apart.
//!   No layout has the ID zero, which `VACANT` and `TOMBSTONE` have.
#![allow(unsafe_code)]

use std::{ptr, slice};

use super::LayoutId;
use crate::support::sync::Ordering::{Acquire, Relaxed, Release};
use crate::support::sync::{AtomicPtr, AtomicU64, AtomicUsize};

const VACANT: u64 = 0;
/// A removed entry. Unlike a vacant one, it does not end a probe sequence.
const TOMBSTONE: u64 = 1 << 32;

const MIN_TABLE_SIZE: usize = 4;
/// The largest table that is allocated only to avoid a collision.
const MAX_SPARSE_TABLE_SIZE: usize = 1024;
/// The total size of such tables for one writer: 256 KiB, so that a small program never probes twice.
const SPARSE_ENTRY_BUDGET: usize = 32 * 1024;

/// All zeros when empty, so that a static one takes no space in the executable.
pub struct LayoutCache {
    mask: AtomicUsize,
    table: AtomicPtr<AtomicU64>,
}

impl LayoutCache {
    pub(crate) const fn new() -> Self {
        Self {
            mask: AtomicUsize::new(0),
            table: AtomicPtr::new(ptr::null_mut()),
        }
    }

    #[inline(always)]
    fn load_first_probe(&self, layout: u32) -> Option<u64> {
        let mask = self.mask.load(Acquire);
        let table = self.table.load(Acquire);
        // SAFETY: a table that is not null has more than `mask` entries, and is never freed.
        (!table.is_null()).then(|| unsafe { &*table.add(layout as usize & mask) }.load(Relaxed))
    }

    /// The inline part of a lookup. It misses a displaced entry, so the caller's out-of-line path
    /// must call [`get`](Self::get).
    #[inline(always)]
    pub(crate) fn get_at_first_probe(&self, LayoutId(layout): LayoutId) -> Option<u32> {
        let entry = self.load_first_probe(layout)?;
        if entry as u32 != layout {
            return None;
        }
        Some((entry >> 32) as u32)
    }

    #[inline]
    pub(crate) fn get(&self, LayoutId(layout): LayoutId) -> Option<u32> {
        match self.load_first_probe(layout)? {
            entry if entry as u32 == layout => Some((entry >> 32) as u32),
            VACANT => None,
            _ => self.get_displaced(layout),
        }
    }

    #[inline(never)]
    fn get_displaced(&self, layout: u32) -> Option<u32> {
        let (_, entry) = find_entry(self.load_table()?.0, layout)?;
        Some((entry >> 32) as u32)
    }

    /// The entries, and the word after them. Only for the writer is that word the table's
    /// `Occupancy`.
    #[inline]
    fn load_table(&self) -> Option<(&'static [AtomicU64], &'static AtomicU64)> {
        let size = self.mask.load(Acquire) + 1;
        let table = self.table.load(Acquire);
        // SAFETY: a table that is not null has at least `size + 1` words, and is never freed.
        (!table.is_null())
            .then(|| unsafe { (slice::from_raw_parts(table, size), &*table.add(size)) })
    }
}

/// Visits every entry once. Consecutive IDs fill long runs, so each ID has its own odd stride.
#[inline]
fn probe_entries(entries: &[AtomicU64], layout: u32) -> impl Iterator<Item = &AtomicU64> {
    let stride = (u64::from(layout).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize | 1;
    (0..entries.len()).map(move |step| {
        let index = (layout as usize).wrapping_add(step.wrapping_mul(stride));
        &entries[index & (entries.len() - 1)]
    })
}

/// The entry of `layout`, and the word that was loaded from it.
#[inline]
fn find_entry(entries: &[AtomicU64], layout: u32) -> Option<(&AtomicU64, u64)> {
    probe_entries(entries, layout)
        .map(|entry| (entry, entry.load(Relaxed)))
        .take_while(|&(_, word)| word != VACANT)
        .find(|&(_, word)| word as u32 == layout)
}

/// Writes `word`, whose layout is not in `entries`, and returns the unused word that it replaces.
fn store_entry(entries: &[AtomicU64], word: u64) -> u64 {
    let (entry, replaced) = probe_entries(entries, word as u32)
        .map(|entry| (entry, entry.load(Relaxed)))
        .find(|&(_, replaced)| replaced as u32 == 0)
        .expect("a table is at most half full");
    entry.store(word, Relaxed);
    replaced
}

#[derive(Default)]
struct Occupancy {
    entry_count: usize,
    tombstone_count: usize,
}

impl Occupancy {
    fn load(word: &AtomicU64) -> Self {
        let word = word.load(Relaxed);
        Self {
            entry_count: word as u32 as usize,
            tombstone_count: (word >> 32) as usize,
        }
    }

    fn store(self, word: &AtomicU64) {
        let counts = (self.tombstone_count as u64) << 32 | self.entry_count as u64;
        word.store(counts, Relaxed);
    }
}

/// Write access to a set of caches, kept behind a lock. Each cache has one writer.
pub(crate) struct CacheWriter {
    /// Readers hold no guard, so a replaced table must stay. Sizes double, which bounds the waste.
    tables: Vec<&'static [AtomicU64]>,
    /// How much of `SPARSE_ENTRY_BUDGET` is spent.
    sparse_entry_count: usize,
}

impl CacheWriter {
    pub(crate) const fn new() -> Self {
        Self {
            tables: Vec::new(),
            sparse_entry_count: 0,
        }
    }

    pub(crate) fn insert(&mut self, cache: &LayoutCache, LayoutId(layout): LayoutId, value: u32) {
        let word = u64::from(value) << 32 | u64::from(layout);
        let Some((entries, counts)) = cache.load_table() else {
            return self.rehash(cache, MIN_TABLE_SIZE, word);
        };
        if let Some((entry, _)) = find_entry(entries, layout) {
            return entry.store(word, Relaxed);
        }
        let mut occupancy = Occupancy::load(counts);
        occupancy.entry_count += 1;
        let size = match 2 * occupancy.entry_count > entries.len() {
            true => 2 * entries.len(),
            false => entries.len(),
        };
        let occupant = entries[layout as usize & (entries.len() - 1)].load(Relaxed) as u32;
        let size = self.reserve_sparse_size(size, layout, occupant);
        if size > entries.len() || 4 * occupancy.tombstone_count > size {
            return self.rehash(cache, size, word);
        }
        occupancy.tombstone_count -= usize::from(store_entry(entries, word) == TOMBSTONE);
        occupancy.store(counts);
    }

    /// The table size at which `layout` and `occupant` do not collide, if that is above `size` and
    /// within the budget; otherwise `size`.
    fn reserve_sparse_size(&mut self, size: usize, layout: u32, occupant: u32) -> usize {
        let sparse_size = 2_u64 << (occupant ^ layout).trailing_zeros();
        let limit = MAX_SPARSE_TABLE_SIZE.min(SPARSE_ENTRY_BUDGET - self.sparse_entry_count);
        if occupant == 0 || sparse_size <= size as u64 || sparse_size > limit as u64 {
            return size;
        }
        self.sparse_entry_count += sparse_size as usize;
        sparse_size as usize
    }

    /// Rebuilds the table with `size` entries, `new_word` and no tombstones. At an unchanged size
    /// that is done in place, so that removals and insertions allocate nothing permanent.
    fn rehash(&mut self, cache: &LayoutCache, size: usize, new_word: u64) {
        let old_table = cache.load_table();
        let old_entries = old_table.map_or(&[][..], |(entries, _)| entries);
        let old_words = old_entries.iter().map(|entry| entry.load(Relaxed));
        let words = old_words.filter(|&word| word as u32 != 0).chain([new_word]);
        if let Some((entries, counts)) = old_table.filter(|_| size == old_entries.len()) {
            let words = Vec::from_iter(words);
            for entry in entries {
                entry.store(VACANT, Relaxed);
            }
            return fill_table(entries, counts, words);
        }
        let table = &*Box::leak(Box::from_iter((0..=size).map(|_| AtomicU64::default())));
        fill_table(&table[..size], &table[size], words);
        self.tables.push(table);
        cache.table.store(table.as_ptr().cast_mut(), Release);
        cache.mask.store(size - 1, Release);
    }

    pub(crate) fn remove(&mut self, cache: &LayoutCache, LayoutId(layout): LayoutId) {
        if let Some((entries, counts)) = cache.load_table()
            && let Some((entry, _)) = find_entry(entries, layout)
        {
            entry.store(TOMBSTONE, Relaxed);
            let mut occupancy = Occupancy::load(counts);
            occupancy.entry_count -= 1;
            occupancy.tombstone_count += 1;
            occupancy.store(counts);
        }
    }
}

/// `entries` must be vacant.
fn fill_table(entries: &[AtomicU64], counts: &AtomicU64, words: impl IntoIterator<Item = u64>) {
    let mut occupancy = Occupancy::default();
    for word in words {
        store_entry(entries, word);
        occupancy.entry_count += 1;
    }
    occupancy.store(counts);
}

//! A generic function's cache, from its arguments' layouts to their effective method.
//!
//! Invariants:
//! - `entries` points to at least `mask + 1` entries, which are never freed. `grow` stores `entries`
//!   before `mask`, and readers load `mask` before `entries`. A table has at most one `TableWriter`.
//! - An entry's key is written after its other fields, and only once unless `clear_keys` is called. The
//!   key's first word is zero while the entry is vacant.
//! - `code` is either a method that ignores its link, or the function's `enter`, which accepts any
//!   `target`. So the two need not change together.
#![allow(unsafe_code)]

use std::ptr;

use super::Pointer;
use crate::support::sync::Ordering::{Acquire, Relaxed, Release};
use crate::support::sync::{AtomicPtr, AtomicU64, AtomicUsize};

/// Up to four layout IDs or group IDs, the first of which is never zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LayoutKey([u64; 2]);

impl LayoutKey {
    #[inline(always)]
    pub(crate) fn new([a, b, c, d]: [u32; 4]) -> Self {
        Self([
            u64::from(a) | u64::from(b) << 32,
            u64::from(c) | u64::from(d) << 32,
        ])
    }

    /// A single ID is its own hash: IDs are allocated sequentially, so consecutive ones never collide.
    #[inline(always)]
    fn hash(self) -> usize {
        #[inline(always)]
        fn mix_bits(word: u64, multiplier: u64) -> u64 {
            word.wrapping_mul(multiplier) >> 32
        }
        let [first, second] = self.0;
        first
            .wrapping_add(mix_bits(first >> 32, 0x9E37_79B9_7F4A_7C15))
            .wrapping_add(mix_bits(second ^ second >> 29, 0xD6E8_FEB8_6659_FD93)) as usize
    }
}

#[derive(Default)]
#[repr(align(32))]
pub struct Entry {
    key: [AtomicU64; 2],
    code: AtomicPtr<()>,
    /// Null until the effective method is selected.
    target: AtomicPtr<()>,
}

impl Entry {
    #[inline(always)]
    pub(crate) fn has<const WIDE: bool>(&self, key: LayoutKey) -> bool {
        self.key[0].load(Acquire) == key.0[0] && (!WIDE || self.key[1].load(Relaxed) == key.0[1])
    }

    #[inline]
    fn get_key(&self) -> Option<LayoutKey> {
        let first = self.key[0].load(Acquire);
        (first != 0).then(|| LayoutKey([first, self.key[1].load(Relaxed)]))
    }

    #[inline(always)]
    pub(crate) fn code(&self) -> *const () {
        self.code.load(Acquire)
    }

    #[inline(always)]
    pub(crate) fn target(&self) -> *const () {
        self.target.load(Acquire)
    }

    fn set(&self, code: *const (), target: *const ()) {
        self.target.store(target.cast_mut(), Release);
        self.code.store(code.cast_mut(), Release);
    }
}

pub(crate) static VACANT: Entry = Entry {
    key: [AtomicU64::new(0), AtomicU64::new(0)],
    code: AtomicPtr::new(ptr::null_mut()),
    target: AtomicPtr::new(ptr::null_mut()),
};

pub(crate) struct Table {
    mask: AtomicUsize,
    entries: AtomicPtr<Entry>,
}

impl Table {
    pub(crate) const fn new() -> Self {
        Self {
            mask: AtomicUsize::new(0),
            entries: AtomicPtr::new((&raw const VACANT).cast_mut()),
        }
    }

    #[inline(always)]
    fn get_entries(&self) -> &'static [Entry] {
        let mask = self.mask.load(Acquire);
        // SAFETY: `grow` publishes `entries` before `mask`, and `mask` was loaded first with `Acquire`,
        // so the array has at least `mask + 1` entries. It is never freed.
        unsafe { std::slice::from_raw_parts(self.entries.load(Acquire), mask + 1) }
    }

    /// Returns the entry at the first probe for `key`. It may be vacant or hold another key.
    #[inline(always)]
    pub(crate) fn get_first_entry(&self, key: LayoutKey) -> &'static Entry {
        let index = key.hash() & self.mask.load(Acquire);
        // SAFETY: `index <= mask`. `grow` publishes `entries` before `mask`, and `mask` was loaded
        // first with `Acquire`, so the array has at least `mask + 1` entries. It is never freed.
        unsafe { &*self.entries.load(Acquire).add(index) }
    }

    #[inline]
    pub(crate) fn find(&self, key: LayoutKey) -> Option<&'static Entry> {
        probe_entries(self.get_entries(), key).filter(|entry| entry.has::<true>(key))
    }

    /// [`find`](Self::find), for a key that is likely to be at its first probe.
    #[inline(always)]
    pub(crate) fn find_likely(&self, key: LayoutKey) -> Option<&'static Entry> {
        #[cold]
        #[inline(never)]
        fn find_displaced(table: &Table, key: LayoutKey) -> Option<&'static Entry> {
            table.find(key)
        }
        self.find_at_first_probe(key)
            .or_else(|| find_displaced(self, key))
    }

    #[inline(always)]
    pub(crate) fn find_at_first_probe(&self, key: LayoutKey) -> Option<&'static Entry> {
        Some(self.get_first_entry(key)).filter(|entry| entry.has::<true>(key))
    }
}

/// Returns the entry that has `key`, or else the vacant entry in which to insert it.
#[inline]
fn probe_entries(entries: &[Entry], key: LayoutKey) -> Option<&Entry> {
    // Consecutive IDs form long clusters, so each key probes with its own odd stride.
    let stride = key.hash().wrapping_mul(0x9E37_79B9) >> 16 | 1;
    let get_index = |step: usize| key.hash().wrapping_add(step.wrapping_mul(stride));
    let mut candidates =
        (0..entries.len()).map(|step| &entries[get_index(step) & (entries.len() - 1)]);
    candidates.find(|entry| entry.get_key().is_none_or(|found| found == key))
}

/// Exclusive write access to one table, protected by its function's lock.
pub(crate) struct TableWriter {
    table: &'static Table,
    /// The code of an entry that has no target.
    enter: Pointer,
    /// A collision makes the table grow until it has this many entries per key, and then probes.
    max_entries_per_key: usize,
    /// Readers hold no guard, so a replaced array is never freed. Sizes double, which bounds the
    /// overhead.
    allocated: Vec<&'static [Entry]>,
    key_count: usize,
}

/// Any table may grow to this many entries, since a few scattered IDs collide often in a small one.
const SMALL_TABLE_SIZE: usize = 256;

impl TableWriter {
    /// # Safety
    /// `table` has no other writer, and `enter` is its function's code for an entry with any target.
    pub(crate) unsafe fn new(
        table: &'static Table,
        enter: *const (),
        max_entries_per_key: usize,
    ) -> Self {
        Self {
            table,
            enter: Pointer(enter),
            max_entries_per_key,
            allocated: Vec::new(),
            key_count: 0,
        }
    }

    pub(crate) fn find(&self, key: LayoutKey) -> Option<&'static Entry> {
        self.table.find(key)
    }

    /// Whether setting `key` would give the table more than `key_limit` keys.
    pub(crate) fn is_full_for(&self, key: LayoutKey, key_limit: usize) -> bool {
        self.key_count >= key_limit && self.find(key).is_none()
    }

    /// # Safety
    /// `code` and `target` are the effective method of the table's function for `key`.
    pub(crate) unsafe fn set(&mut self, key: LayoutKey, code: *const (), target: *const ()) {
        if let Some(entry) = self.find(key) {
            return entry.set(code, target);
        }
        self.key_count += 1;
        loop {
            let size = self.allocated.last().map_or(0, |entries| entries.len());
            let collides = self.table.get_first_entry(key).get_key().is_some()
                && 2 * size <= SMALL_TABLE_SIZE.max(self.max_entries_per_key * self.key_count);
            if size >= 2 * self.key_count && !collides {
                break insert_entry(self.table.get_entries(), key, code, target);
            }
            self.grow((2 * size).max(4));
        }
    }

    fn grow(&mut self, size: usize) {
        let entries = &*Box::leak((0..size).map(|_| Entry::default()).collect::<Box<[_]>>());
        let old_entries = self.table.get_entries();
        let list_occupied = || {
            old_entries
                .iter()
                .filter_map(|entry| Some((entry.get_key()?, entry)))
        };
        for (key, entry) in list_occupied() {
            insert_entry(entries, key, entry.code(), entry.target());
        }
        self.allocated.push(entries);
        self.table
            .entries
            .store(entries.as_ptr().cast_mut(), Release);
        self.table.mask.store(size - 1, Release);
        // A `Bound` may still refer to an old entry, which later invalidations would not reset.
        list_occupied().for_each(|(_, entry)| entry.set(self.enter.0, ptr::null()));
    }

    /// Makes the next call with `key`, which must be in the table, select its methods again.
    pub(crate) fn reset(&mut self, key: LayoutKey) {
        let entry = self.find(key).expect("the key was set");
        entry.set(self.enter.0, ptr::null());
    }

    /// Makes every entry vacant, to be reused for any key.
    ///
    /// # Safety
    /// The table's readers validate their reads, as those of a `GroupTable` do.
    pub(crate) unsafe fn clear_keys(&mut self) {
        for entry in self.allocated.last().copied().unwrap_or_default() {
            entry.key[0].store(0, Release);
        }
        self.key_count = 0;
    }
}

fn insert_entry(entries: &[Entry], key: LayoutKey, code: *const (), target: *const ()) {
    let entry = probe_entries(entries, key).expect("a table is at most half full");
    entry.set(code, target);
    entry.key[1].store(key.0[1], Relaxed);
    entry.key[0].store(key.0[0], Release);
}

//! Allocates keys, and maps each key to the location of its instance.
//!
//! No key is allocated twice: an entry's generation increases with each use, and an entry whose
//! generations are exhausted is retired.
//!
//! Invariant: an entry with a non-zero generation has a non-null `header`.
#![allow(unsafe_code)]

use std::iter::successors;
use std::num::NonZeroU32;
use std::ptr::{self, NonNull};

use super::key::RawKey;
use crate::Error;
use crate::class::Header;
use crate::support::unwind::{Caught, catch};

/// The end of the free list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) group: u32,
    pub(super) header: NonNull<Header>,
}

/// A lookup compares one word and loads one pointer. An entry without an instance uses the other
/// two fields for the free list.
#[derive(Clone, Copy)]
struct Entry {
    /// Without an instance, its address is the generation of the next key, or zero if it is retired.
    header: *mut Header,
    /// Zero without an instance, so that no key matches.
    generation: u32,
    /// Without an instance, the next free index.
    group: u32,
}

impl Entry {
    const fn vacant(next_generation: u32, next_free: u32) -> Self {
        Self {
            header: ptr::without_provenance_mut(next_generation as usize),
            generation: 0,
            group: next_free,
        }
    }

    #[inline(always)]
    fn get_next_generation(&self) -> u32 {
        self.header.addr() as u32
    }
}

/// The index of a vacant entry, and the generation of its next key, which is zero if the entry is
/// retired.
pub(crate) type Vacancy = (u32, u32);

pub(super) struct Directory {
    entries: Vec<Entry>,
    first_free: u32,
}

impl Directory {
    pub(super) const fn new() -> Self {
        Self {
            entries: Vec::new(),
            first_free: NONE,
        }
    }

    /// Reserves capacity for `total` entries.
    pub(super) fn reserve(&mut self, total: usize) {
        self.entries
            .reserve(total.saturating_sub(self.entries.len()));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
    }

    #[inline(always)]
    pub(super) fn find(&self, key: RawKey) -> Option<Location> {
        let entry = self.entries.get(key.index as usize)?;
        if entry.generation != key.generation.get() {
            return None;
        }
        // SAFETY: only `set_location` stores a non-zero generation, together with a non-null pointer.
        let header = unsafe { NonNull::new_unchecked(entry.header) };
        Some(Location {
            group: entry.group,
            header,
        })
    }

    /// Allocates a key, which has no instance until `set_location` is called. The error is the caught
    /// panic if the directory or the address space is full.
    #[inline(always)]
    pub(super) fn try_allocate_key(&mut self) -> Caught<RawKey> {
        let index = self.first_free;
        let Some(entry) = self.entries.get(index as usize) else {
            return self.allocate_new_entry();
        };
        self.first_free = entry.group;
        let generation =
            NonZeroU32::new(entry.get_next_generation()).expect("a free entry is not retired");
        Ok(RawKey { index, generation })
    }

    #[inline]
    fn allocate_new_entry(&mut self) -> Caught<RawKey> {
        let (index, generation) = (self.entries.len() as u32, NonZeroU32::MIN);
        if index == NONE || self.entries.len() == self.entries.capacity() {
            self.grow()?;
        }
        self.entries.push(Entry::vacant(generation.get(), NONE));
        Ok(RawKey { index, generation })
    }

    #[cold]
    fn grow(&mut self) -> Caught {
        catch(|| {
            assert!(
                self.entries.len() < NONE as usize,
                "a pool holds at most 2^32 - 1 instances"
            );
            self.entries.reserve(1);
        })
    }

    #[inline(always)]
    pub(super) fn set_location(&mut self, key: RawKey, location: Location) {
        self.entries[key.index as usize] = Entry {
            header: location.header.as_ptr(),
            generation: key.generation.get(),
            group: location.group,
        };
    }

    /// Makes an allocated `key` stale.
    #[inline(always)]
    pub(super) fn release(&mut self, key: RawKey) {
        self.mark_vacant((key.index, key.generation.get().wrapping_add(1)));
    }

    #[inline(always)]
    fn mark_vacant(&mut self, (index, generation): Vacancy) {
        self.entries[index as usize] = Entry::vacant(generation, self.first_free);
        if generation != 0 {
            self.first_free = index;
        }
    }

    /// The vacant entries in the order of reuse, followed by the retired ones.
    pub(super) fn list_vacancies(&self) -> Vec<Vacancy> {
        let get_entry = |index: u32| Some((index, self.entries.get(index as usize)?));
        let free_entries = successors(get_entry(self.first_free), |(_, entry)| {
            get_entry(entry.group)
        });
        let all_entries = (0..).zip(&self.entries);
        free_entries
            .chain(all_entries.filter(|(_, entry)| entry.header.is_null()))
            .map(|(index, entry)| (index, entry.get_next_generation()))
            .collect()
    }

    /// A directory in which the keys in `allocated_keys` are allocated but have no location. Every index
    /// must occur exactly once, so that memory use is proportional to the length of untrusted input.
    pub(super) fn restore(allocated_keys: &[RawKey], vacancies: &[Vacancy]) -> Result<Self, Error> {
        let total = allocated_keys.len() + vacancies.len();
        let mut seen = vec![false; total.min(NONE as usize)];
        let indices = allocated_keys.iter().map(|key| key.index);
        for index in indices.chain(vacancies.iter().map(|&(index, _)| index)) {
            let problem = match seen
                .get_mut(index as usize)
                .map(|seen| std::mem::replace(seen, true))
            {
                Some(false) => continue,
                Some(true) => "occurs twice",
                None => "is out of range",
            };
            return Err(Error::custom(format!(
                "in a pool of {total} entries, the key index {index} {problem}"
            )));
        }
        let mut directory = Self {
            entries: vec![Entry::vacant(0, NONE); total],
            first_free: NONE,
        };
        for key in allocated_keys {
            directory.entries[key.index as usize] = Entry::vacant(key.generation.get(), NONE);
        }
        for &vacancy in vacancies.iter().rev() {
            directory.mark_vacant(vacancy);
        }
        Ok(directory)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Directory {
        fn allocate_key(&mut self) -> RawKey {
            crate::support::unwind::resume(self.try_allocate_key())
        }
    }

    #[test]
    fn allocate_key_skips_index_with_exhausted_generations() {
        let mut directory = Directory::restore(&[], &[(0, u32::MAX)]).unwrap();
        let last = directory.allocate_key();
        assert_eq!((last.index, last.generation), (0, NonZeroU32::MAX));
        directory.release(last);
        assert!(directory.find(last).is_none());
        assert_eq!(directory.allocate_key().index, 1);
        assert_eq!(directory.list_vacancies(), [(0, 0)]);
    }

    #[test]
    fn restore_preserves_key_allocation_order() {
        let mut original = Directory::new();
        let keys = [(); 4].map(|()| original.allocate_key());
        for index in [2, 0, 3] {
            original.release(keys[index]);
        }
        let mut restored = Directory::restore(&[keys[1]], &original.list_vacancies()).unwrap();
        for _ in 0..5 {
            assert_eq!(restored.allocate_key(), original.allocate_key());
        }
    }

    #[test]
    fn restore_rejects_duplicate_or_out_of_range_index() {
        let get_error_message = |vacancies| {
            Directory::restore(&[], vacancies)
                .err()
                .unwrap()
                .to_string()
        };
        assert!(get_error_message(&[(0, 1), (0, 2)]).ends_with("index 0 occurs twice"));
        assert!(get_error_message(&[(4_000_000_000, 1)]).ends_with("is out of range"));
    }
}

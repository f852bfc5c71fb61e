//! A reverse index from classes to the cached results that depend on their methods.

use std::array;
use std::collections::BTreeSet;

use super::MAX_ARITY;
use super::method_set::list_strict_specializers;
use crate::class::{Class, Layout};

/// Up to this many records are scanned, which is cheaper than indexing them.
const MAX_UNINDEXED_RECORDS: usize = 16;

/// Items that were each computed for one tuple of layouts. A change removes only those that it
/// invalidates, so it costs no more than the calls that inserted them.
pub(super) struct Dependents<T> {
    declared: &'static [Class],
    unindexed: Vec<Record<T>>,
    records: Vec<Option<Record<T>>>,
    vacant_indices: Vec<u32>,
    /// A class ID, a parameter position, and the index of a record whose layout at that position has
    /// that class as an ancestor.
    by_ancestor: BTreeSet<(u32, u8, u32)>,
}

struct Record<T> {
    /// Padded by repeating the last.
    layouts: [&'static Layout; MAX_ARITY],
    item: T,
}

/// There are fewer classes than layouts, whose IDs have 32 bits.
fn create_index_key(class: Class, position: usize, index: u32) -> (u32, u8, u32) {
    (class.id().0 as u32, position as u8, index)
}

impl<T> Record<T> {
    fn is_applicable(&self, specializers: &[Class], declared: &[Class]) -> bool {
        let mut parameters = self.layouts.iter().zip(specializers).zip(declared);
        parameters.all(|((layout, class), declared)| {
            class == declared || layout.precedence.contains(class)
        })
    }

    fn list_index_keys(
        &self,
        declared: &[Class],
        index: u32,
    ) -> impl Iterator<Item = (u32, u8, u32)> {
        let parameters = self.layouts.into_iter().zip(declared).enumerate();
        parameters.flat_map(move |(position, (layout, &declared))| {
            list_strict_specializers(layout, declared)
                .map(move |class| create_index_key(class, position, index))
        })
    }
}

impl<T> Dependents<T> {
    pub(super) fn new(declared: &'static [Class]) -> Self {
        Self {
            declared,
            unindexed: Vec::new(),
            records: Vec::new(),
            vacant_indices: Vec::new(),
            by_ancestor: BTreeSet::new(),
        }
    }

    pub(super) fn insert(&mut self, layouts: &[&'static Layout], item: T) {
        let layouts = array::from_fn(|position| layouts[position.min(layouts.len() - 1)]);
        let record = Record { layouts, item };
        if self.unindexed.len() < MAX_UNINDEXED_RECORDS {
            return self.unindexed.push(record);
        }
        let index = self.vacant_indices.pop().unwrap_or_else(|| {
            self.records.push(None);
            u32::try_from(self.records.len() - 1).expect("fewer than 2^32 cached results")
        });
        self.by_ancestor
            .extend(record.list_index_keys(self.declared, index));
        self.records[index as usize] = Some(record);
    }

    fn remove_all(&mut self, on_removal: impl FnMut(T)) {
        self.by_ancestor.clear();
        self.vacant_indices.clear();
        let records = self
            .records
            .drain(..)
            .flatten()
            .chain(self.unindexed.drain(..));
        records.map(|record| record.item).for_each(on_removal);
    }

    /// Removes the items to whose layouts a method with these `specializers` applies.
    pub(super) fn remove_applicable(
        &mut self,
        specializers: &[Class],
        mut on_removal: impl FnMut(T),
    ) {
        if specializers == self.declared {
            return self.remove_all(on_removal);
        }
        let is_applicable =
            |record: &mut Record<T>| record.is_applicable(specializers, self.declared);
        for record in self.unindexed.extract_if(.., is_applicable) {
            on_removal(record.item);
        }
        if self.by_ancestor.is_empty() {
            return;
        }
        for index in self.find_applicable(specializers) {
            let record = self.records[index as usize]
                .take()
                .expect("an indexed record exists");
            for key in record.list_index_keys(self.declared, index) {
                self.by_ancestor.remove(&key);
            }
            self.vacant_indices.push(index);
            on_removal(record.item);
        }
    }

    /// The indices of the indexed records to which a method with these `specializers` applies. At
    /// least one of those must not be the declared class.
    fn find_applicable(&self, specializers: &[Class]) -> Vec<u32> {
        let constraints = specializers.iter().enumerate();
        let candidate_lists = constraints
            .filter(|&(position, class)| *class != self.declared[position])
            .map(|(position, &class)| {
                let [start, end] =
                    [0, u32::MAX].map(|index| create_index_key(class, position, index));
                self.by_ancestor
                    .range(start..=end)
                    .map(|&(_, _, index)| index)
            });
        // Comparing two lists in lockstep finds the shorter in time proportional to its length.
        let shortest = candidate_lists
            .min_by(|left, right| left.clone().map(drop).cmp(right.clone().map(drop)));
        let is_applicable = |&index: &u32| {
            let record = self.records[index as usize].as_ref();
            record.is_some_and(|record| record.is_applicable(specializers, self.declared))
        };
        shortest
            .into_iter()
            .flatten()
            .filter(is_applicable)
            .collect()
    }
}

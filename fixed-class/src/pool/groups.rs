//! A pool's groups, indexed by layout and linked in the order of iteration.
//!
//! Invariants:
//! - The links start at index zero and visit every group once. The groups of one class are adjacent,
//!   in the order of their indices.
//! - `by_layout` gives the one group of each layout.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use super::directory::{Directory, Location};
use super::group::Group;
use crate::class::{Layout, LayoutId};

const NO_GROUP: u32 = u32::MAX;

/// It dereferences to the groups, whose capacity must only be changed through [`Self::resize_group`].
pub(super) struct Groups {
    groups: Vec<Group>,
    /// For each group, the index of the next in the order of iteration, or `NO_GROUP`.
    links: Vec<u32>,
    last_index: u32,
    by_layout: BTreeMap<u64, u32>,
    /// The layout ID and the index of the group that was found most recently. No layout has the ID zero.
    recent: (LayoutId, u32),
    total_capacity: usize,
}

/// The class ID, so that the layouts of a class are adjacent, and then `layout_id`.
#[inline]
fn create_key(layout: &Layout, layout_id: LayoutId) -> u64 {
    (layout.class.id().0 as u64) << 32 | u64::from(layout_id.0)
}

impl Groups {
    pub(super) const fn new() -> Self {
        Self {
            groups: Vec::new(),
            links: Vec::new(),
            last_index: 0,
            by_layout: BTreeMap::new(),
            recent: (LayoutId::NONE, 0),
            total_capacity: 0,
        }
    }

    pub(super) fn get_total_capacity(&self) -> usize {
        self.total_capacity
    }

    #[inline]
    pub(super) fn list_indices(&self) -> Indices<'_> {
        Indices {
            links: &self.links,
            next_index: 0,
        }
    }

    /// The groups, and their indices in the order of iteration.
    #[inline]
    pub(super) fn split_mut(&mut self) -> (&mut [Group], Indices<'_>) {
        (
            &mut self.groups,
            Indices {
                links: &self.links,
                next_index: 0,
            },
        )
    }

    pub(super) fn find(&self, layout: &Layout) -> Option<u32> {
        self.by_layout.get(&create_key(layout, layout.id)).copied()
    }

    /// The index of the group of `layout`, if there is one with capacity for another instance.
    #[inline(always)]
    pub(super) fn find_with_capacity(&mut self, layout: &Layout) -> Option<u32> {
        if self.recent.0 != layout.id {
            self.set_recent(layout);
        }
        let group = self.groups.get(self.recent.1 as usize)?;
        (group.len() != group.capacity()).then_some(self.recent.1)
    }

    /// If `layout` has no group, the index is out of range until `reserve` adds one.
    fn set_recent(&mut self, layout: &Layout) {
        self.recent = (layout.id, self.find(layout).unwrap_or(NO_GROUP));
    }

    /// Returns the index of the group of `layout`, which then has capacity for `additional` more.
    pub(super) fn reserve(
        &mut self,
        directory: &mut Directory,
        layout: &'static Layout,
        additional: usize,
    ) -> u32 {
        let index = self
            .find(layout)
            .unwrap_or_else(|| self.add_group(directory, layout));
        self.recent = (layout.id, index);
        self.resize_group(directory, index, |group| group.reserve(additional));
        index
    }

    /// Updates `directory` if the instances may have moved.
    pub(super) fn resize_group(
        &mut self,
        directory: &mut Directory,
        index: u32,
        resize: impl FnOnce(&mut Group),
    ) {
        let group = &mut self.groups[index as usize];
        let old_capacity = group.capacity();
        resize(group);
        if group.capacity() != old_capacity {
            for (key, header) in group.list_addresses() {
                directory.set_location(
                    key,
                    Location {
                        group: index,
                        header,
                    },
                );
            }
        }
        self.total_capacity = self.total_capacity - old_capacity + group.capacity();
    }

    /// Reuses a group that a redefinition has left empty, so that empty groups do not accumulate.
    fn add_group(&mut self, directory: &mut Directory, layout: &'static Layout) -> u32 {
        let class_keys = create_key(layout, LayoutId::NONE)..=create_key(layout, LayoutId::MAX);
        let (mut reusable, mut last_of_class) = (None::<u32>, None);
        for (_, &index) in self.by_layout.range(class_keys) {
            let group = &self.groups[index as usize];
            if group.len() == 0 && group.layout().is_replaced() {
                reusable = Some(reusable.map_or(index, |lowest| lowest.min(index)));
            }
            last_of_class = last_of_class.max(Some(index));
        }
        let index = match reusable {
            Some(index) => {
                let old_group = &self.groups[index as usize];
                self.by_layout
                    .remove(&create_key(layout, old_group.layout().id));
                self.resize_group(directory, index, |group| *group = Group::new(layout));
                index
            }
            None => self.link_group(layout, last_of_class.unwrap_or(self.last_index)),
        };
        self.by_layout.insert(create_key(layout, layout.id), index);
        index
    }

    /// Adds a group, which follows the group at `previous_index` unless it is the first.
    fn link_group(&mut self, layout: &'static Layout, previous_index: u32) -> u32 {
        let index = self.groups.len() as u32;
        // Reserved first, so that a panic leaves the two vectors the same length.
        self.links.reserve(1);
        self.groups.push(Group::new(layout));
        let previous_link = self.links.get_mut(previous_index as usize);
        let next_index = previous_link.map_or(NO_GROUP, |link| std::mem::replace(link, index));
        self.links.push(next_index);
        if previous_index == self.last_index {
            self.last_index = index;
        }
        index
    }
}

/// The indices of the groups, in the order of iteration.
#[derive(Clone, Default)]
pub(super) struct Indices<'a> {
    links: &'a [u32],
    next_index: u32,
}

impl Iterator for Indices<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let link = *self.links.get(self.next_index as usize)?;
        Some(std::mem::replace(&mut self.next_index, link))
    }
}

impl Deref for Groups {
    type Target = [Group];

    #[inline(always)]
    fn deref(&self) -> &[Group] {
        &self.groups
    }
}

impl DerefMut for Groups {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Group] {
        &mut self.groups
    }
}

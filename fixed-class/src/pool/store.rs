//! The untyped storage of a pool.
//!
//! Invariant: the directory maps a key to a location if and only if the key has an instance. The
//! location's group has that key, and the instance at that address.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::cursor::Cursor;
use super::directory::{Directory, Location};
use super::group::{Group, SweepResult};
use super::groups::Groups;
use super::key::RawKey;
use crate::Error;
use crate::class::{Class, Header, Instance, Layout};
use crate::instance::{Allocation, Storage, destroy, relocate};
use crate::support::unwind::{Caught, Panic, catch, resume};
use crate::typed::{Owner, erase};

pub(super) struct Store {
    pub(super) directory: Directory,
    groups: Groups,
    len: usize,
}

impl Store {
    pub(super) const fn new(directory: Directory) -> Self {
        Self {
            directory,
            groups: Groups::new(),
            len: 0,
        }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn create_cursor(&self, class_filter: Option<Class>) -> Cursor<'_> {
        Cursor::new(&self.groups, self.groups.list_indices(), class_filter)
    }

    #[inline(always)]
    pub(super) fn find(&self, key: RawKey) -> Option<(Location, NonNull<Instance>)> {
        let location = self.directory.find(key)?;
        // SAFETY: the directory has a location only for a key whose instance is there.
        Some((location, unsafe { Header::instance(location.header) }))
    }

    pub(super) fn reserve(&mut self, layout: Option<&'static Layout>, additional: usize) {
        if let Some(layout) = layout {
            self.groups.reserve(&mut self.directory, layout, additional);
        }
        // The capacity that was reserved for other classes needs its keys too.
        let capacity = self.groups.get_total_capacity();
        self.directory
            .reserve(capacity.max(self.len.saturating_add(additional)));
    }

    pub(super) fn capacity(&self, layout: &Layout) -> usize {
        let index = self.groups.find(layout);
        index.map_or(0, |index| self.groups[index as usize].capacity())
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.directory.shrink_to_fit();
        for index in 0..self.groups.len() as u32 {
            self.groups
                .resize_group(&mut self.directory, index, Group::shrink_to_fit);
        }
    }

    /// The index of the group of `layout`, with capacity for the instance of `key`. If that panics,
    /// `key` is released.
    #[cold]
    fn grow_group(&mut self, key: RawKey, layout: &'static Layout) -> Caught<u32> {
        let reserved = catch(|| self.groups.reserve(&mut self.directory, layout, 1));
        reserved.inspect_err(|_| self.directory.release(key))
    }

    /// # Safety
    /// `key` was allocated by the directory, has no location, and has not been released.
    #[inline(always)]
    pub(super) unsafe fn insert<O: Owner>(&mut self, key: RawKey, owner: ManuallyDrop<O>) {
        let layout = erase(&**owner).get_layout();
        let group_index = match self.groups.find_with_capacity(layout) {
            Some(index) => index,
            None => match self.grow_group(key, layout) {
                Ok(index) => index,
                Err(panic) => drop_and_resume(ManuallyDrop::into_inner(owner), panic),
            },
        };
        let group = &mut self.groups[group_index as usize];
        // SAFETY: `find_with_capacity` or `grow_group` returned a group of the instance's layout with
        // spare capacity. `into_storage` transfers ownership of the values.
        let header = unsafe {
            let spare = group.get_spare_memory();
            O::into_storage(ManuallyDrop::into_inner(owner)).move_to(spare);
            group.push_key(key);
            spare
        };
        self.directory.set_location(
            key,
            Location {
                group: group_index,
                header,
            },
        );
        self.len += 1;
    }

    /// Moves an instance to the heap.
    ///
    /// # Safety
    /// `find` returned `location` for `key`, and the store has not changed since.
    #[inline]
    pub(super) unsafe fn take(&mut self, key: RawKey, location: Location) -> Allocation {
        let group = &self.groups[location.group as usize];
        let mut allocation = Allocation::new(group.layout());
        // SAFETY: the caller guarantees an instance at `location`. `allocation` has the same layout
        // and takes ownership of the values, so `remove_entry` may remove the entry.
        unsafe {
            let source = Header::instance(location.header);
            let destination = allocation.instance().cast::<u8>();
            destination.copy_from_nonoverlapping(source.cast(), size_of_val(source.as_ref()));
            self.remove_entry(key, location);
        }
        allocation
    }

    /// Drops an instance in place.
    ///
    /// # Safety
    /// `find` returned `location` and `instance` for `key`, and the store has not changed since.
    #[inline(always)]
    pub(super) unsafe fn delete(
        &mut self,
        key: RawKey,
        location: Location,
        instance: NonNull<Instance>,
    ) {
        // SAFETY: the caller guarantees that `instance` is the store's instance of `key`. Its entry
        // is removed even if its drop panics.
        unsafe {
            let drop_result = catch(|| destroy(instance));
            self.remove_entry(key, location);
            resume(drop_result);
        }
    }

    /// # Safety
    /// The instance of `key`, which was at `location`, has been moved out or destroyed.
    #[inline(always)]
    unsafe fn remove_entry(&mut self, key: RawKey, location: Location) {
        let group = &mut self.groups[location.group as usize];
        // SAFETY: the caller guarantees that `location` held an instance that has been moved out or
        // destroyed.
        if let Some(moved_key) = unsafe { group.close_gap(location.header) } {
            self.directory.set_location(moved_key, location);
        }
        self.directory.release(key);
        self.len -= 1;
    }

    /// Drops the instances for which `keep` returns `false`. A panic in a drop resumes after all
    /// instances have been visited.
    #[inline]
    pub(super) fn retain(&mut self, mut keep: impl FnMut(RawKey, &mut Instance) -> bool) {
        let mut first_panic = Ok(());
        let (groups, order) = self.groups.split_mut();
        for group_index in order {
            let mut visit = |directory: &mut Directory, key, mut instance: NonNull<Instance>| {
                // SAFETY: the store is borrowed exclusively, and this is the only reference.
                if keep(key, unsafe { instance.as_mut() }) {
                    return SweepResult::Retained;
                }
                directory.release(key);
                self.len -= 1;
                // SAFETY: the store owns the instance, and `Removed` makes `sweep` remove it from the
                // group.
                SweepResult::Removed(catch(|| unsafe { destroy(instance) }))
            };
            let group = &mut groups[group_index as usize];
            // SAFETY: `visit` destroys an instance only if it returns `Removed`. `set_location` does
            // not panic for a key of this store.
            let sweep_result = unsafe {
                group.sweep(
                    &mut self.directory,
                    &mut visit,
                    create_location_updater(group_index),
                )
            };
            first_panic = first_panic.and(sweep_result);
        }
        resume(first_panic);
    }

    pub(super) fn clear(&mut self) {
        let mut first_panic = Ok(());
        let (groups, order) = self.groups.split_mut();
        for group_index in order {
            let group = &mut groups[group_index as usize];
            for (key, header) in group.list_addresses() {
                self.directory.release(key);
                // SAFETY: the store owns the instance, and the group forgets it after this loop, which
                // does not unwind.
                if let Err(panic) = catch(|| unsafe { destroy(Header::instance(header)) }) {
                    first_panic = first_panic.and(Err(panic));
                }
            }
            group.forget_instances();
        }
        self.len = 0;
        resume(first_panic);
    }

    /// Moves every instance into its class's live layout, except those whose migration fails.
    pub(super) fn migrate(&mut self) -> Result<(), Error> {
        let (mut first_panic, mut first_failure, mut failure_count) = (Ok(()), None, 0_usize);
        for group_index in Vec::from_iter(self.groups.list_indices()) {
            first_panic = first_panic.and(self.migrate_group(group_index, |key, error| {
                failure_count += 1;
                first_failure.get_or_insert((key, error));
            }));
        }
        resume(first_panic);
        first_failure.map_or(Ok(()), |(key, error)| {
            let message = format!(
                "failed to migrate {failure_count} pool instances; the first is at {key:?}"
            );
            Err(Error::new(error.kind(), message).caused_by(error))
        })
    }

    fn migrate_group(
        &mut self,
        old_index: u32,
        mut on_failure: impl FnMut(RawKey, Error),
    ) -> Caught {
        let group = &self.groups[old_index as usize];
        let (live, instance_count) = (group.layout().get_live(), group.len());
        if instance_count == 0 || live.id == group.layout().id {
            return Ok(());
        }
        let new_index = self
            .groups
            .reserve(&mut self.directory, live, instance_count);
        let [source, destination] = self
            .groups
            .get_disjoint_mut([old_index as usize, new_index as usize])
            .expect("each layout has its own group");
        let visit = |directory: &mut Directory, key, instance| {
            // SAFETY: `destination` has capacity for every instance of `source`.
            let spare = unsafe { destination.get_spare_memory() };
            // SAFETY: `spare` is sized for `live`, a later layout of the instance's class. It holds
            // an initialised instance if `relocate` succeeds, and no values otherwise.
            unsafe {
                spare.write(Header::new(live));
                match relocate(instance, Header::instance(spare)) {
                    Ok(drop_result) => {
                        destination.push_key(key);
                        directory.set_location(
                            key,
                            Location {
                                group: new_index,
                                header: spare,
                            },
                        );
                        SweepResult::Removed(drop_result)
                    }
                    Err(error) => {
                        on_failure(key, error);
                        SweepResult::Retained
                    }
                }
            }
        };
        // SAFETY: `visit` returns `Retained` only if `relocate` fails, which leaves the instance
        // initialised. `set_location` does not panic for a key of this store.
        let first_panic = unsafe {
            source.sweep(
                &mut self.directory,
                visit,
                create_location_updater(old_index),
            )
        };
        self.groups
            .resize_group(&mut self.directory, old_index, Group::shrink_to_fit);
        first_panic
    }
}

/// Drops the argument of an insertion that panicked. A cleanup during unwinding would need the address
/// of `owner`, which would keep an inline instance out of registers on the fast path too.
#[cold]
#[inline(never)]
pub(super) fn drop_and_resume<O>(owner: O, panic: Panic) -> ! {
    drop(owner);
    resume(Err(panic))
}

#[inline(always)]
fn create_location_updater(group: u32) -> impl Fn(&mut Directory, RawKey, NonNull<Header>) {
    move |directory, key, header| directory.set_location(key, Location { group, header })
}

impl Drop for Store {
    fn drop(&mut self) {
        self.clear();
    }
}

//! Cloning an instance of a class that derives `Clone`.
//!
//! Cloning a chain of instances recurses through [`clone_instance`]. To keep that frame small, it
//! only calls each value's `Clone`, and all bookkeeping is in calls that return before it recurses.
//!
//! The `unsafe` relies on the invariants of `CloneJob` and of `class/header.rs`.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::custom_clone::clone_with_hooks;
use super::derive::{get_deriving_layout, get_operation};
use super::teardown::drop_slot;
use super::{PartialInstance, Storage, panic_on_construction_error};
use crate::class::{Header, Instance, Layout, LayoutSlot};
use crate::support::unwind::resume;
use crate::value::{CloneFunction, Derives, ErasedBox};

/// The layout that a clone is made in.
#[derive(Clone, Copy)]
pub(crate) enum TargetLayout {
    Live,
    /// That of the original, for an owner whose size is fixed.
    Physical,
}

/// A clone whose slots are being filled in order.
///
/// Invariants:
/// - `original` has a value for each slot of `live`.
/// - The slots of the clone below `started_count` are filled, except that the last one holds only
///   its box, if it has one, until the `Clone` call that was yielded for it returns.
struct CloneJob<S: Storage> {
    storage: S,
    original: NonNull<Header>,
    live: &'static Layout,
    started_count: usize,
}

impl<S: Storage> CloneJob<S> {
    #[inline(never)]
    #[track_caller]
    fn start(original: &Instance, live: &'static Layout, target: TargetLayout) -> Self {
        if let Err(error) = original.migrate_in_place(live) {
            panic_on_construction_error(live.class.path(), error);
        }
        Self {
            storage: S::new(match target {
                TargetLayout::Live => live,
                TargetLayout::Physical => original.get_layout(),
            }),
            original: NonNull::from(original).cast(),
            live,
            started_count: 0,
        }
    }

    /// # Safety
    /// The instance that `start` was given is borrowed for `'a`.
    unsafe fn get_original<'a>(&self) -> &'a Instance {
        // SAFETY: `original` comes from a reference that the caller guarantees is valid for `'a`.
        unsafe { Header::instance(self.original).as_ref() }
    }

    /// The next call to make: a `Clone` of this image, its source and its destination.
    ///
    /// # Safety
    /// The original is still borrowed, and the previously yielded call has been made and has
    /// returned.
    #[inline(never)]
    unsafe fn advance(&mut self) -> Option<(CloneFunction, NonNull<u8>, NonNull<u8>)> {
        // SAFETY: the caller guarantees that the original is still borrowed.
        let original = unsafe { self.get_original() };
        // SAFETY: `Storage::new` wrote the header, and cells may be uninitialised.
        let clone = unsafe { self.storage.instance().as_ref() };
        loop {
            let slot = clone.get_layout().slots.get(self.started_count)?;
            let (source, current) = if original.get_layout_id() == self.live.id {
                // SAFETY: both instances have the live layout, which `slot` is of.
                (unsafe { original.get_value_at(slot.location) }, slot)
            } else {
                let source = original.find_value(slot).expect("the original is migrated");
                (
                    source,
                    self.live.find_by_value_id(slot.value_id).unwrap_or(slot),
                )
            };
            // SAFETY: `slot` is at `started_count` in the clone's layout, so it is empty, and the job
            // owns the clone.
            let destination = unsafe { clone.allocate_slot(slot) };
            self.started_count += 1;
            let operation = get_operation(current, current.def.ops.clone);
            if let Some(function) = operation.get_local_function() {
                return Some((function, source, destination));
            }
            // SAFETY: `source` is a value of the slot's type, and `destination` is memory for one.
            operation.call(|clone| unsafe { clone(source, destination) });
        }
    }

    /// Clones the values that the clone's layout has no cells for, and runs the `init` hooks.
    ///
    /// # Safety
    /// The original is still borrowed, and `advance` has returned `None`. The caller does not use or
    /// drop `job` again.
    #[inline(never)]
    #[track_caller]
    unsafe fn finish(job: &mut ManuallyDrop<Self>) -> S {
        // SAFETY: the caller guarantees that the original is still borrowed.
        let (original, live) = (unsafe { job.get_original() }, job.live);
        // SAFETY: every slot is filled, and the caller gives up the job's storage.
        let mut partial = unsafe { PartialInstance::from_filled((&raw const job.storage).read()) };
        let layout = partial.layout();
        if layout.id != live.id || !live.retained.is_empty() {
            original.compute_retained_values(live);
            let retained = live.retained.iter().map(|retained| retained.slot);
            let retained = retained.filter(|slot| live.find_by_value_id(slot.value_id).is_none());
            for slot in live.slots.iter().chain(retained) {
                if layout.find_by_value_id(slot.value_id).is_none()
                    && let Some(value) = original.find_value(slot)
                {
                    // SAFETY: `slot` is of the instance's class, and `value` is its value.
                    unsafe {
                        partial
                            .as_erased()
                            .add_value(slot, clone_to_box(slot, value))
                    };
                }
            }
        }
        partial
            .finish()
            .unwrap_or_else(|error| panic_on_construction_error(live.class.path(), error))
    }
}

impl<S: Storage> Drop for CloneJob<S> {
    /// Runs only while a panic of a slot's `Clone` unwinds, so later panics are discarded.
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        // SAFETY: `Storage::new` wrote the header, and cells may be uninitialised.
        let clone = unsafe { self.storage.instance().as_ref() };
        for (index, slot) in clone.get_layout().slots[..self.started_count]
            .iter()
            .enumerate()
        {
            // SAFETY: each slot below `started_count` is filled, except the last, whose `Clone`
            // panicked and which has only its box. The job is not used again.
            let _ = unsafe { drop_slot(clone, slot, index + 1 == self.started_count) };
        }
    }
}

/// # Safety
/// `value` is a valid value of the slot's type.
pub(super) unsafe fn clone_to_box(slot: &LayoutSlot, value: NonNull<u8>) -> ErasedBox {
    let operation = get_operation(slot, slot.def.ops.clone);
    // SAFETY: the caller guarantees that `value` has the slot's type, which `operation` is for, and
    // the function fills the box unless it panics.
    resume(unsafe {
        ErasedBox::write(slot.ty, |destination| {
            operation.catch(|clone| clone(value, destination))
        })
    })
}

/// Returns a complete instance of the original's class.
#[inline]
#[track_caller]
pub(crate) fn clone_instance<S: Storage>(original: &Instance, target: TargetLayout) -> S {
    let live = get_deriving_layout(original, Derives::Clone);
    if live.has_clone_hook {
        return clone_with_hooks(original, live, target);
    }
    let mut job = CloneJob::start(original, live, target);
    // SAFETY: `original` is borrowed for this call, and the loop body makes each yielded call.
    while let Some((clone, source, destination)) = unsafe { job.advance() } {
        // SAFETY: `advance` yields a value of the function's type, and memory for one.
        unsafe { clone(source, destination) };
    }
    // SAFETY: `original` is still borrowed, `advance` has returned `None`, and the job is not
    // dropped.
    unsafe { CloneJob::finish(&mut ManuallyDrop::new(job)) }
}

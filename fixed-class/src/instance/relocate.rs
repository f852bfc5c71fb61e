//! Moving an instance into its class's live layout.
//!
//! The `unsafe` relies on the invariants of `class/header.rs`, and on the ranges of `RelocationPlan`.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::lazy_migration::{DefaultPolicy, Migrating, PendingSlot};
use super::teardown::drop_slot;
use super::{Storage, drop_slots};
use crate::Error;
use crate::class::{Instance, Layout, RelocationPlan};
use crate::support::unwind::{Caught, resume, run_all};

impl Instance {
    /// The layout to move to, unless the instance is in it already.
    #[inline]
    pub(crate) fn find_newer_layout(&self) -> Option<&'static Layout> {
        Some(self.get_live_layout()).filter(|live| live.id != self.get_layout_id())
    }
}

/// Moves an instance to a new storage for its live layout, unless it has that layout.
///
/// # Safety
/// `storage` holds a complete instance, which the caller owns.
pub(crate) unsafe fn migrate_storage<S: Storage>(
    storage: &mut S,
    policy: DefaultPolicy,
) -> Result<(), Error> {
    // SAFETY: the caller guarantees that `storage` holds a complete instance.
    let Some(live) = unsafe { storage.instance().as_ref() }.find_newer_layout() else {
        return Ok(());
    };
    let mut new_storage = S::new(live);
    // SAFETY: the caller owns the source instance, and `new_storage` has a header for `live`, a later
    // layout of its class.
    let drop_result =
        unsafe { relocate_with_policy(storage.instance(), new_storage.instance(), policy) }?;
    *storage = new_storage;
    resume(drop_result);
    Ok(())
}

/// Moves the values of `source` to `destination`, and drops those of removed slots.
///
/// On `Err`, `source` is complete and `destination` is empty. On `Ok`, `destination` is complete and
/// `source` has no values; the caller resumes a panic from a drop after it has switched to
/// `destination`.
///
/// # Safety
/// The caller owns the complete instance `source`. `destination` is separate memory, with a header
/// for a later layout of the same class and no values.
#[inline(always)]
pub(crate) unsafe fn relocate(
    source: NonNull<Instance>,
    destination: NonNull<Instance>,
) -> Result<Caught, Error> {
    // SAFETY: the caller owns the complete `source`, and guarantees that `destination` is an empty
    // instance of a later layout of its class.
    unsafe { relocate_with_policy(source, destination, DefaultPolicy::Existing) }
}

/// # Safety
/// As for [`relocate`].
#[inline(always)]
pub(super) unsafe fn relocate_with_policy(
    source: NonNull<Instance>,
    destination: NonNull<Instance>,
    policy: DefaultPolicy,
) -> Result<Caught, Error> {
    // SAFETY: the caller guarantees two initialised headers, and exclusive access to both.
    let (old, new) = unsafe { (source.as_ref(), destination.as_ref()) };
    let layout = new.get_layout();
    if let Some(plan) = &layout.relocation_plan
        && plan.from.id == old.get_layout_id()
        && !old.header.state.has_added()
        && layout.retained.is_empty()
        && plan.is_sufficient
    {
        // SAFETY: the caller guarantees a complete `old` and an empty `new`, and the condition
        // checked that `plan` starts at the layout of `old`, which has no added values.
        return unsafe { relocate_with_plan(old, new, layout, plan) };
    }
    // SAFETY: the caller owns the complete `source`, and guarantees that `new` is an empty instance
    // of a later layout of its class.
    unsafe { relocate_general(source, new, policy) }
}

/// From any earlier layout, with or without added values.
///
/// # Safety
/// As for [`relocate`].
#[inline(never)]
unsafe fn relocate_general(
    source: NonNull<Instance>,
    new: &Instance,
    policy: DefaultPolicy,
) -> Result<Caught, Error> {
    // SAFETY: the caller owns the complete instance `source`.
    let (old, layout) = (unsafe { source.as_ref() }, new.get_layout());
    old.migrate_slots_in_place(layout, policy, |_| true)?;
    old.compute_retained_values(layout);
    // SAFETY: the caller guarantees that `new` is empty. Values with one value ID have one type, and
    // `drop_slots` skips exactly those that were copied.
    unsafe {
        for slot in &layout.slots {
            new.move_in(
                slot,
                old.find_value(slot).expect("the instance was migrated"),
            );
        }
        let retained = old.move_retained_values(layout, new, layout);
        Ok(drop_slots(source, |value_id| {
            layout.find_by_value_id(value_id).is_some() || retained.contains(&value_id)
        }))
    }
}

/// The common case, from the previous layout: added values are created in place and boxes are reused.
///
/// # Safety
/// As for [`relocate`]. `plan` leads from the layout of `old`, which has no added values, to
/// `layout`, which is that of `new`.
#[inline(always)]
unsafe fn relocate_with_plan(
    old: &Instance,
    new: &Instance,
    layout: &'static Layout,
    plan: &RelocationPlan,
) -> Result<Caught, Error> {
    let list_added_slots = || {
        plan.added_slots
            .iter()
            .map(|&index| &layout.slots[usize::from(index)])
    };
    let initialize_added_slots = || {
        for (initialized_count, slot) in list_added_slots().enumerate() {
            let pending = PendingSlot::from_slot(slot, plan.from, DefaultPolicy::Existing);
            if let Err(error) =
                // SAFETY: the slot is empty, and `PendingSlot::write` makes a value of its type.
                unsafe {
                    new.initialize_slot(slot, |destination| pending.write(old, destination))
                }
            {
                for slot in list_added_slots().take(initialized_count) {
                    // SAFETY: an earlier iteration filled the slot, and `new` is not used again. A
                    // panic is discarded in favour of `error`.
                    let _ = unsafe { drop_slot(new, slot, false) };
                }
                return Err(error);
            }
        }
        Ok(())
    };
    Migrating::run(old, initialize_added_slots)
        .expect("an owned instance is not being migrated")?;
    // SAFETY: `copied_ranges` covers the stored bytes of the kept slots in both layouts, and every
    // other slot of the old layout that is boxed or needs a drop is in `dropped_slots`.
    unsafe {
        for range in &plan.copied_ranges {
            copy_range(
                old.get_pointer_at(range.from, false),
                new.get_pointer_at(range.to, false),
                range.len,
            );
        }
        Ok(run_all(
            plan.dropped_slots
                .iter()
                .map(|slot| drop_slot(old, slot, false)),
        ))
    }
}

/// Most ranges are one or two cells, for which a call would cost more than the copy.
///
/// # Safety
/// `source` is readable and `destination` is writable for `len` bytes, and they do not overlap.
#[inline(always)]
unsafe fn copy_range(source: NonNull<u8>, destination: NonNull<u8>, len: usize) {
    // SAFETY: the caller guarantees `len` valid, disjoint bytes at both pointers. With `len` in
    // `8..=16`, both 8-byte copies are within them.
    unsafe {
        if let 8..=16 = len {
            source.copy_to_nonoverlapping(destination, 8);
            source
                .add(len - 8)
                .copy_to_nonoverlapping(destination.add(len - 8), 8);
        } else {
            source.copy_to_nonoverlapping(destination, len);
        }
    }
}

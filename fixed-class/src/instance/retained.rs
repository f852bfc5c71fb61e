//! The values of removed slots that a class's `Drop` may still read.
//!
//! A `Drop` is compiled against the declared slots, and cannot handle their removal. So in a class
//! that has one, the value of a removed compiled slot is kept as an added value of its instance.
//!
//! The `unsafe` relies on the invariants of `class/header.rs`.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::lazy_migration::{DefaultPolicy, PendingSlot};
use crate::class::{AddedValue, Instance, Layout, RetainedSlot, SlotId, ValueId};
use crate::value::ErasedBox;

impl Instance {
    /// The value of the removed slot `id`, if the instance's `Drop` is running. An instance that
    /// never had a value takes the slot's default.
    pub(crate) fn find_value_for_drop(
        &self,
        live: &'static Layout,
        id: SlotId,
    ) -> Option<NonNull<u8>> {
        assert!(live.class == self.class());
        let retained = live.find_retained(id)?;
        if !self.header.state.is_dropping() {
            return None;
        }
        // SAFETY: `retained` is from `live`, whose class was checked above.
        unsafe { self.compute_retained_value(retained) }.or_else(|| {
            let default =
                PendingSlot::from_slot(retained.slot, retained.layout, DefaultPolicy::Existing);
            // SAFETY: `retained` is from `live`, whose class was checked above.
            unsafe { self.initialize_added_slot(default) }.ok()?;
            self.find_value(retained.slot)
        })
    }

    /// [`Self::find_value_for_drop`], for a value that need not be computed.
    pub(crate) fn find_existing_value_for_drop(
        &self,
        live: &'static Layout,
        id: SlotId,
    ) -> Option<NonNull<u8>> {
        assert!(live.class == self.class());
        let retained = live
            .find_retained(id)
            .filter(|_| self.header.state.is_dropping())?;
        self.find_value(retained.slot)
            .or_else(|| self.find_newest_value(live, id))
    }

    /// Runs the migration that gave the slot its value, if the instance is older than that.
    ///
    /// # Safety
    /// `retained` is from a layout of the instance's class.
    unsafe fn compute_retained_value(&self, retained: RetainedSlot) -> Option<NonNull<u8>> {
        // A slot that was removed from an ancestor before the class existed has no migration here.
        if retained.slot.value_id < self.get_layout().value_id_end
            || retained.layout.class != self.class()
        {
            return self.find_value(retained.slot);
        }
        // SAFETY: `retained.slot` is in `retained.layout`, whose class was checked above.
        unsafe { self.get_value_pointer(retained.layout, retained.slot) }.ok()
    }

    /// Computes the pending retained values, so that [`Self::move_retained_values`] finds them.
    pub(crate) fn compute_retained_values(&self, live: &'static Layout) {
        for &retained in &live.retained {
            assert!(live.class == self.class());
            // SAFETY: `retained` is from `live`, whose class was checked above.
            unsafe { self.compute_retained_value(retained) };
        }
    }

    /// Moves the values that `source_layout` retains to `target`, where `target_layout` retains
    /// them too. Returns their value IDs in `self`. No user code runs.
    ///
    /// # Safety
    /// The layouts are of the classes of `self` and `target`, and `self` has a value for each slot
    /// of its physical layout that `source_layout` has removed. The caller owns both instances, and
    /// neither uses nor drops the returned values in `self`.
    pub(crate) unsafe fn move_retained_values(
        &self,
        source_layout: &'static Layout,
        target: &Self,
        target_layout: &'static Layout,
    ) -> Vec<ValueId> {
        let mut moved = Vec::new();
        for &RetainedSlot { slot: source, .. } in &source_layout.retained {
            if source_layout.find_by_value_id(source.value_id).is_none()
                && let Some(RetainedSlot { slot, .. }) = target_layout.find_retained(source.def.id)
                && target_layout.find_by_value_id(slot.value_id).is_none()
                && target.find_value(slot).is_none()
                && let Some(value) = self.find_value(source)
            {
                // SAFETY: slots with one ID have one type, and the caller gives up the value.
                let value = unsafe { ErasedBox::read(slot.ty, value) };
                let def = &*slot.def;
                let published = target
                    .header
                    .state
                    .publish(slot.value_id, AddedValue { def, value });
                debug_assert!(published.is_ok());
                moved.push(source.value_id);
            }
        }
        moved
    }
}

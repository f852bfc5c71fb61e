//! An instance under construction. Every constructor uses it.
//!
//! Invariants:
//! - `filled[n]` says whether slot `n` of the layout holds a value that the partial instance owns. Until
//!   all slots do, no reference to the instance reaches user code.
//! - The header has that layout or, between `with_header` and `fill_superset` or `discard_superset`, a
//!   superset of it (see `class/superset.rs`).
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;

use super::filled_flags::FilledFlags;
use super::lazy_migration::Migrating;
use super::partial_ref::PartialRef;
use super::teardown::drop_slot;
use super::{Allocation, Storage};
use crate::Error;
use crate::class::{Header, Instance, Layout, LayoutSlot, Registry};
use crate::placement::{CELL_SIZE, SlotLocation};
use crate::support::unwind::{drop_before_error, resume};

pub(crate) struct PartialInstance<
    S: Storage = Allocation,
    F: AsMut<[bool]> + AsRef<[bool]> = FilledFlags,
> {
    storage: S,
    layout: &'static Layout,
    filled: F,
}

impl<S: Storage> PartialInstance<S> {
    #[inline(always)]
    pub(crate) fn new(layout: &'static Layout) -> Self {
        Self {
            storage: S::new(layout),
            layout,
            filled: FilledFlags::new(layout.slots.len()),
        }
    }

    /// # Safety
    /// Every slot of the layout in the header of `storage` holds a value, which the caller gives up.
    pub(crate) unsafe fn from_filled(mut storage: S) -> Self {
        // SAFETY: a storage's header is initialised.
        let layout = unsafe { storage.instance().as_ref() }.get_layout();
        let mut filled = FilledFlags::new(layout.slots.len());
        filled.as_mut().fill(true);
        Self {
            storage,
            layout,
            filled,
        }
    }
}

impl<S: Storage, F: AsMut<[bool]> + AsRef<[bool]>> PartialInstance<S, F> {
    /// # Safety
    /// `filled` has one `false` for each slot of `layout`. `header` is new, and is for `layout` or for
    /// the result of its `find_superset`. In that case the caller only writes and reads slots until
    /// `fill_superset` has succeeded or it has called `discard_superset`.
    #[inline(always)]
    pub(crate) unsafe fn with_header(header: Header, layout: &'static Layout, filled: F) -> Self {
        Self {
            storage: S::from_header(header),
            layout,
            filled,
        }
    }

    /// Gives the slots that the header's layout adds their defaults, and returns whether the instance is
    /// then complete. If not, nothing has changed.
    pub(crate) fn fill_superset(&mut self) -> bool {
        // SAFETY: the header is initialised. If it is not for `self.layout`, it is for a superset.
        unsafe {
            let instance = self.storage.instance().as_ref();
            instance.get_layout_id() != self.layout.id
                && self.is_full()
                && instance.initialize_slots_added_to(self.layout)
        }
    }

    /// Moves the values to a storage for the partial instance's own layout, unless they are in one.
    pub(crate) fn discard_superset(&mut self) {
        // SAFETY: both headers are initialised. A superset has at least the cells of `self.layout`, and
        // each of its slots at the same location. Dropping a storage drops no value.
        unsafe {
            if self.storage.instance().as_ref().get_layout_id() != self.layout.id {
                let mut old = std::mem::replace(&mut self.storage, S::new(self.layout));
                let get_cells =
                    |storage: &mut S| storage.instance().as_ref().get_pointer_at(0, false);
                let size = self.layout.cell_count as usize * CELL_SIZE;
                get_cells(&mut old).copy_to_nonoverlapping(get_cells(&mut self.storage), size);
            }
        }
    }

    pub(crate) fn layout(&self) -> &'static Layout {
        self.layout
    }

    #[inline(always)]
    pub(crate) fn is_filled(&self, index: usize) -> bool {
        self.filled.as_ref()[index]
    }

    /// # Safety
    /// Slot `index` has the type `T`, and is at `location`.
    #[inline(always)]
    pub(crate) unsafe fn find_slot_value<T>(
        &self,
        index: usize,
        location: SlotLocation,
    ) -> Option<&T> {
        // SAFETY: the slot is filled, and the caller guarantees its type and location. Nothing writes
        // to it while `self` is borrowed.
        self.is_filled(index).then(|| unsafe {
            let instance = self.storage.as_ptr().as_ref();
            instance.get_value_at(location).cast().as_ref()
        })
    }

    /// The untyped operations, which are compiled once and not for each class.
    #[inline(always)]
    pub(crate) fn as_erased(&mut self) -> PartialRef<'_> {
        PartialRef {
            instance: self.storage.instance(),
            layout: self.layout,
            filled: self.filled.as_mut(),
        }
    }

    /// # Safety
    /// Slot `index` is empty, has the type `T`, and is at `location`.
    #[inline(always)]
    pub(crate) unsafe fn write_slot<T>(&mut self, index: usize, location: SlotLocation, value: T) {
        // SAFETY: the caller guarantees that `location` is that of an empty slot of type `T`, so it
        // is within the slot vector and holds a `T` or, if boxed, a pointer.
        unsafe {
            let cell_pointer = self
                .storage
                .instance()
                .as_ref()
                .get_pointer_at(location.offset(), false);
            if location.boxed {
                cell_pointer.cast().write(Box::into_raw(Box::new(value)));
            } else {
                cell_pointer.cast().write(value);
            }
        }
        self.filled.as_mut()[index] = true;
    }

    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        !self.filled.as_ref().contains(&false)
    }

    /// Fills the empty slots from their defaults and runs the initialiser hooks.
    #[inline]
    pub(crate) fn finish(mut self) -> Result<S, Error> {
        match self.as_erased().finish() {
            Ok(()) => Ok(self.into_storage()),
            Err(error) => Err(drop_before_error(self, error)),
        }
    }

    /// The same values, in a layout without the empty slots that `live` has removed. Those with a
    /// default are omitted only if `ignores_default` accepts them.
    pub(crate) fn omit_removed_slots(
        mut self,
        live: &Layout,
        ignores_default: impl Fn(&LayoutSlot) -> bool,
    ) -> PartialInstance<S> {
        let full_layout = self.layout;
        let mut old = self.as_erased();
        let removed_slots = old.list_empty_slots().into_iter().map(|(_, slot)| slot);
        let removed_slots = removed_slots
            .filter(|slot| slot.def.default.is_none() || ignores_default(slot))
            .filter(|slot| live.find_by_value_id(slot.value_id).is_none());
        let removed_ids = Vec::from_iter(removed_slots.map(|slot| slot.value_id));
        let layout = if removed_ids.is_empty() {
            full_layout
        } else {
            Registry::lock().omit_removed_slots(full_layout, removed_ids)
        };
        let mut partial = PartialInstance::new(layout);
        for (old_index, slot) in full_layout.slots.iter().enumerate() {
            if let Some(new_slot) = layout
                .find_by_value_id(slot.value_id)
                .filter(|_| old.filled[old_index])
            {
                // SAFETY: slots with one value ID have one type, and `move_out` writes the value.
                let Ok(()) = unsafe {
                    partial
                        .as_erased()
                        .fill(layout.get_slot_index(new_slot), |destination| {
                            old.move_out(old_index, destination);
                            Ok::<_, std::convert::Infallible>(())
                        })
                };
            }
        }
        partial
    }

    /// Transfers ownership of the values to the caller.
    #[inline(always)]
    pub(crate) fn into_storage(self) -> S {
        let mut this = ManuallyDrop::new(self);
        // SAFETY: `this` is never dropped, so `filled` is dropped once and `storage` is moved once.
        unsafe {
            (&raw mut this.filled).drop_in_place();
            (&raw const this.storage).read()
        }
    }
}

impl<S: Storage, F: AsMut<[bool]> + AsRef<[bool]>> Drop for PartialInstance<S, F> {
    fn drop(&mut self) {
        resume(self.as_erased().clear());
    }
}

impl Instance {
    /// Returns `false`, with the added slots empty, if a default panics or may not run yet.
    ///
    /// # Safety
    /// The caller has exclusive access. The physical layout is a superset of `base`, whose added slots
    /// are empty.
    #[inline]
    unsafe fn initialize_slots_added_to(&self, base: &Layout) -> bool {
        let added_slots = (self.get_layout().list_slots_added_to(base)).expect("it is a superset");
        let initialize_slots = || {
            for (index, (slot, default)) in added_slots.iter().enumerate() {
                // SAFETY: the slot is empty and unboxed, and its default writes a value of its type unless
                // it panics. Each earlier slot has been initialised.
                unsafe {
                    if default
                        .write(self.get_pointer_at(slot.location.offset(), false))
                        .is_err()
                    {
                        for (slot, _) in &added_slots[..index] {
                            let _ = drop_slot(self, slot, false);
                        }
                        return false;
                    }
                }
            }
            true
        };
        // A default that creates an instance of this class must not evaluate itself again.
        !Migrating::is_migrating_class(base.class)
            && Migrating::run(self, initialize_slots) == Some(true)
    }
}

#[cold]
#[track_caller]
pub(crate) fn panic_on_construction_error(class: &str, error: Error) -> ! {
    panic!("cannot create an instance of `{class}`: {error}")
}

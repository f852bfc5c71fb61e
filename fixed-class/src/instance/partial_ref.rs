//! The untyped operations on an instance under construction: filling slots, defaults and hooks.
//!
//! The `unsafe` relies on the invariant of `partial.rs`.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::lazy_migration::Migrating;
use super::teardown::{destroy, drop_added, drop_slot};
use crate::class::{
    AddedValue, DefaultInputs, DependentDefault, Instance, Layout, LayoutSlot, SlotDefault, ValueId,
};
use crate::support::unwind::{Caught, resume, run_all};
use crate::value::ErasedBox;
use crate::{Error, ErrorKind};

/// A borrowed `PartialInstance`.
pub(crate) struct PartialRef<'a> {
    pub(super) instance: NonNull<Instance>,
    pub(super) layout: &'static Layout,
    pub(super) filled: &'a mut [bool],
}

impl PartialRef<'_> {
    /// The instance, whose slots may still be empty.
    pub(crate) fn get_instance(&self) -> &Instance {
        // SAFETY: `Storage::new` wrote the header, and cells may be uninitialised.
        unsafe { self.instance.as_ref() }
    }

    /// The slots that have no value yet.
    pub(crate) fn list_empty_slots(&self) -> Vec<(usize, &'static LayoutSlot)> {
        self.layout
            .slots
            .iter()
            .enumerate()
            .filter(|&(index, _)| !self.filled[index])
            .collect()
    }

    /// Fills the empty slot `index` by calling `write`.
    ///
    /// # Safety
    /// `write` leaves a value of the slot's type at its argument if and only if it succeeds.
    #[inline]
    pub(crate) unsafe fn fill<E>(
        &mut self,
        index: usize,
        write: impl FnOnce(NonNull<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        assert!(!self.filled[index]);
        // SAFETY: the slot is empty, as asserted, and `self` has exclusive access. The caller
        // guarantees that `write` initialises it if and only if it succeeds.
        unsafe {
            self.get_instance()
                .initialize_slot(&self.layout.slots[index], write)
        }?;
        self.filled[index] = true;
        Ok(())
    }

    /// # Safety
    /// `source` is a value of the slot's type, which the caller gives up, or takes back with
    /// `move_out`.
    pub(crate) unsafe fn move_in(&mut self, index: usize, source: NonNull<u8>) {
        assert!(!self.filled[index]);
        // SAFETY: the slot is empty, as asserted, and `self` has exclusive access. The caller
        // guarantees a value of its type at `source`.
        unsafe {
            self.get_instance()
                .move_in(&self.layout.slots[index], source)
        };
        self.filled[index] = true;
    }

    /// Moves a slot's value out again.
    ///
    /// # Safety
    /// `destination` is writable memory for the slot's type.
    pub(crate) unsafe fn move_out(&mut self, index: usize, destination: NonNull<u8>) {
        let slot = &self.layout.slots[index];
        assert!(std::mem::take(&mut self.filled[index]));
        // SAFETY: the slot was filled, and is now marked empty. The caller guarantees that
        // `destination` is memory for its type.
        unsafe {
            slot.ty
                .copy(self.get_instance().get_value_at(slot.location), destination);
            let _ = drop_slot(self.get_instance(), slot, true);
        }
    }

    /// Gives a slot a value, in place of any that it had.
    pub(crate) fn set(&mut self, index: usize, value: ErasedBox) {
        assert!(self.layout.slots[index].ty.is_same_type(value.ty()));
        resume(self.drop_value(index));
        // SAFETY: the types are asserted to be the same, and `forget_value` gives up the value.
        unsafe { self.move_in(index, value.as_ptr()) };
        value.forget_value();
    }

    /// [`set`](Self::set) with no box.
    ///
    /// # Safety
    /// The slot holds a `T`.
    #[inline]
    pub(crate) unsafe fn set_typed<T>(&mut self, index: usize, value: T) {
        if self.filled[index] {
            resume(self.drop_value(index));
        }
        // SAFETY: the caller guarantees that the slot has the type `T`, and the closure writes one.
        let Ok(()) = unsafe {
            self.fill(index, |destination| {
                destination.cast().write(value);
                Ok::<_, std::convert::Infallible>(())
            })
        };
    }

    /// Adds a value for a slot of a later layout, which this layout has no cells for.
    ///
    /// # Safety
    /// `slot` is of a layout of the same class, and `value` has its type.
    pub(crate) unsafe fn add_value(&mut self, slot: &'static LayoutSlot, value: ErasedBox) {
        drop(self.get_instance().header.state.publish(
            slot.value_id,
            AddedValue {
                def: &slot.def,
                value,
            },
        ));
    }

    /// Moves every value out, with its value ID.
    pub(crate) fn take_values(&mut self) -> Vec<(ValueId, ErasedBox)> {
        let mut values = Vec::with_capacity(self.filled.len());
        for (index, slot) in self.layout.slots.iter().enumerate() {
            // SAFETY: `move_out` moves a value of the slot's type into the box.
            let Ok(value) = unsafe {
                ErasedBox::write(slot.ty, |destination| {
                    self.move_out(index, destination);
                    Ok::<_, std::convert::Infallible>(())
                })
            };
            values.push((slot.value_id, value));
        }
        // SAFETY: `self` borrows the partial instance exclusively, and its header is initialised.
        let state = &mut unsafe { self.instance.as_mut() }.header.state;
        let added = std::iter::from_fn(|| state.pop_added());
        values.extend(added.map(|(value_id, added)| (value_id, added.value)));
        values
    }

    fn drop_value(&mut self, index: usize) -> Caught {
        if !std::mem::take(&mut self.filled[index]) {
            return Ok(());
        }
        // SAFETY: the slot was filled, and is now marked empty.
        unsafe { drop_slot(self.get_instance(), &self.layout.slots[index], false) }
    }

    pub(super) fn clear(&mut self) -> Caught {
        let outcome = run_all((0..self.filled.len()).map(|index| self.drop_value(index)));
        // SAFETY: `self` borrows the partial instance exclusively, and its header is initialised.
        outcome.and(unsafe { drop_added(self.instance) })
    }

    /// Fills slot `index` from its default in the live layout. A slot whose value will be migrated or
    /// dropped, or whose live default reads a slot that this layout lacks, uses its default in this
    /// layout.
    ///
    /// # Safety
    /// Given the index of an empty slot, `find_pending` returns only a pointer to a value of that
    /// slot's type, which is not moved or borrowed mutably during this call.
    pub(crate) unsafe fn fill_default(
        &mut self,
        index: usize,
        find_pending: &dyn Fn(usize) -> Option<NonNull<u8>>,
    ) -> Result<(), Error> {
        let slot = &self.layout.slots[index];
        let live = self
            .layout
            .is_replaced()
            .then(|| self.layout.get_live().find_by_value_id(slot.value_id))
            .flatten();
        let mut input_error = None;
        for candidate in live.into_iter().chain([slot]) {
            match &candidate.def.default {
                None => {}
                Some(SlotDefault::Independent(default)) => {
                    // SAFETY: slots with one value ID have one type, which is that of their defaults.
                    resume(unsafe { self.fill(index, |destination| default.write(destination)) });
                    return Ok(());
                }
                Some(SlotDefault::Dependent(default)) => {
                    // SAFETY: the caller guarantees the results of `find_pending`.
                    match unsafe { self.fill_dependent_default(index, default, find_pending) } {
                        Ok(()) => return Ok(()),
                        Err(error) => input_error = Some(error),
                    }
                }
            }
        }
        Err(input_error.unwrap_or_else(|| create_no_default_error(self.layout, slot)))
    }

    /// # Safety
    /// `find_pending` is as for `fill_default`.
    unsafe fn fill_dependent_default(
        &mut self,
        index: usize,
        default: &DependentDefault,
        find_pending: &dyn Fn(usize) -> Option<NonNull<u8>>,
    ) -> Result<(), Error> {
        let find_value = |slot: &'static LayoutSlot| {
            let input_index = self.layout.get_slot_index(slot);
            Ok(match self.filled[input_index] {
                // SAFETY: `DefaultInputs` passes a slot of `self.layout`, and this one is filled.
                true => Some(unsafe { self.get_instance().get_value_at(slot.location) }),
                false => find_pending(input_index),
            })
        };
        // SAFETY: a filled slot holds a value of its type, which `self` does not touch until
        // `create_value` returns. The caller guarantees the results of `find_pending`.
        let value =
            default.create_value(&unsafe { DefaultInputs::new(self.layout, &find_value) })?;
        self.set(index, value);
        Ok(())
    }

    /// Runs the initialiser hooks, ancestors first. The partial instance keeps its values on failure.
    pub(crate) fn run_init_hooks(&mut self) -> Caught<Result<(), Error>> {
        assert!(!self.filled.contains(&false));
        let hooks = self
            .layout
            .get_live()
            .definitions
            .iter()
            .rev()
            .filter_map(|class| class.init.as_ref());
        for hook in hooks {
            if let Err(error) = hook(self.instance)? {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }

    #[inline]
    pub(crate) fn fill_defaults(&mut self) -> Result<(), Error> {
        let (layout, is_live) = (self.layout, !self.layout.is_replaced());
        for (index, slot) in layout.slots.iter().enumerate() {
            match &slot.def.default {
                _ if self.filled[index] => {}
                Some(SlotDefault::Independent(default)) if is_live && !slot.location.boxed => {
                    // SAFETY: the slot is empty and unboxed, and its default has its type.
                    resume(unsafe {
                        default.write(self.get_instance().get_value_at(slot.location))
                    });
                    self.filled[index] = true;
                }
                // SAFETY: the closure returns no pointer.
                _ => unsafe { self.fill_default(index, &|_| None) }?,
            }
        }
        Ok(())
    }

    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.fill_defaults()?;
        // Otherwise a hook that writes would migrate the instance with `DefaultPolicy::Existing`.
        if !self.layout.has_no_init_hook
            && self.layout.is_replaced()
            && !Migrating::is_migrating_class(self.layout.class)
        {
            self.get_instance().initialize_new_defaults();
        }
        if self.layout.has_no_init_hook && !self.layout.is_replaced() {
            return Ok(());
        }
        let outcome = self.run_init_hooks();
        if !matches!(outcome, Ok(Ok(()))) {
            // The instance was complete, so its `Drop`s run, as a struct's would.
            self.filled.fill(false);
            // SAFETY: the instance is complete, and clearing `filled` gave up ownership of its
            // values.
            unsafe { destroy(self.instance) };
        }
        resume(outcome)
    }
}

impl Instance {
    /// # Safety
    /// `slot` is an empty slot of the physical layout, and the caller has exclusive access.
    /// `write` leaves a value of the slot's type at its argument if and only if it succeeds.
    #[inline]
    pub(crate) unsafe fn initialize_slot<E>(
        &self,
        slot: &LayoutSlot,
        write: impl FnOnce(NonNull<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        // SAFETY: the caller guarantees exclusive access to an empty slot of the physical layout, and
        // that `write` initialises its argument on success. A boxed slot's cell holds a pointer.
        unsafe {
            let cell_pointer = self.get_pointer_at(slot.location.offset(), false);
            if !slot.location.boxed {
                return write(cell_pointer);
            }
            let value = ManuallyDrop::new(ErasedBox::write(slot.ty, write)?);
            cell_pointer.cast().write(value.as_ptr());
        }
        Ok(())
    }

    /// The memory for the slot's value. A boxed slot is given an uninitialised box.
    ///
    /// # Safety
    /// `slot` is an empty slot of the physical layout, and the caller has exclusive access.
    #[inline]
    pub(crate) unsafe fn allocate_slot(&self, slot: &LayoutSlot) -> NonNull<u8> {
        // SAFETY: the caller guarantees exclusive access to an empty slot of the physical layout, so
        // its cell is within the slot vector. A boxed slot's cell holds a pointer.
        unsafe {
            let cell_pointer = self.get_pointer_at(slot.location.offset(), false);
            if !slot.location.boxed {
                return cell_pointer;
            }
            let memory = slot.ty.allocate();
            cell_pointer.cast().write(memory);
            memory
        }
    }

    /// # Safety
    /// `slot` is an empty slot of the physical layout, and the caller has exclusive access. `from` is
    /// a value of the slot's type, whose bytes are copied.
    pub(crate) unsafe fn move_in(&self, slot: &LayoutSlot, from: NonNull<u8>) {
        // SAFETY: the caller guarantees an empty slot, and a value of its type at `from`.
        unsafe { slot.ty.copy(from, self.allocate_slot(slot)) }
    }
}

#[cold]
fn create_no_default_error(layout: &Layout, slot: &LayoutSlot) -> Error {
    let message = format!(
        "slot `{}` of class `{}` has no default, and was given no value",
        slot.name(),
        layout.class
    );
    Error::new(ErrorKind::MissingValue, message)
}

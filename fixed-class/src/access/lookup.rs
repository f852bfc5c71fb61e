//! Typed lookups by name and by fixed index.
//!
//! Invariants, in addition to that in `mod.rs`:
//! - The `slot` of a `FoundSlot` belongs to its `live` layout.
//! - The slot of a `TypedSlot<T>` has the type `T`.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use crate::class::{Instance, Layout, LayoutSlot, create_missing_slot_error};
use crate::placement::CELL_SIZE;
use crate::support::unwind::drop_on_error;
use crate::value::ErasedBox;
use crate::{Error, ErrorKind};

/// A public slot, and the live layout that it belongs to.
#[derive(Clone, Copy)]
pub(super) struct FoundSlot {
    pub(super) live: &'static Layout,
    pub(super) slot: &'static LayoutSlot,
}

impl FoundSlot {
    #[inline(always)]
    pub(super) fn find_by_name(instance: &Instance, name: &str) -> Result<Self, Error> {
        let live = instance.get_live_layout();
        match live.find_by_name(name) {
            Some(slot) => Ok(Self { live, slot }),
            None => Err(create_missing_slot_error(live, name)),
        }
    }

    #[inline(always)]
    fn find_by_index(instance: &Instance, index: usize) -> Result<Self, Error> {
        let live = instance.get_live_layout();
        match live.find_fixed(index) {
            Some(slot) if slot.def.is_public() => Ok(Self { live, slot }),
            _ => Err(create_missing_index_error(live, index)),
        }
    }

    #[inline(always)]
    pub(super) fn check_type<T: Any>(self) -> Result<TypedSlot<T>, Error> {
        self.slot.check_type::<T>(self.live.class)?;
        Ok(TypedSlot(self, std::marker::PhantomData))
    }
}

/// A slot whose type was checked to be `T`.
pub(super) struct TypedSlot<T>(pub(super) FoundSlot, std::marker::PhantomData<T>);

impl<T: Any> TypedSlot<T> {
    /// # Safety
    /// The slot was looked up in `instance`.
    #[inline(always)]
    pub(super) unsafe fn get(self, instance: &Instance) -> Result<&T, Error> {
        // SAFETY: the caller guarantees that `instance` has the slot, whose type is `T`. The result
        // borrows `instance`.
        Ok(unsafe { self.0.read_pointer(instance)?.cast().as_ref() })
    }

    /// # Safety
    /// The slot was looked up in `instance`.
    #[inline(always)]
    pub(super) unsafe fn get_mut(self, instance: &mut Instance) -> Result<&mut T, Error> {
        // SAFETY: the caller guarantees that `instance` has the slot, whose type is `T`. The result
        // borrows `instance` exclusively.
        Ok(unsafe { self.0.get_mut_pointer(instance)?.cast().as_mut() })
    }

    /// # Safety
    /// The slot was looked up in `instance`.
    #[inline(always)]
    pub(super) unsafe fn set(self, instance: &mut Instance, value: T) -> Result<(), Error> {
        if self.0.is_unguarded() {
            // SAFETY: the caller guarantees that the slot was looked up in `instance`.
            let (slot, value) = drop_on_error(unsafe { self.get_mut(instance) }, value)?;
            *slot = value;
            return Ok(());
        }
        // SAFETY: the caller guarantees that `instance` has the slot, whose type is `T`.
        unsafe { self.0.set_guarded(instance, ErasedBox::new(value)) }
    }

    /// # Safety
    /// The slot was looked up in `instance`.
    #[inline(always)]
    pub(super) unsafe fn replace(self, instance: &mut Instance, value: T) -> Result<T, Error> {
        if self.0.is_unguarded() {
            // SAFETY: the caller guarantees that the slot was looked up in `instance`.
            let (slot, value) = drop_on_error(unsafe { self.get_mut(instance) }, value)?;
            return Ok(std::mem::replace(slot, value));
        }
        // SAFETY: the caller guarantees that `instance` has the slot, whose type is `T`.
        let old = unsafe { self.0.replace_guarded(instance, ErasedBox::new(value)) }?;
        // SAFETY: `replace_guarded` returns a value of the slot's type, `T`.
        Ok(unsafe { old.into_unchecked() })
    }
}

/// A value that fits a cell is never boxed.
#[inline(always)]
pub(super) const fn may_be_boxed<T>() -> bool {
    size_of::<T>() > CELL_SIZE || align_of::<T>() > CELL_SIZE
}

#[cold]
fn create_missing_index_error(layout: &'static Layout, index: usize) -> Error {
    if let Some(private_slot) = layout.find_fixed(index) {
        return private_slot.create_private_error(layout.class);
    }
    Error::lazy(ErrorKind::MissingSlot, move |f| {
        write!(
            f,
            "class `{}` has no slot fixed at index {index}",
            layout.class
        )?;
        let fixed_slots = layout
            .list_public_slots()
            .filter(|slot| slot.location.is_fixed());
        match fixed_slots.min_by_key(|slot| slot.location.index().abs_diff(index)) {
            Some(slot) => write!(
                f,
                "; the nearest is `{}`, at {}",
                slot.name(),
                slot.location.index()
            ),
            None => Ok(()),
        }
    })
}

/// Lookups can access the slots that are `pub` or `#[slot(reflect)]`, and go through a slot's reader
/// and writer if it has them.
impl Instance {
    /// The value of the slot `name`, which must have the type `T`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub watts: u32 }
    /// let lamp = Lamp::new(60);
    /// assert_eq!(lamp.slot::<u32>("watts")?, &60);
    /// assert_eq!(
    ///     lamp.slot::<u32>("wats").unwrap_err().to_string(),
    ///     "class `Lamp` has no slot `wats`; the nearest name is `watts`"
    /// );
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn slot<T: Any>(&self, name: &str) -> Result<&T, Error> {
        match self.find_slot_fast::<T>(name, |found| found.slot.is_directly_readable) {
            // SAFETY: `find_slot_fast` returns a pointer to a `T` in `self`, which the result
            // borrows.
            Some(value) => Ok(unsafe { value.as_ref() }),
            None => {
                self.run_cold_path(move |this| {
                    let slot = FoundSlot::find_by_name(this, name)?.check_type()?;
                    // SAFETY: `slot` was looked up in `this`.
                    unsafe { slot.get(this) }
                })
            }
        }
    }

    /// The fast path of a lookup by name: the instance has the live layout, and the slot is found at
    /// the first probe, has the type `T` and satisfies `is_direct`.
    #[inline(always)]
    fn find_slot_fast<T: Any>(
        &self,
        name: &str,
        is_direct: impl Fn(FoundSlot) -> bool,
    ) -> Option<NonNull<T>> {
        let live = Some(self.get_layout()).filter(|layout| !layout.is_replaced())?;
        let slot = live.find_at_first_probe(name)?;
        let boxed = may_be_boxed::<T>() && slot.location.boxed;
        // SAFETY: `live` is the physical layout of `self`, so the location of `slot` is within
        // `self`.
        (slot.ty.is::<T>() && is_direct(FoundSlot { live, slot }))
            .then(|| unsafe { self.get_pointer_at(slot.location.offset(), boxed) }.cast())
    }

    #[inline(always)]
    fn find_slot_fast_mut<T: Any>(&mut self, name: &str) -> Option<&mut T> {
        let is_unguarded =
            |found: FoundSlot| found.slot.is_directly_writable && found.live.is_known_unobserved();
        // SAFETY: `find_slot_fast` returns a pointer to a `T` in `self`, which the result borrows
        // exclusively.
        Some(unsafe { self.find_slot_fast(name, is_unguarded)?.as_mut() })
    }

    /// Borrows the slot `name` mutably. Returns an error if methods intercept its writes.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub watts: u32 }
    /// let mut lamp = Lamp::new(60);
    /// *lamp.slot_mut::<u32>("watts")? += 15;
    /// assert_eq!(lamp.watts(), &75);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn slot_mut<T: Any>(&mut self, name: &str) -> Result<&mut T, Error> {
        match self.find_slot_fast_mut(name).map(NonNull::from) {
            // SAFETY: `value` comes from a `&mut T` that borrows `self`, and this arm does not use
            // `self` otherwise. The pointer only avoids a borrow checker limitation.
            Some(mut value) => Ok(unsafe { value.as_mut() }),
            None => self.run_cold_path_mut(move |this| {
                let slot = FoundSlot::find_by_name(this, name)?.check_type()?;
                // SAFETY: `slot` was looked up in `this`.
                unsafe { slot.get_mut(this) }
            }),
        }
    }

    /// Writes `value` to the slot `name`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub watts: u32 }
    /// let mut lamp = Lamp::new(60);
    /// lamp.set_slot("watts", 9_u32)?;
    /// assert_eq!(lamp.watts(), &9);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn set_slot<T: Any>(&mut self, name: &str, value: T) -> Result<(), Error> {
        let Some(slot) = self.find_slot_fast_mut(name) else {
            return self.run_cold_path_mut(move |this| {
                let found = FoundSlot::find_by_name(this, name).and_then(FoundSlot::check_type);
                let (found, value) = drop_on_error(found, value)?;
                // SAFETY: `found` was looked up in `this`.
                unsafe { found.set(this, value) }
            });
        };
        *slot = value;
        Ok(())
    }

    /// Writes `value` to the slot `name`, and returns the old value.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub watts: u32 }
    /// assert_eq!(Lamp::new(60).replace_slot("watts", 9_u32)?, 60);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn replace_slot<T: Any>(&mut self, name: &str, value: T) -> Result<T, Error> {
        let found = FoundSlot::find_by_name(self, name).and_then(FoundSlot::check_type);
        let (found, value) = drop_on_error(found, value)?;
        // SAFETY: `found` was looked up in `self`.
        unsafe { found.replace(self, value) }
    }

    /// The value of the slot that is fixed at `index`, or whose range starts at `index`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { #[fixed_index(1)] pub watts: u32 }
    /// let mut lamp = Lamp::new(60);
    /// lamp.set_slot_at(1, 8_u32)?;
    /// *lamp.slot_at_mut::<u32>(1)? += 1;
    /// assert_eq!(lamp.slot_at::<u32>(Lamp::WATTS_INDEX)?, &9);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn slot_at<T: Any>(&self, index: usize) -> Result<&T, Error> {
        let slot = FoundSlot::find_by_index(self, index)?.check_type()?;
        // SAFETY: `slot` was looked up in `self`.
        unsafe { slot.get(self) }
    }

    /// [`slot_mut`](Self::slot_mut) by index; see [`slot_at`](Self::slot_at).
    #[inline]
    pub fn slot_at_mut<T: Any>(&mut self, index: usize) -> Result<&mut T, Error> {
        let slot = FoundSlot::find_by_index(self, index)?.check_type()?;
        // SAFETY: `slot` was looked up in `self`.
        unsafe { slot.get_mut(self) }
    }

    /// [`set_slot`](Self::set_slot) by index; see [`slot_at`](Self::slot_at).
    #[inline]
    pub fn set_slot_at<T: Any>(&mut self, index: usize, value: T) -> Result<(), Error> {
        let found = FoundSlot::find_by_index(self, index).and_then(FoundSlot::check_type);
        let (found, value) = drop_on_error(found, value)?;
        // SAFETY: `found` was looked up in `self`.
        unsafe { found.set(self, value) }
    }

    /// [`slot_at`](Self::slot_at) with no check and no reader: one load, for a `T` that fits a cell.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { #[fixed_index(1)] pub watts: u32 }
    /// let mut lamp = Lamp::new(60);
    /// // SAFETY: index 1 of a `Lamp` is a public `u32`.
    /// unsafe {
    ///     *lamp.slot_at_unchecked_mut::<u32>(1) += 1;
    ///     assert_eq!(lamp.slot_at_unchecked::<u32>(1), &61);
    /// }
    /// ```
    ///
    /// # Safety
    /// A slot of type `T` is fixed at `index`, and the caller upholds the invariants of the slot's
    /// class.
    #[inline]
    pub unsafe fn slot_at_unchecked<T: Any>(&self, index: usize) -> &T {
        // SAFETY: the caller guarantees that a slot of type `T` is fixed at `index`. The result
        // borrows `self`.
        unsafe { self.get_fixed_pointer(index).as_ref() }
    }

    /// The mutable form of [`slot_at_unchecked`](Self::slot_at_unchecked).
    ///
    /// # Safety
    /// A slot of type `T` is fixed at `index`, and the caller upholds the invariants of the slot's
    /// class.
    #[inline]
    pub unsafe fn slot_at_unchecked_mut<T: Any>(&mut self, index: usize) -> &mut T {
        // SAFETY: the caller guarantees that a slot of type `T` is fixed at `index`. The result
        // borrows `self` exclusively.
        unsafe { self.get_fixed_pointer(index).as_mut() }
    }

    /// # Safety
    /// A slot of type `T` is fixed at `index`.
    #[inline(always)]
    unsafe fn get_fixed_pointer<T>(&self, index: usize) -> NonNull<T> {
        let boxed = may_be_boxed::<T>()
            && self
                .get_layout()
                .find_fixed(index)
                .is_some_and(|slot| slot.location.boxed);
        // SAFETY: the caller guarantees that a slot is fixed at `index`, so every layout of the class
        // has it at that offset.
        unsafe { self.get_pointer_at(index * CELL_SIZE, boxed).cast() }
    }
}

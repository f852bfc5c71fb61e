//! A slot's value for a caller that does not know its type.
//!
//! Invariant: `SlotValue::value` points at a value of the slot's type, which is borrowed for `'a`.
#![allow(unsafe_code)]

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::Error;
use crate::class::{Instance, LayoutSlot, Slot, create_wrong_type_error};
use crate::support::unwind::{drop_on_error, resume};
use crate::value::{ErasedBox, short_name};

/// A slot's value, of whatever type. It prints as the value does, or else as its type's name.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// #[derive(Clone)]
/// pub struct Lamp { pub watts: u32 }
///
/// let lamp = Lamp::new(60);
/// let value = lamp.slot_value("watts")?;
/// assert_eq!(format!("{} = {value:?}", value.slot().name()), "watts = 60");
/// assert_eq!(value.as_any()?.downcast_ref::<u32>(), Some(&60));
/// assert_eq!(value.downcast_ref::<u32>(), Some(&60));
/// assert!(value.try_clone().is_some_and(|copy| copy.is::<u32>()));
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct SlotValue<'a> {
    slot: &'static LayoutSlot,
    value: NonNull<u8>,
    borrow: PhantomData<&'a Instance>,
}

impl<'a> SlotValue<'a> {
    /// # Safety
    /// `value` has the slot's type, and may be borrowed for `'a`.
    pub(crate) unsafe fn new(slot: &'static LayoutSlot, value: NonNull<u8>) -> Self {
        Self {
            slot,
            value,
            borrow: PhantomData,
        }
    }

    pub(crate) fn from_box(slot: &'static LayoutSlot, value: &'a ErasedBox) -> Self {
        assert!(slot.ty.is_same_type(value.ty()));
        // SAFETY: the box has the slot's type, as asserted, and is borrowed for `'a`.
        unsafe { Self::new(slot, value.as_ptr()) }
    }

    /// The slot that it is a value of.
    pub fn slot(self) -> Slot {
        Slot(self.slot)
    }

    /// The value, if it is a `T`.
    pub fn downcast_ref<T: Any>(self) -> Option<&'a T> {
        // SAFETY: `value` has the slot's type, which is checked to be `T`, and is borrowed for `'a`.
        self.slot
            .ty
            .is::<T>()
            .then(|| unsafe { self.value.cast().as_ref() })
    }

    /// The value as `dyn Any`. This fails only for a plugin's own type, whose `TypeId` is not
    /// reliable.
    pub fn as_any(self) -> Result<&'a dyn Any, Error> {
        // SAFETY: `new` requires that `value` has the slot's type and is borrowed for `'a`.
        Ok(unsafe { self.slot.as_any(self.value)?.as_ref() })
    }

    /// A clone, if the slot is known to have one: its class derives `Clone`, or its type is a
    /// primitive or `String`.
    pub fn try_clone(self) -> Option<Box<dyn Any>> {
        let ty = self.slot.ty;
        self.as_any().ok()?;
        let clone = self
            .slot
            .def
            .ops
            .clone
            .or_else(|| crate::value::Ops::from_common_type(ty.id()).clone)?;
        // SAFETY: `clone` is for the slot's type, which `value` has, and fills the box unless it
        // panics.
        Some(
            resume(unsafe {
                ErasedBox::write(ty, |destination| {
                    clone.catch(|clone| clone(self.value, destination))
                })
            })
            .into_any(),
        )
    }
}

impl Debug for SlotValue<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.slot.def.ops.debug {
            // SAFETY: `debug` is for the slot's type, which `new` requires `value` to have.
            Some(debug) => debug.call(|debug| unsafe { debug(self.value, f) }),
            None => write!(f, "<{}>", short_name(self.slot.ty.name())),
        }
    }
}

impl LayoutSlot {
    pub(crate) fn as_any(&self, value: NonNull<u8>) -> Result<NonNull<dyn Any>, Error> {
        if self.ty.key().is_compatible_with_current_image() {
            return Ok(self.ty.as_any(value));
        }
        let message = format!(
            "slot `{}` of class `{}` holds a `{}` from other code, which cannot be verified to be the same type as in this code",
            self.name(),
            self.owner,
            self.ty.name()
        );
        Err(Error::new(crate::ErrorKind::UnprovenType, message))
    }
}

impl LayoutSlot {
    /// Checks that `value` has this slot's type.
    pub(crate) fn check_boxed_value(
        &'static self,
        class: crate::Class,
        value: Box<dyn Any>,
    ) -> Result<ErasedBox, Error> {
        let (_, value) = drop_on_error(self.as_any(NonNull::dangling()), value)?;
        // The rejected value is dropped before the error exists.
        let accepted = ErasedBox::from_any(value, self.ty).ok();
        accepted.ok_or_else(|| create_wrong_type_error(class, self, "the supplied type"))
    }
}

//! An owned value whose type is known only at run time.
//!
//! Invariant: `value` points at a valid value of the type `ty`, in memory that was allocated as
//! `Box` allocates it.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use super::ValueType;
use crate::support::unwind::Caught;

/// An owned value of an erased type. Unlike `Box<dyn Any>`, it can be moved out bytewise.
pub(crate) struct ErasedBox {
    value: NonNull<u8>,
    ty: ValueType,
}

impl ErasedBox {
    pub(crate) fn new<T: Any>(value: T) -> Self {
        Self {
            value: NonNull::from(Box::leak(Box::new(value))).cast(),
            ty: ValueType::of::<T>(),
        }
    }

    /// Returns `value` as the error if its type is not `ty`.
    pub(crate) fn from_any(value: Box<dyn Any>, ty: ValueType) -> Result<Self, Box<dyn Any>> {
        if !ty.is_type_of(&*value) {
            return Err(value);
        }
        let value = NonNull::from(Box::leak(value)).cast();
        Ok(Self { value, ty })
    }

    /// # Safety
    /// `write` leaves a valid value of type `ty` at its argument if and only if it succeeds.
    pub(crate) unsafe fn write<E>(
        ty: ValueType,
        write: impl FnOnce(NonNull<u8>) -> Result<(), E>,
    ) -> Result<Self, E> {
        let value = ty.allocate();
        match write(value) {
            Ok(()) => Ok(Self { value, ty }),
            Err(error) => {
                // SAFETY: `ty.allocate` returned `value`, and the failed `write` left nothing in it.
                unsafe { ty.free(value) };
                Err(error)
            }
        }
    }

    /// # Safety
    /// `from` is a value of type `ty`, which the caller gives up.
    pub(crate) unsafe fn read(ty: ValueType, from: NonNull<u8>) -> Self {
        let value = ty.allocate();
        // SAFETY: the caller guarantees a value of type `ty` at `from`, and `value` is a new
        // allocation for that type.
        unsafe { ty.copy(from, value) };
        Self { value, ty }
    }

    /// # Safety
    /// It holds a `T`.
    pub(crate) unsafe fn into_unchecked<T>(self) -> T {
        // SAFETY: the caller guarantees that the value is a `T`, and `forget_value` does not drop it.
        let value = unsafe { self.value.cast().read() };
        self.forget_value();
        value
    }

    pub(crate) fn ty(&self) -> &ValueType {
        &self.ty
    }

    pub(crate) fn as_ptr(&self) -> NonNull<u8> {
        self.value
    }

    pub(crate) fn into_any(self) -> Box<dyn Any> {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: `value` is a valid value in memory allocated as by `Box`, and `this` is never
        // dropped, so ownership is transferred.
        unsafe { Box::from_raw(this.ty.as_any(this.value).as_ptr()) }
    }

    /// Frees the memory, after the value's bytes were moved elsewhere.
    pub(crate) fn forget_value(self) {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: `this` owns the allocation, which is for `ty`, and is never dropped.
        unsafe { this.ty.free(this.value) }
    }

    pub(crate) fn destroy(self) -> Caught {
        // SAFETY: `self` owns a valid value of type `ty`, and `forget_value` does not drop it again.
        let dropped = unsafe { self.ty.drop(self.value) };
        self.forget_value();
        dropped
    }
}

impl Drop for ErasedBox {
    fn drop(&mut self) {
        let Self { value, ty } = *self;
        crate::support::unwind::resume(Self { value, ty }.destroy());
    }
}

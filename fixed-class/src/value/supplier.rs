//! A slot's default.
//!
//! Invariant: the closure `Supplier::write` writes a value of type `Supplier::ty`, unless it panics.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;

use super::ValueType;
use crate::support::unwind::{Caught, catch};

/// Creates values of one type, on any thread.
#[derive(Clone)]
pub(crate) struct Supplier {
    ty: ValueType,
    write: Arc<dyn Fn(NonNull<u8>) -> Caught + Send + Sync>,
}

impl Supplier {
    pub(crate) fn new<T: Any>(create_value: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self {
            ty: ValueType::of::<T>(),
            write: Arc::new(move |destination| {
                // SAFETY: only `Self::write` calls this, and it requires writable memory for a `T`.
                catch(|| unsafe { destination.cast().write(create_value()) })
            }),
        }
    }

    /// The type's `Default`, if its class derives that.
    ///
    /// # Safety
    /// `ops` is for the type `ty`.
    pub(crate) unsafe fn from_derived_default(ty: &ValueType, ops: &super::Ops) -> Option<Self> {
        let default = ops.default?;
        // SAFETY: only `Self::write` calls this, and it requires writable memory for `ty`, which the
        // caller guarantees is the type of `ops`.
        let write = Arc::new(move |destination| unsafe { default(destination) });
        Some(Self { ty: *ty, write })
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.write, &other.write)
    }

    pub(crate) fn ty(&self) -> &ValueType {
        &self.ty
    }

    pub(crate) fn create_value(&self) -> super::ErasedBox {
        // SAFETY: the box is memory for `self.ty`, and `write` fills it unless it panics.
        crate::support::unwind::resume(unsafe {
            super::ErasedBox::write(self.ty, |destination| self.write(destination))
        })
    }

    /// Writes a new value to `destination`, or nothing after a panic.
    ///
    /// # Safety
    /// `destination` is writable memory for this supplier's type.
    #[inline]
    pub(crate) unsafe fn write(&self, destination: NonNull<u8>) -> Caught {
        (self.write)(destination)
    }
}

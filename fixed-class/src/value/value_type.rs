//! How to store, move and drop the values of one type.
//!
//! Invariant: every function in a [`ValueType`] was instantiated for the type that it names.
#![allow(unsafe_code)]

use std::alloc;
use std::any::{Any, TypeId};
use std::ptr::NonNull;

use super::TypeKey;
use crate::support::unwind::{Caught, catch_in};

/// `drop_in_place` for a type that the caller knows. A panic unwinds out of it.
pub(crate) type DropGlue = unsafe fn(NonNull<u8>);

/// The layout and functions needed to store, move and drop a value of one type.
#[derive(Clone, Copy)]
pub struct ValueType {
    key: TypeKey,
    drop: Option<DropGlue>,
    as_any: fn(NonNull<u8>) -> NonNull<dyn Any>,
}

impl ValueType {
    pub(crate) fn of<T: Any>() -> Self {
        fn as_any<T: Any>(value: NonNull<u8>) -> NonNull<dyn Any> {
            value.cast::<T>()
        }
        Self {
            key: TypeKey::of::<T>(),
            drop: const {
                if std::mem::needs_drop::<T>() {
                    let glue: unsafe fn(*mut T) = std::ptr::drop_in_place;
                    // SAFETY: `NonNull<u8>` and a pointer to a sized `T` are ABI-compatible.
                    Some(unsafe { std::mem::transmute::<unsafe fn(*mut T), DropGlue>(glue) })
                } else {
                    None
                }
            },
            as_any: as_any::<T>,
        }
    }

    #[inline]
    pub(crate) fn is<T: Any>(&self) -> bool {
        self.key.is::<T>()
    }

    pub(crate) fn is_same_type(&self, other: &Self) -> bool {
        self.key.is_same_type(&other.key)
    }

    pub(crate) fn is_type_of(&self, value: &dyn Any) -> bool {
        self.key.id == value.type_id() && self.key.is_compatible_with_current_image()
    }

    #[inline]
    pub(crate) fn key(&self) -> &TypeKey {
        &self.key
    }

    pub(crate) fn id(&self) -> TypeId {
        self.key.id
    }

    pub(crate) fn name(&self) -> &'static str {
        self.key.name
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.key.memory_layout.size()
    }

    pub(crate) fn align(&self) -> usize {
        self.key.memory_layout.align()
    }

    pub(crate) fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    /// Only code in the type's own image may call it directly, or a panic would abort.
    #[inline]
    pub(crate) fn get_drop_glue(&self) -> Option<DropGlue> {
        self.drop
    }

    pub(crate) fn as_any(&self, value: NonNull<u8>) -> NonNull<dyn Any> {
        (self.as_any)(value)
    }

    /// Memory for one value, as `Box` would allocate it.
    pub(crate) fn allocate(&self) -> NonNull<u8> {
        if self.size() == 0 {
            return NonNull::dangling().with_addr(self.align().try_into().expect("not zero"));
        }
        // SAFETY: the size is not zero.
        let memory = unsafe { alloc::alloc(self.key.memory_layout) };
        NonNull::new(memory).unwrap_or_else(|| alloc::handle_alloc_error(self.key.memory_layout))
    }

    /// Frees the memory and not the value in it.
    ///
    /// # Safety
    /// `memory` came from [`Self::allocate`] or from a `Box` of this type, and is not used again.
    pub(crate) unsafe fn free(&self, memory: NonNull<u8>) {
        if self.size() != 0 {
            // SAFETY: the caller guarantees that `memory` came from `allocate` or a `Box` of this
            // type, both of which use this layout.
            unsafe { alloc::dealloc(memory.as_ptr(), self.key.memory_layout) }
        }
    }

    /// # Safety
    /// `value` is a valid value of this type, which the caller gives up.
    #[inline]
    pub(crate) unsafe fn drop(&self, value: NonNull<u8>) -> Caught {
        match self.drop {
            // SAFETY: the glue is for this type, and the caller gives up a valid value of it.
            Some(drop) => catch_in(self.key.image, || unsafe { drop(value) }),
            None => Ok(()),
        }
    }

    /// Copies a value's bytes. The caller decides which of the two copies owns it.
    ///
    /// # Safety
    /// Both point at distinct memory for this type, and `to` may be written.
    #[inline]
    pub(crate) unsafe fn copy(&self, from: NonNull<u8>, to: NonNull<u8>) {
        // SAFETY: the caller guarantees distinct memory for this type at both pointers, so each is
        // valid for `self.size()` bytes.
        unsafe { from.copy_to_nonoverlapping(to, self.size()) }
    }
}

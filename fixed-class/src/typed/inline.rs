//! `Inline`, the owner that needs no allocation.
//!
//! Invariant: `storage` holds a fully initialised instance of exactly `C`, which the `Inline` owns.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use super::owner::sealed::Sealed;
use super::{InlineClass, Obj, Owner, erase};
use crate::instance::{Allocation, DefaultPolicy, InPlace, Storage, destroy};

/// An instance of exactly `C`, held by value: on the stack, in a `Vec`, or in another struct.
///
/// Redefinitions apply to it as to any other instance, but it keeps the size that it was compiled
/// with, so slots that are added later stay on the heap.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Point { pub x: f32, pub y: f32 }
///
/// let points: Vec<Inline<Point>> = vec![Point::inline(0.0, 1.0), Point::inline(2.0, 3.0)];
/// assert_eq!(points[1].x(), &2.0);
/// let on_the_heap: Obj<Point> = Point::inline(4.0, 5.0).into();
/// ```
#[repr(transparent)]
pub struct Inline<C: InlineClass + ?Sized> {
    storage: InPlace<C::Cells>,
    class: PhantomData<fn(&C) -> &C>,
}

// SAFETY: an `Inline<C>` uniquely owns a `C`, and `C` is `Send`.
unsafe impl<C: InlineClass + Send + ?Sized> Send for Inline<C> {}
// SAFETY: a `&Inline<C>` gives access only to a `&C`, and `C` is `Sync`.
unsafe impl<C: InlineClass + Sync + ?Sized> Sync for Inline<C> {}

impl<C: InlineClass + ?Sized> Sealed for Inline<C> {}

impl<C: InlineClass + ?Sized> Owner for Inline<C> {
    type Class = C;
    type Storage = InPlace<C::Cells>;

    #[inline(always)]
    unsafe fn from_storage(storage: Self::Storage) -> Self {
        Self {
            storage,
            class: PhantomData,
        }
    }

    #[inline(always)]
    fn into_storage(this: Self) -> Self::Storage {
        let this = ManuallyDrop::new(this);
        // SAFETY: `this` is never dropped or used again, so the storage has one owner.
        unsafe { (&raw const this.storage).read() }
    }

    fn migrate_new_instance(this: &mut Self) {
        let instance = erase(&**this);
        let _ =
            instance
                .migrate_slots_in_place(instance.get_live_layout(), DefaultPolicy::New, |_| false);
    }
}

impl<C: InlineClass + ?Sized> From<Inline<C>> for Obj<C> {
    #[inline]
    fn from(inline: Inline<C>) -> Self {
        let allocation = Allocation::new(erase(&*inline).get_layout());
        // SAFETY: `allocation` was created for the instance's layout, so it has the same size. After
        // `move_to`, it holds the initialised `C`.
        unsafe {
            Inline::into_storage(inline).move_to(allocation.0);
            Self::from_storage(allocation)
        }
    }
}

impl<C: InlineClass + ?Sized> Deref for Inline<C> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        // SAFETY: `storage` holds an initialised `C`, which is borrowed through `self`.
        unsafe { &*C::from_erased(self.storage.as_ptr().as_ptr()) }
    }
}

impl<C: InlineClass + ?Sized> DerefMut for Inline<C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C {
        // SAFETY: `storage` holds an initialised `C`, which is borrowed exclusively through `self`.
        unsafe { &mut *C::from_erased(self.storage.instance().as_ptr()) }
    }
}

impl<C: InlineClass + ?Sized> Drop for Inline<C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` owns the initialised instance, which is not used again.
        unsafe { destroy(self.storage.instance()) }
    }
}

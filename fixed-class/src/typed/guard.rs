//! The guards of a [`Shared`].
//!
//! Invariant: a guard owns a `Borrow` of its mode, whose instance is a `C`. It borrows the strong handle
//! that the access began through.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::shared::is_local;
use super::{ClassType, Shared};
use crate::class::Header;
use crate::instance::Borrow;
use crate::support::lock::LockMode;

/// Shared access to the instance of a [`Shared`], until it is dropped.
///
/// ```
/// # use fixed_class::{ReadGuard, prelude::*};
/// # #[class] pub struct Counter { pub count: u32 }
/// let counter = Shared::new(Counter::new(2));
/// let guard: ReadGuard<'_, Counter> = counter.read();
/// assert!(*guard.count() == 2 && counter.try_write().is_none());
/// ```
#[must_use = "dropping the guard releases the lock"]
pub struct ReadGuard<'a, C: ClassType + ?Sized> {
    pub(super) borrow: Borrow,
    handle: PhantomData<&'a Shared<C>>,
}

/// Exclusive access to the instance of a [`Shared`], until it is dropped.
///
/// ```
/// # use fixed_class::{WriteGuard, prelude::*};
/// # #[class] pub struct Counter { pub count: u32 }
/// let counter = Shared::new(Counter::new(2));
/// let mut guard: WriteGuard<'_, Counter> = counter.write();
/// guard.set_count(3);
/// assert!(counter.try_read().is_none());
/// ```
#[must_use = "dropping the guard releases the lock"]
pub struct WriteGuard<'a, C: ClassType + ?Sized> {
    pub(super) borrow: Borrow,
    handle: PhantomData<&'a Shared<C>>,
}

macro_rules! implement_guard {
    ($($guard:ident: $mode:ident),*) => {$(
        impl<'a, C: ClassType + ?Sized> $guard<'a, C> {
            /// # Safety
            /// `borrow` has the guard's mode, and began through a handle that lives for `'a`.
            #[inline(always)]
            pub(super) unsafe fn new(borrow: Borrow) -> Self {
                Self { borrow, handle: PhantomData }
            }
        }

        // SAFETY: a shared reference to a guard gives only `&C`.
        unsafe impl<C: ClassType + Sync + ?Sized> Sync for $guard<'_, C> {}

        impl<C: ClassType + ?Sized> UnwindSafe for $guard<'_, C> {}
        impl<C: ClassType + ?Sized> RefUnwindSafe for $guard<'_, C> {}

        impl<C: ClassType + ?Sized> Deref for $guard<'_, C> {
            type Target = C;

            #[inline(always)]
            fn deref(&self) -> &C {
                // SAFETY: the instance is a complete `C`, and the access excludes other writers.
                unsafe { &*C::from_erased(Header::instance(self.borrow.header).as_ptr()) }
            }
        }

        impl<C: ClassType + ?Sized> Drop for $guard<'_, C> {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: the guard is not `Send`, so this thread began the access, and the handle is
                // still borrowed.
                unsafe { self.borrow.end(LockMode::$mode, is_local::<C>(self.borrow.cell)) }
            }
        }
    )*};
}

implement_guard!(ReadGuard: Read, WriteGuard: Write);

impl<C: ClassType + ?Sized> DerefMut for WriteGuard<'_, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C {
        // SAFETY: the instance is a complete `C`, and no other guard of it exists.
        unsafe { &mut *C::from_erased(Header::instance(self.borrow.header).as_ptr()) }
    }
}

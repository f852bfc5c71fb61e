//! The owner that constructs an instance directly in the allocation of a [`Shared`].
//!
//! Invariant: a `SharedStorage` owns the creator's count of a cell that has no handle and does not
//! forward, and whose locality is that of its layout's class.
#![allow(unsafe_code, missing_docs)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;

use super::owner::sealed::Sealed;
use super::shared::get_static_locality;
use super::{ClassType, Owner, Shared, erase};
use crate::class::{Header, Instance};
use crate::instance::{DefaultPolicy, SharedCell, Storage, destroy, migrate_storage};

pub struct SharedStorage<C: ?Sized>(SharedCell, PhantomData<fn(&C) -> &C>);

// SAFETY: `allocate` sizes the inline memory for the layout and writes its header.
unsafe impl<C: ClassType + ?Sized> Storage for SharedStorage<C> {
    #[inline(always)]
    fn from_header(header: Header) -> Self {
        let is_local =
            get_static_locality::<C>().unwrap_or_else(|| header.state.layout().class.is_local());
        Self(SharedCell::allocate(header, is_local), PhantomData)
    }

    #[inline(always)]
    fn instance(&mut self) -> NonNull<Instance> {
        self.as_ptr()
    }

    #[inline(always)]
    fn as_ptr(&self) -> NonNull<Instance> {
        // SAFETY: the cell has no handle, and its header is initialised.
        unsafe { Header::instance(self.0.get_inline_header()) }
    }

    unsafe fn move_to(self, destination: NonNull<Header>) {
        // SAFETY: the cell has no handle, and the caller guarantees the capacity of `destination`.
        unsafe { self.0.copy_instance(destination) }
    }
}

impl<C: ?Sized> Drop for SharedStorage<C> {
    fn drop(&mut self) {
        // SAFETY: the cell has no handle.
        unsafe { self.0.deallocate() }
    }
}

#[doc(hidden)]
pub struct UniqueShared<C: ClassType + ?Sized>(SharedStorage<C>);

impl<C: ClassType + ?Sized> UniqueShared<C> {
    /// Moves the instance of `owner` into a new cell.
    #[inline(always)]
    pub(super) fn from_owner<O: Owner<Class = C>>(owner: O) -> Self {
        // SAFETY: a header has no drop glue, and `move_to` overwrites this copy of it. The inline memory
        // is for the same layout, and takes over the complete instance.
        unsafe {
            let header = (&raw const erase(&*owner).header).read();
            // With no drop pending during the allocation, an `Inline` can stay in registers.
            let source = O::into_storage(owner);
            let storage = SharedStorage::from_header(header);
            source.move_to(storage.0.get_inline_header());
            Self(storage)
        }
    }

    #[inline(always)]
    pub fn into_shared(this: Self) -> Shared<C> {
        let cell = ManuallyDrop::new(this).0.0;
        // SAFETY: the instance is a complete `C`, and the cell has no handle.
        unsafe { cell.publish_unique() };
        Shared(cell, PhantomData)
    }
}

impl<C: ClassType + ?Sized> Sealed for UniqueShared<C> {}

#[doc(hidden)]
impl<C: ClassType + ?Sized> Owner for UniqueShared<C> {
    type Class = C;
    type Storage = SharedStorage<C>;

    #[inline(always)]
    unsafe fn from_storage(storage: SharedStorage<C>) -> Self {
        Self(storage)
    }

    #[inline(always)]
    fn into_storage(this: Self) -> SharedStorage<C> {
        SharedStorage(ManuallyDrop::new(this).0.0, PhantomData)
    }

    fn migrate_new_instance(this: &mut Self) {
        // A migration that fails stays pending, and fails again where its slot is used.
        // SAFETY: `this` owns the complete instance.
        let _ = unsafe { migrate_storage(&mut this.0, DefaultPolicy::New) };
    }
}

impl<C: ClassType + ?Sized> Deref for UniqueShared<C> {
    type Target = C;

    fn deref(&self) -> &C {
        // SAFETY: `self` has the only access to the instance, which is a complete `C`.
        unsafe { &*C::from_erased(self.0.as_ptr().as_ptr()) }
    }
}

impl<C: ClassType + ?Sized> Drop for UniqueShared<C> {
    fn drop(&mut self) {
        // SAFETY: `self` owns the complete instance. The storage frees the memory next.
        unsafe { destroy(self.0.instance()) }
    }
}

//! `Obj`, the unique owner of an instance on the heap.
//!
//! Invariant: `allocation` holds a fully initialised instance of `C` or a subclass, which the `Obj`
//! owns.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, offset_of};
use std::ops::{Deref, DerefMut};

use super::owner::sealed::Sealed;
use super::{ClassType, IsA, Owner, erase};
use crate::Error;
use crate::instance::{Allocation, DefaultPolicy, Storage, destroy, migrate_storage};

/// An instance of `C` or of a subclass, on the heap. It is to a class what `Box` is to a struct,
/// and is one word wide.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Animal { pub legs: u8 }
///
/// #[class(extends(Animal))]
/// pub struct Dog { pub name: String }
///
/// let animal: Obj<Animal> = Dog::new(4, "Rex".to_owned()).upcast();
/// assert_eq!(animal.legs(), &4);
/// ```
pub struct Obj<C: ClassType + ?Sized> {
    /// These two fields give an `Obj` field syntax, as `access/fields.rs` explains.
    #[doc(hidden)]
    pub slots: C::Markers<OwnedInstance<C>>,
    #[doc(hidden)]
    pub instance: OwnedInstance<C>,
}

/// The pointer in an [`Obj`].
pub struct OwnedInstance<C: ?Sized> {
    pub(crate) allocation: Allocation,
    /// Invariant, since subtyping would change a generic class's `TypeId`.
    class: PhantomData<fn(&C) -> &C>,
}

impl<C: ClassType + ?Sized> OwnedInstance<C> {
    /// The distance in bytes from this field of an `Obj` to its markers.
    pub(crate) const MARKER_OFFSET: isize =
        offset_of!(Obj<C>, slots) as isize - offset_of!(Obj<C>, instance) as isize;
}

// SAFETY: a `&OwnedInstance<C>` gives access to slots only. A class that is `Sync` is not local, so
// its slots are `Send` and `Sync`.
unsafe impl<C: ClassType + Sync + ?Sized> Sync for OwnedInstance<C> {}

// SAFETY: an `Obj<C>` uniquely owns its instance. A class that is `Send` is not local, and neither
// are its subclasses.
unsafe impl<C: ClassType + Send + ?Sized> Send for Obj<C> {}
// SAFETY: a `&Obj<C>` gives only shared access to its instance. A class that is `Sync` is not local,
// and neither are its subclasses.
unsafe impl<C: ClassType + Sync + ?Sized> Sync for Obj<C> {}

// Generic code could not otherwise prove this for the markers.
impl<C: ClassType + ?Sized> Unpin for Obj<C> {}

impl<C: ClassType + ?Sized> Obj<C> {
    /// Converts to an owner of the ancestor `A`. The instance keeps its run-time class.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Dog {}
    /// assert!(Dog::new().upcast::<Object>().is::<Dog>());
    /// ```
    #[inline]
    pub fn upcast<A: ClassType + ?Sized>(self) -> Obj<A>
    where
        C: IsA<A>,
    {
        // SAFETY: the storage holds a `C`, and `IsA<A>` guarantees that a `C` is an `A`.
        unsafe { Obj::from_storage(Self::into_storage(self)) }
    }

    /// Converts to an owner of `D`, or returns `self` as the error if the instance is not a `D`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Dog {}
    /// # #[class] pub struct Cat {}
    /// let object: Obj<Object> = Dog::new().upcast();
    /// let Err(object) = object.downcast::<Cat>() else { unreachable!() };
    /// assert!(object.downcast::<Dog>().is_ok());
    /// ```
    #[inline]
    pub fn downcast<D: ClassType + ?Sized>(self) -> Result<Obj<D>, Self> {
        if !erase(&*self).is::<D>() {
            return Err(self);
        }
        // SAFETY: `is` checked that the instance is a `D`.
        Ok(unsafe { Obj::from_storage(Self::into_storage(self)) })
    }

    /// Moves the instance into its class's current layout. This drops the values of removed slots,
    /// and makes added slots as fast as the others. On failure the instance is unchanged.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Dog { pub fleas: Vec<u8> }
    /// let mut dog = Dog::new(vec![1, 2]);
    /// dog.class().redefine().remove("fleas").commit()?;
    /// Obj::migrate(&mut dog)?;
    /// assert!(dog.removed_slot::<Vec<u8>>("fleas").is_err());
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn migrate(this: &mut Self) -> Result<(), Error> {
        // SAFETY: `this` owns an initialised instance, and is borrowed exclusively.
        unsafe { migrate_storage(&mut this.instance.allocation, DefaultPolicy::Existing) }
    }

    /// # Safety
    /// When the borrow ends, the allocation must hold an initialised instance of `C` or a subclass.
    pub(crate) unsafe fn get_allocation_mut(this: &mut Self) -> &mut Allocation {
        &mut this.instance.allocation
    }
}

impl<C: ClassType + ?Sized> Sealed for Obj<C> {}

impl<C: ClassType + ?Sized> Owner for Obj<C> {
    type Class = C;
    type Storage = Allocation;

    #[inline(always)]
    unsafe fn from_storage(allocation: Allocation) -> Self {
        Self {
            // SAFETY: `ClassType` guarantees that the markers are zero-sized and inhabited. `Obj`
            // implements `Drop`, so they cannot be moved out of it.
            slots: const { unsafe { mem::zeroed() } },
            instance: OwnedInstance {
                allocation,
                class: PhantomData,
            },
        }
    }

    #[inline(always)]
    fn into_storage(this: Self) -> Allocation {
        Allocation(ManuallyDrop::new(this).instance.allocation.0)
    }

    fn migrate_new_instance(this: &mut Self) {
        // A failed migration stays pending, and reports its error when its slot is accessed.
        // SAFETY: `this` owns an initialised instance, and is borrowed exclusively.
        let _ = unsafe { migrate_storage(&mut this.instance.allocation, DefaultPolicy::New) };
    }
}

impl<C: ClassType + ?Sized> Deref for Obj<C> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        // SAFETY: `allocation` holds an initialised `C`, which is borrowed through `self`.
        unsafe { &*C::from_erased(self.instance.allocation.as_ptr().as_ptr()) }
    }
}

impl<C: ClassType + ?Sized> DerefMut for Obj<C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C {
        // SAFETY: `allocation` holds an initialised `C`, which is borrowed exclusively through
        // `self`.
        unsafe { &mut *C::from_erased(self.instance.allocation.as_ptr().as_ptr()) }
    }
}

impl<C: ClassType + ?Sized> Drop for Obj<C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` owns the initialised instance, which is not used again. `allocation` then
        // frees the memory, even after a panic.
        unsafe { destroy(self.instance.allocation.instance()) }
    }
}

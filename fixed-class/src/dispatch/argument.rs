//! The forms of a dispatched argument: a reference, a `Shared` handle, a pool key and an `Obj`.
//!
//! Each erases its class, so that all methods of a function have one signature. The `unsafe` code
//! relies on the invariant in `dispatch/mod.rs` that a method applies to its arguments' classes.
#![allow(unsafe_code, missing_docs)]

use std::ptr::NonNull;

use super::MAX_ARITY;
use super::table::LayoutKey;
use crate::Error;
use crate::class::{Header, Instance, LayoutId};
use crate::pool::{Key, Pool, create_stale_key_error};
use crate::typed::{ClassType, IsA, Obj, Owner, Shared, erase, erase_mut};

/// A thin pointer to an instance, which fits in one register. The length is read from the header.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ThinRef(NonNull<Header>);

impl ThinRef {
    #[inline(always)]
    pub(super) fn from_instance(instance: NonNull<Instance>) -> Self {
        Self(instance.cast())
    }

    #[inline(always)]
    pub fn shared<C: ClassType + ?Sized>(instance: &C) -> Self {
        Self(NonNull::from(erase(instance)).cast())
    }

    #[inline(always)]
    pub fn exclusive<C: ClassType + ?Sized>(instance: &mut C) -> Self {
        Self(NonNull::from(erase_mut(instance)).cast())
    }

    /// # Safety
    /// The instance must be a `C`, and the reference that `self` was created from must be valid for
    /// `'a`.
    #[inline(always)]
    pub unsafe fn as_ref<'a, C: ClassType + ?Sized>(self) -> &'a C {
        // SAFETY: the caller guarantees that the instance is a `C` and is borrowed for `'a`. The
        // pointer keeps the provenance of the original reference, which covers the whole instance.
        unsafe { &*C::from_erased(Header::instance(self.0).as_ptr()) }
    }

    /// # Safety
    /// The instance must be a `C`. The reference that `self` was created from must be exclusive, valid
    /// for `'a` and otherwise unused during `'a`.
    #[inline(always)]
    pub unsafe fn as_mut<'a, C: ClassType + ?Sized>(self) -> &'a mut C {
        // SAFETY: the caller guarantees that the instance is a `C`, and that the pointer comes from an
        // exclusive reference that nothing else uses during `'a`.
        unsafe { &mut *C::from_erased(Header::instance(self.0).as_ptr()) }
    }
}

/// The address of a [`Shared`]. A call through it borrows the handle, and not the instance.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct HandleRef(NonNull<Shared<Instance>>);

impl HandleRef {
    #[inline(always)]
    pub fn new<C: ClassType + ?Sized>(handle: &Shared<C>) -> Self {
        Self(NonNull::from(handle).cast())
    }

    #[inline(always)]
    pub fn upcast<A: ClassType + ?Sized>(handle: &Shared<impl IsA<A> + ?Sized>) -> &Shared<A> {
        // SAFETY: the instance is an `A`, and the result borrows `handle`.
        unsafe { Self::new(handle).as_ref() }
    }

    /// # Safety
    /// The instance must be a `C`, and the reference that `self` was created from must be valid for `'a`.
    #[inline(always)]
    pub unsafe fn as_ref<'a, C: ClassType + ?Sized>(self) -> &'a Shared<C> {
        // SAFETY: every `Shared` is a transparent wrapper of one type, and the caller guarantees the
        // class and the lifetime.
        unsafe { self.0.cast().as_ref() }
    }
}

/// A [`Key`], and the layout that its instance had when the call started. It fits two registers.
#[derive(Clone, Copy)]
pub struct KeyRef {
    bits: u64,
    layout_id: LayoutId,
}

impl KeyRef {
    #[inline(always)]
    pub fn find<C: ClassType + ?Sized>(
        pool: &Pool<impl ClassType + ?Sized>,
        key: Key<C>,
    ) -> Result<Self, Error> {
        match pool.get(key) {
            Some(instance) => Ok(Self {
                bits: key.to_bits(),
                layout_id: erase(instance).get_layout_id(),
            }),
            None => Err(create_stale_key_error(key)),
        }
    }

    #[inline(always)]
    #[track_caller]
    pub fn expect<C: ClassType + ?Sized>(
        pool: &Pool<impl ClassType + ?Sized>,
        key: Key<C>,
    ) -> Self {
        Self {
            bits: key.to_bits(),
            layout_id: erase(&pool[key]).get_layout_id(),
        }
    }

    /// A pool never trusts the class of a key, so any `C` is safe.
    #[inline(always)]
    pub fn as_key<C: ClassType + ?Sized>(self) -> Key<C> {
        Key::from_bits(self.bits)
    }
}

/// The layout of an [`Obj`] that the call consumes. The `Obj` itself is passed as an ordinary argument.
#[derive(Clone, Copy)]
pub struct OwnerRef(LayoutId);

impl OwnerRef {
    #[inline(always)]
    pub fn new<C: ClassType + ?Sized>(owner: &Obj<C>) -> Self {
        Self(erase(&**owner).get_layout_id())
    }

    /// # Safety
    /// The instance must be a `C`.
    #[inline(always)]
    pub unsafe fn cast<C: ClassType + ?Sized>(owner: Obj<impl ClassType + ?Sized>) -> Obj<C> {
        // SAFETY: `owner` transfers its initialised instance, which the caller guarantees is a `C`.
        unsafe { Obj::from_storage(Obj::into_storage(owner)) }
    }

    /// # Safety
    /// The instance must be a `C`.
    #[inline(always)]
    pub unsafe fn cast_mut<C: ClassType + ?Sized>(
        owner: &mut Obj<impl ClassType + ?Sized>,
    ) -> &mut C {
        // SAFETY: the caller guarantees the class, and the result borrows `owner` exclusively.
        unsafe { ThinRef::exclusive(&mut **owner).as_mut() }
    }
}

pub trait Argument: Copy {
    /// The ID of a layout of the instance's class.
    ///
    /// # Safety
    /// The reference that `self` was created from, if any, must still be valid.
    unsafe fn get_layout_id(self) -> LayoutId;
}

impl Argument for ThinRef {
    #[inline(always)]
    unsafe fn get_layout_id(self) -> LayoutId {
        // SAFETY: the caller guarantees that the instance is alive, so its header is readable.
        unsafe { self.0.as_ref() }.get_layout_id()
    }
}

impl Argument for HandleRef {
    #[inline(always)]
    unsafe fn get_layout_id(self) -> LayoutId {
        // SAFETY: the caller guarantees that the handle is alive, and every instance is an `Instance`.
        unsafe { self.0.as_ref() }.get_layout_id()
    }
}

impl Argument for KeyRef {
    #[inline(always)]
    unsafe fn get_layout_id(self) -> LayoutId {
        self.layout_id
    }
}

impl Argument for OwnerRef {
    #[inline(always)]
    unsafe fn get_layout_id(self) -> LayoutId {
        self.0
    }
}

/// A tuple of one to four [`Argument`]s.
pub trait Dispatched: Copy {
    const ARITY: usize;
    /// `[LayoutId; ARITY]`
    type Ids: Copy + PartialEq + AsRef<[LayoutId]>;

    /// # Safety
    /// Every reference that an element was created from must still be valid.
    unsafe fn get_layout_ids(self) -> Self::Ids;

    /// # Safety
    /// Every reference that an element was created from must still be valid.
    unsafe fn get_key(self) -> LayoutKey;
}

macro_rules! implement_dispatched {
    ($($arity:literal: ($($field:tt $argument:ident),*) [$($padding:tt)*];)*) => {$(
        impl<$($argument: Argument),*> Dispatched for ($($argument,)*) {
            const ARITY: usize = $arity;
            type Ids = [LayoutId; $arity];

            #[inline(always)]
            unsafe fn get_layout_ids(self) -> Self::Ids {
                // SAFETY: the caller guarantees that each element's reference is valid.
                [$(unsafe { self.$field.get_layout_id() }),*]
            }

            #[inline(always)]
            unsafe fn get_key(self) -> LayoutKey {
                // SAFETY: the caller guarantees that each element's reference is valid.
                let ids = unsafe { self.get_layout_ids() };
                let padded: [u32; MAX_ARITY] = [$(ids[$field].0,)* $($padding),*];
                LayoutKey::new(padded)
            }
        }
    )*};
}

implement_dispatched! {
    1: (0 A) [0 0 0];
    2: (0 A, 1 B) [0 0];
    3: (0 A, 1 B, 2 C) [0];
    4: (0 A, 1 B, 2 C, 3 D) [];
}

//! The derived traits of class types and their owners.
//!
//! The `unsafe` code relies on the contract of `Owner::from_storage`, in `owner.rs`.
#![allow(unsafe_code)]

use std::fmt::{self, Debug, Formatter};

use super::{Builder, CloneClass, DefaultClass, Inline, InlineClass, Obj, Object, Owner, erase};
use crate::instance::{TargetLayout, clone_instance};
pub use crate::instance::{cmp, eq, hash, partial_cmp};

impl Debug for Object {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// `ToOwned` for the class `C`.
#[track_caller]
pub fn to_owned<C: CloneClass + ?Sized>(original: &C) -> Obj<C> {
    // SAFETY: `clone_instance` returns an initialised instance of the class of `original`, which is
    // `C` or a subclass.
    unsafe { Obj::from_storage(clone_instance(erase(original), TargetLayout::Live)) }
}

impl<C: CloneClass + ?Sized> Clone for Obj<C> {
    #[track_caller]
    fn clone(&self) -> Self {
        to_owned(&**self)
    }
}

impl<C: CloneClass + InlineClass + ?Sized> Clone for Inline<C> {
    #[track_caller]
    fn clone(&self) -> Self {
        // SAFETY: `clone_instance` returns an initialised instance with the physical layout of
        // `self`.
        unsafe { Self::from_storage(clone_instance(erase(&**self), TargetLayout::Physical)) }
    }
}

impl<C: DefaultClass + ?Sized> Default for Obj<C> {
    #[track_caller]
    fn default() -> Self {
        Builder::default()
    }
}

impl<C: DefaultClass + InlineClass + ?Sized> Default for Inline<C> {
    #[track_caller]
    fn default() -> Self {
        Builder::default()
    }
}

//! A bound value, with its type erased.
//!
//! Invariant: a value's `ty` accepts only types that `shared` can soundly be read as.
#![allow(unsafe_code)]

use std::any::{Any, type_name};
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

use super::Namespace;
use crate::value::TypeKey;

#[derive(Clone)]
pub(crate) struct Value {
    shared: Arc<dyn Send + Sync>,
    ty: &'static dyn BoundType,
}

pub(crate) trait BoundType: Sync {
    fn name(&self) -> &'static str;
    fn accepts(&self, expected: &TypeKey) -> bool;
}

struct ExactType<T>(PhantomData<T>);

impl<T: Any + Sync> BoundType for ExactType<T> {
    fn name(&self) -> &'static str {
        type_name::<T>()
    }

    fn accepts(&self, expected: &TypeKey) -> bool {
        TypeKey::of::<T>().is_same_type(expected)
    }
}

impl Value {
    pub(crate) fn new<T: Any + Send + Sync>(value: T) -> Self {
        // SAFETY: `ExactType<T>` accepts only `T`, which is the type in the `Arc`.
        unsafe { Self::from_erased(Arc::new(value), &ExactType::<T>(PhantomData)) }
    }

    /// # Safety
    /// `ty` accepts only types that `shared` can soundly be read as.
    pub(crate) unsafe fn from_erased(
        shared: Arc<dyn Send + Sync>,
        ty: &'static dyn BoundType,
    ) -> Self {
        Self { shared, ty }
    }

    #[inline]
    pub(crate) fn downcast<T: Any + Send + Sync>(self) -> Result<Arc<T>, Self> {
        if !self.ty.accepts(&TypeKey::of::<T>()) {
            return Err(self);
        }
        // SAFETY: `ty` accepted `T`, so the constructor's caller guaranteed that `shared` holds a
        // type with the layout and validity conditions of `T`.
        Ok(unsafe { Arc::from_raw(Arc::into_raw(self.shared).cast()) })
    }

    /// Compares type names, which is cheap and can give false positives but no false negatives.
    pub(super) fn may_be_namespace(&self) -> bool {
        self.type_name() == type_name::<Namespace>()
    }

    pub(super) fn type_name(&self) -> &'static str {
        self.ty.name()
    }

    pub(super) fn downgrade(&self) -> WeakValue {
        WeakValue {
            shared: Arc::downgrade(&self.shared),
            ty: self.ty,
        }
    }
}

/// A weak reference to a [`Value`], which does not keep it alive.
pub(super) struct WeakValue {
    shared: Weak<dyn Send + Sync>,
    ty: &'static dyn BoundType,
}

impl WeakValue {
    #[inline]
    pub(super) fn upgrade(&self) -> Option<Value> {
        Some(Value {
            shared: self.shared.upgrade()?,
            ty: self.ty,
        })
    }
}

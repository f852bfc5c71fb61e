//! A slot's default, which may read the values of earlier slots.
//!
//! Invariant: a [`DefaultInputs`] returns only a borrowed value of the requested slot's type.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;

use super::{Layout, LayoutSlot, Migration};
use crate::support::unwind::{Caught, catch, resume};
use crate::value::{ErasedBox, Supplier};
use crate::{Error, ErrorKind};

#[derive(Clone)]
pub(crate) enum SlotDefault {
    Independent(Supplier),
    Dependent(Arc<DependentDefault>),
}

impl SlotDefault {
    /// Whether one is a clone of the other.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Independent(left), Self::Independent(right)) => left.is_clone_of(right),
            (Self::Dependent(left), Self::Dependent(right)) => Arc::ptr_eq(left, right),
            _ => false,
        }
    }
}

/// A default that is computed from other slots of the same instance.
pub(crate) struct DependentDefault {
    compute: Box<ComputeFn>,
    /// The same computation, for an instance that existed before the slot was added.
    pub(crate) migration: Migration,
}

type ComputeFn = dyn Fn(&DefaultInputs<'_>) -> Caught<Result<ErasedBox, Error>> + Send + Sync;

impl DependentDefault {
    pub(crate) fn new<T: Any>(
        compute: fn(&DefaultInputs<'_>) -> Result<T, Error>,
        migration: Migration,
    ) -> Self {
        Self {
            compute: Box::new(move |inputs| catch(|| compute(inputs).map(ErasedBox::new))),
            migration,
        }
    }

    /// Fails only if an input is missing, before any user code has run.
    pub(crate) fn create_value(&self, inputs: &DefaultInputs<'_>) -> Result<ErasedBox, Error> {
        resume((self.compute)(inputs))
    }
}

type FindValue<'a> = dyn Fn(&'static LayoutSlot) -> Result<Option<NonNull<u8>>, Error> + 'a;

/// The slot values that a default can read.
pub struct DefaultInputs<'a> {
    layout: &'static Layout,
    find_value: &'a FindValue<'a>,
}

impl<'a> DefaultInputs<'a> {
    /// # Safety
    /// Given a slot of `layout`, `find_value` returns only a pointer to a value of that slot's type,
    /// which is not moved or borrowed mutably while the result of this function exists.
    pub(crate) unsafe fn new(layout: &'static Layout, find_value: &'a FindValue<'a>) -> Self {
        Self { layout, find_value }
    }

    /// The value for `compiled_slot`, which is a slot of the compiled layout of its declaring class.
    pub(crate) fn get_value(&self, compiled_slot: &LayoutSlot) -> Result<NonNull<u8>, Error> {
        let slot = self.layout.find_by_slot_id(compiled_slot.def.id);
        let slot = slot.filter(|slot| slot.ty.is_same_type(&compiled_slot.ty));
        slot.map_or(Ok(None), self.find_value)?.ok_or_else(|| {
            let message = format!(
                "a default in class `{}` reads slot `{}`, which has no value of type `{}`",
                self.layout.class,
                compiled_slot.name(),
                compiled_slot.ty.name()
            );
            Error::new(ErrorKind::MissingValue, message)
        })
    }
}

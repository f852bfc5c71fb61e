//! The type-erased `Serialize` and `Deserialize` of a slot's type.
//!
//! Invariant: a [`Save`] is only called with a value of the type that it was instantiated for,
//! because it is stored in the [`Ops`](crate::value::Ops) of a slot of that type.
#![allow(unsafe_code)]

use std::any::Any;
use std::marker::PhantomData;
use std::ptr::NonNull;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer, ser};

use super::scope::with_scope;
use crate::class::{Instance, Layout};
use crate::instance::SlotValue;
use crate::support::unwind::{Caught, catch, resume};
use crate::typed::SlotOf;
use crate::value::ErasedBox;

/// The `serialize_with` of slot `I`. That function is generic, so it cannot be a function pointer.
pub trait SaveWith<const I: usize>: SlotOf<I> {
    #[allow(missing_docs, clippy::missing_errors_doc)]
    fn save<S: Serializer>(value: &Self::Type, serializer: S) -> Result<S::Ok, S::Error>;
}

trait Saver<T>: 'static {
    fn save<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error>;
}

struct DefaultSaver;

impl<T: Serialize> Saver<T> for DefaultSaver {
    fn save<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        value.serialize(serializer)
    }
}

struct CustomSaver<C: ?Sized, const I: usize>(PhantomData<C>);

impl<C: SaveWith<I> + ?Sized, const I: usize> Saver<C::Type> for CustomSaver<C, I> {
    fn save<S: Serializer>(value: &C::Type, serializer: S) -> Result<S::Ok, S::Error> {
        C::save(value, serializer)
    }
}

/// Serializes a `T` with `W`, and converts a panic to an error, storing its payload in the scope.
#[repr(transparent)]
struct CatchUnwind<T, W>(T, PhantomData<fn(W)>);

impl<T, W: Saver<T>> Serialize for CatchUnwind<T, W> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        catch(|| W::save(&self.0, serializer)).unwrap_or_else(|panic| {
            with_scope(|scope| scope.panic.set(Some(panic)));
            Err(ser::Error::custom("it panicked"))
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Save(fn(NonNull<u8>) -> NonNull<dyn erased_serde::Serialize>);

impl Save {
    pub(crate) fn of<T: Serialize + 'static>() -> Self {
        Self(|value| value.cast::<CatchUnwind<T, DefaultSaver>>())
    }

    pub(super) fn with<C: SaveWith<I> + ?Sized, const I: usize>() -> Self {
        Self(|value| value.cast::<CatchUnwind<C::Type, CustomSaver<C, I>>>())
    }
}

/// A borrowed slot value with its type-erased `Serialize`.
pub(super) struct SerializableValue<'a>(&'a dyn erased_serde::Serialize);

impl<'a> SerializableValue<'a> {
    /// Borrows the slot at `slot_index` of `live`, or returns `None` if that slot is skipped.
    ///
    /// # Panics
    /// If `live` is not a layout of the class of `instance`.
    pub(super) fn of(
        instance: &'a Instance,
        live: &'static Layout,
        slot_index: usize,
    ) -> Result<Option<Self>, crate::Error> {
        assert!(live.class == instance.get_layout().class);
        let slot = &live.slots[slot_index];
        let Some(Save(save)) = slot.def.ops.serde.save else {
            return Ok(None);
        };
        // SAFETY: `slot` is in `live`, whose class was checked above.
        let value = unsafe { instance.get_value_pointer(live, slot) }?;
        // SAFETY: `slot` belongs to a layout of the instance's class, as asserted, so `value` has the
        // slot's type and is valid for `'a`. `save` was instantiated for that type, and casts it to
        // the `repr(transparent)` wrapper `CatchUnwind`.
        let (value, saved) = unsafe { (SlotValue::new(slot, value), save(value).as_ref()) };
        // An added or migrated slot is never skipped: its absence means that the file predates it.
        let is_required = slot.addition.is_some() || slot.def.serde.has_migration;
        Ok((is_required || !slot.def.serde.should_skip(value)).then_some(Self(saved)))
    }
}

impl Serialize for SerializableValue<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let result = erased_serde::serialize(self.0, serializer);
        resume(with_scope(|scope| scope.panic.take()).map_or(Ok(result), Err))
    }
}

type LoadResult<T> = Result<T, erased_serde::Error>;
pub(super) type Source<'a, 'de> = &'a mut dyn erased_serde::Deserializer<'de>;

#[derive(Clone, Copy)]
pub(crate) struct Load(fn(Source<'_, '_>) -> Caught<LoadResult<ErasedBox>>);

impl Load {
    pub(crate) fn of<T: DeserializeOwned + Any>() -> Self {
        Self(|source| catch(|| T::deserialize(source).map(ErasedBox::new)))
    }

    pub(super) fn run(self, source: Source<'_, '_>) -> LoadResult<ErasedBox> {
        resume(self.0(source))
    }
}

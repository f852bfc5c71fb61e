//! The values of `#[serde(..)]` attributes, and their setters for generated code and the builders.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec::{Save, SaveWith, Source};
use crate::instance::SlotValue;
use crate::support::unwind::{Caught, catch, resume};
use crate::typed::{Description, SlotDescription};
use crate::value::{Derives, ErasedBox, OpsOf, Supplier};
use crate::{Define, NewSlot};

#[derive(Clone, Copy, Default)]
pub(crate) struct ClassAttributes {
    pub(super) rename: Option<&'static str>,
    pub(super) deny_unknown: bool,
}

#[derive(Clone, Default)]
pub(crate) struct SlotAttributes {
    /// The name under `rename_all`.
    pub(super) name: Option<&'static str>,
    /// The whole key, from `rename`.
    pub(super) key: Option<&'static str>,
    pub(super) aliases: &'static [&'static str],
    /// Overrides the slot's own default.
    pub(super) default: Option<Supplier>,
    pub(super) load_with: Option<Arc<LoadWith>>,
    pub(super) skip_if: Option<Arc<SkipIf>>,
    /// The slot has a `#[slot(migrate)]`, so an older file may have its data under another key.
    pub(super) has_migration: bool,
    pub(super) is_flattened: bool,
}

type LoadWith =
    dyn Fn(Source<'_, '_>) -> Caught<Result<ErasedBox, erased_serde::Error>> + Send + Sync;
type SkipIf = dyn Fn(SlotValue<'_>) -> Caught<bool> + Send + Sync;

impl SlotAttributes {
    pub(super) fn should_skip(&self, value: SlotValue<'_>) -> bool {
        self.skip_if
            .as_ref()
            .is_some_and(|predicate| resume(predicate(value)))
    }
}

#[allow(missing_docs)]
impl Description {
    pub fn stored(&mut self, rename: Option<&'static str>, deny_unknown: bool) {
        self.definition.serde = ClassAttributes {
            rename,
            deny_unknown,
        };
    }
}

#[allow(missing_docs)]
impl<T: Any> SlotDescription<'_, T> {
    pub fn stored(
        self,
        name: Option<&'static str>,
        key: Option<&'static str>,
        aliases: &'static [&'static str],
    ) -> Self {
        let attributes = &mut self.0.serde;
        (attributes.name, attributes.key, attributes.aliases) = (name, key, aliases);
        self
    }

    pub fn mark_migrated(self) -> Self {
        self.0.serde.has_migration = true;
        self
    }

    pub fn flatten(self) -> Self {
        self.0.serde.is_flattened = true;
        self
    }

    pub fn save(self) -> Self
    where
        T: Serialize,
    {
        // SAFETY: the slot has the type `T`.
        unsafe { OpsOf::<T>::new(&mut self.0.ops) }.Serialize();
        self
    }

    pub fn save_with<C: SaveWith<I, Type = T> + ?Sized, const I: usize>(self) -> Self {
        self.0.ops.serde.save = Some(Save::with::<C, I>());
        self.supply(Derives::Serialize)
    }

    pub fn skip_if(self, predicate: fn(&T) -> bool) -> Self {
        self.0.serde.skip_if = Some(Arc::new(move |value| {
            catch(|| value.downcast_ref().is_some_and(predicate))
        }));
        self
    }

    pub fn load(self) -> Self
    where
        T: DeserializeOwned,
    {
        // SAFETY: the slot has the type `T`.
        unsafe { OpsOf::<T>::new(&mut self.0.ops) }.Deserialize();
        self
    }

    pub fn load_with(self, load: fn(Source<'_, '_>) -> Result<T, erased_serde::Error>) -> Self {
        self.0.serde.load_with = Some(Arc::new(move |source| {
            catch(|| load(source).map(ErasedBox::new))
        }));
        self.supply(Derives::Deserialize)
    }

    pub fn load_default(self, create_default: fn() -> T) -> Self {
        self.0.serde.default = Some(Supplier::new(create_default));
        self
    }

    /// Marks `derive` as known. If no function is set for that trait, the slot is skipped.
    pub fn supply(self, derive: Derives) -> Self {
        self.0.ops.known_traits = self.0.ops.known_traits.union(derive);
        self
    }
}

const SERDE_DERIVES: Derives = Derives::Serialize.union(Derives::Deserialize);

impl<T: Any> NewSlot<T> {
    /// Supplies `Serialize` and `Deserialize`.
    ///
    /// ```
    /// # use fixed_class::{NewSlot, prelude::*};
    /// let loot = NewSlot::new("loot").default(vec![1_u8]).with_serde();
    /// let chest = Class::define("Chest").derive_serde().add(loot).commit()?;
    /// assert_eq!(serde_json::to_string(&chest.make()?)?, r#"{"Chest":{"loot":[1]}}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_serde(mut self) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        // SAFETY: the slot has the type `T`.
        unsafe { OpsOf::<T>::new(&mut self.0.ops) }.add_serde_traits();
        self
    }

    /// Supplies `Serialize` alone, which is enough for a class that does not derive `Deserialize`.
    ///
    /// ```
    /// # use fixed_class::{NewSlot, prelude::*};
    /// # #[class] #[derive(serde::Serialize)] pub struct Event {}
    /// let tags = NewSlot::new("tags").default(["new"]).with_serialize();
    /// Class::of::<Event>().redefine().add(tags).commit()?;
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn with_serialize(mut self) -> Self
    where
        T: Serialize,
    {
        // SAFETY: the slot has the type `T`.
        unsafe { OpsOf::<T>::new(&mut self.0.ops) }.Serialize();
        self
    }

    /// As `#[serde(skip)]`: the slot is not saved, and a loaded instance takes its default.
    ///
    /// ```
    /// # use fixed_class::{NewSlot, prelude::*};
    /// let born = NewSlot::new("born").default_with(std::time::Instant::now).skip_serde();
    /// let imp = Class::define("Imp").derive_serde().add(born).commit()?;
    /// assert_eq!(serde_json::to_string(&imp.make()?)?, r#"{"Imp":{}}"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn skip_serde(mut self) -> Self {
        let ops = &mut self.0.ops;
        (ops.known_traits, ops.serde.save, ops.serde.load) =
            (ops.known_traits.union(SERDE_DERIVES), None, None);
        self
    }
}

impl Define {
    /// As `#[derive(Serialize, Deserialize)]`. A subclass inherits them from its parent.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// Class::define("Imp").derive_serde().slot("gold", 0_i64).commit()?;
    /// let imp: Obj<Object> = serde_json::from_str(r#"{"Imp": {"gold": 3}}"#)?;
    /// assert_eq!(imp.slot::<i64>("gold")?, &3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn derive_serde(mut self) -> Self {
        self.definition.derives = self.definition.derives.union(SERDE_DERIVES);
        self
    }
}

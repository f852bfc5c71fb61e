//! Writing an instance.

use std::collections::HashSet;

use serde::ser::{Error as _, SerializeMap};
use serde::{Serialize, Serializer};

use super::codec::SerializableValue;
use super::flattened_slots::{FlatEntry, flatten_value};
use super::lookup::match_key;
use super::scope::{add_save_context, enter_instance, report_error};
use super::{Keys, names};
use crate::class::{Class, Instance, Layout, LayoutSlot};
use crate::typed::{ClassType, Inline, InlineClass, Obj, Object, ReadGuard, WriteGuard, erase};
use crate::value::Derives;
use crate::{Error, ErrorKind};

/// `Serialize` for the class `C`.
pub fn serialize<C: ClassType + ?Sized, S: Serializer>(
    this: &C,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serialize_instance(erase(this), Class::of::<C>(), serializer)
}

fn serialize_instance<S: Serializer>(
    instance: &Instance,
    bound: Class,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let fail = |error| S::Error::custom(report_error(error));
    let _depth_guard = enter_instance().map_err(fail)?;
    let slots = Slots::of(instance, serializer.is_human_readable()).map_err(fail)?;
    let stored_name = names::get_stored_name(slots.class);
    // Reject a name that would fail to load, or would load as another class.
    let resolved_class = names::find_class(&stored_name, bound).map_err(fail)?;
    if resolved_class != slots.class {
        let message = format!(
            "class `{}` would be stored as `{stored_name}`, which means `{}`",
            slots.class.path(),
            resolved_class.path()
        );
        return Err(fail(Error::new(ErrorKind::AmbiguousClass, message)));
    }
    let mut map = serializer.serialize_map(Some(1))?;
    map.serialize_entry(&*stored_name, &slots)?;
    map.end()
}

pub(super) fn check_derives(layout: &Layout, derive: Derives, name: &str) -> Result<(), Error> {
    if layout.derives.contains(derive) {
        return Ok(());
    }
    let message = format!("class `{}` does not derive `{name}`", layout.class);
    Err(Error::new(ErrorKind::MissingTrait, message))
}

pub(super) fn describe_slot(class: Class, slot: &LayoutSlot) -> String {
    format!("slot `{}` of class `{class}`", slot.name())
}

pub(super) fn add_slot_context(layout: &Layout, slot: &LayoutSlot, cause: Error) -> Error {
    Error::new(cause.kind(), describe_slot(layout.class, slot)).caused_by(cause)
}

/// The slots to write. They are collected first, because some formats need the count in advance.
struct Slots<'a> {
    class: Class,
    entries: Vec<(&'static str, &'static LayoutSlot, SerializableValue<'a>)>,
    flattened_entries: Vec<(&'static LayoutSlot, FlatEntry)>,
}

impl<'a> Slots<'a> {
    fn of(instance: &'a Instance, is_human_readable: bool) -> Result<Self, Error> {
        let live = instance.get_live_layout();
        check_derives(live, Derives::Serialize, "Serialize")?;
        let mut entries = Vec::with_capacity(live.slots.len());
        let keys = Keys::of(live)?;
        for (index, slot) in live.slots.iter().enumerate() {
            let key = keys.get_saved_key(index, is_human_readable);
            entries.extend(
                SerializableValue::of(instance, live, index)?.map(|value| (key, slot, value)),
            );
        }
        let mut slots = Self {
            class: live.class,
            entries,
            flattened_entries: Vec::new(),
        };
        if is_human_readable && keys.has_flattened_slot {
            slots.flatten_entries(live, keys)?;
        }
        Ok(slots)
    }

    /// Replaces the entry of each flattened slot with the entries of its value.
    fn flatten_entries(&mut self, live: &'static Layout, keys: &Keys) -> Result<(), Error> {
        let mut flattened_keys = HashSet::new();
        for (_, slot, value) in
            (self.entries).extract_if(.., |(_, slot, _)| slot.def.serde.is_flattened)
        {
            let add_context = |cause| add_slot_context(live, slot, cause);
            for (key, value) in flatten_value(&value).map_err(add_context)? {
                let is_available = match_key(live, keys, &key)?.is_available_for_flattening();
                if !is_available || !flattened_keys.insert(key.clone()) {
                    let message = format!("its flattened key `{key}` also belongs to another slot");
                    return Err(add_context(Error::new(ErrorKind::SlotClash, message)));
                }
                self.flattened_entries.push((slot, (key, value)));
            }
        }
        Ok(())
    }
}

impl Serialize for Slots<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map =
            serializer.serialize_map(Some(self.entries.len() + self.flattened_entries.len()))?;
        for (key, slot, value) in &self.entries {
            let fail = |error| add_save_context(describe_slot(self.class, slot), error);
            map.serialize_entry(key, value).map_err(fail)?;
        }
        for (slot, (key, value)) in &self.flattened_entries {
            let fail = |error| add_save_context(describe_slot(self.class, slot), error);
            map.serialize_entry(key, value).map_err(fail)?;
        }
        map.end()
    }
}

macro_rules! impl_serialize_for_roots {
    ($($root:ty),*) => {$(
        /// An error unless the instance's dynamic class derives `Serialize`.
        impl Serialize for $root {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize(self, serializer)
            }
        }
    )*};
}

impl_serialize_for_roots!(Instance, Object);

macro_rules! impl_serialize_for_owners {
    ($($owner:ty: $bound:ident),*) => {$(
        impl<C: $bound + Serialize + ?Sized> Serialize for $owner {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                C::serialize(self, serializer)
            }
        }
    )*};
}

impl_serialize_for_owners!(Obj<C>: ClassType, Inline<C>: InlineClass, ReadGuard<'_, C>: ClassType, WriteGuard<'_, C>: ClassType);

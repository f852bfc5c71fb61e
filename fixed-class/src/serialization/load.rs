//! Reading an instance.

use std::fmt::{self, Formatter};
use std::marker::PhantomData;

use erased_serde::Deserializer as Erased;
use serde::de::value::Error as PlainError;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::ambiguous::{PendingSeed, PendingValue};
use super::assemble::{SlotValues, migrate_values};
use super::codec::Source;
use super::flatten::{is_flattened, list_class_names};
use super::format_error::preserve_format_errors;
use super::graph::has_forward_references;
use super::history::KeyUse;
use super::keys::is_loaded;
use super::lookup::{KeyMatch, MatchedSlot, match_key};
use super::save::{check_derives, describe_slot};
use super::scope::{clear_cause, enter_instance, report_error, report_with_context, take_cause};
use super::values::SavedValues;
use super::{Keys, names};
use crate::class::{Class, DefaultInputs, Instance, Layout, LayoutSlot, SlotDefault};
use crate::instance::SlotValue;
use crate::support::error::suggest_name;
use crate::support::unwind::resume;
use crate::typed::{ClassType, Inline, InlineClass, Obj, Object};
use crate::value::{Derives, ErasedBox};
use crate::{Error, ErrorKind};

/// A class that derives `Deserialize`, so that its owners are `Deserialize`. `Instance` and `Object`
/// implement it too, and load any class that derives it.
///
/// ```
/// # use fixed_class::{prelude::*, DeserializeClass};
/// fn open<C: DeserializeClass + ?Sized>(json: &str) -> serde_json::Result<Obj<C>> {
///     serde_json::from_str(json)
/// }
/// # #[class] #[derive(serde::Deserialize)] pub struct Dot { pub x: u8 }
/// assert_eq!(open::<Dot>(r#"{"Dot": {"x": 1}}"#)?.x(), &1);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[diagnostic::on_unimplemented(message = "class `{Self}` does not derive `Deserialize`")]
pub trait DeserializeClass: ClassType {}

impl DeserializeClass for Instance {}
impl DeserializeClass for Object {}

impl<'de, C: DeserializeClass + ?Sized> Deserialize<'de> for Obj<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_instance(deserializer, Class::of::<C>(), |live, layout, values| {
            // A migration may upgrade a `Weak` whose instance comes later in the graph, so it is
            // deferred until the instance is used. An `init` hook cannot be deferred.
            if layout.id != live.id && live.has_no_init_hook && has_forward_references() {
                return Self::from_values(layout, values);
            }
            Self::from_values(live, migrate_values(layout, live, values)?)
        })
    }
}

impl<'de, C: DeserializeClass + InlineClass + ?Sized> Deserialize<'de> for Inline<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_instance(deserializer, Class::of::<C>(), |live, layout, values| {
            Self::from_values(live, migrate_values(layout, live, values)?)
        })
    }
}

pub(super) fn to_deserialize_error<E: de::Error>(error: Error) -> E {
    E::custom(report_error(error))
}

/// Reads the next element of `tuple`. `index` is its position, for the error if it is missing.
pub(super) fn read_element<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    tuple: &mut A,
    index: usize,
    expected: &dyn de::Expected,
) -> Result<T, A::Error> {
    let element = tuple.next_element()?;
    element.ok_or_else(|| de::Error::invalid_length(index, expected))
}

/// `create_owner` takes the live layout, the layout that the values were saved from, and those values.
fn deserialize_instance<'de, D: Deserializer<'de>, O>(
    deserializer: D,
    bound: Class,
    create_owner: fn(&'static Layout, &'static Layout, SlotValues) -> Result<O, Error>,
) -> Result<O, D::Error> {
    let _depth_guard = enter_instance().map_err(to_deserialize_error)?;
    let is_flattened = is_flattened::<D>();
    let tagged = TaggedInstance {
        bound,
        is_flattened,
    };
    let (layout, values) = preserve_format_errors(tagged, deserializer)?;
    values
        .into_saved_values()
        .and_then(|(saved_layout, values)| create_owner(layout, saved_layout, values))
        .map_err(|error| {
            let context = format!("cannot load an instance of `{}`", layout.class);
            to_deserialize_error(Error::new(error.kind(), context).caused_by(error))
        })
}

/// Passes a map key to a lookup function without allocating a copy of it.
struct KeySeed<F, T>(F, PhantomData<T>);

fn create_key_seed<F: FnOnce(&str) -> Result<T, Error>, T>(find: F) -> KeySeed<F, T> {
    KeySeed(find, PhantomData)
}

impl<'de, F: FnOnce(&str) -> Result<T, Error>, T> DeserializeSeed<'de> for KeySeed<F, T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<F: FnOnce(&str) -> Result<T, Error>, T> Visitor<'_> for KeySeed<F, T> {
    type Value = T;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a class or slot")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<T, E> {
        self.0(name).map_err(to_deserialize_error)
    }
}

/// The outer map, from the name of a subclass of `bound` to its slots.
struct TaggedInstance {
    bound: Class,
    is_flattened: bool,
}

impl<'de> DeserializeSeed<'de> for TaggedInstance {
    type Value = (&'static Layout, SavedValues);

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        if self.is_flattened {
            deserializer.deserialize_struct("Instance", list_class_names(self.bound), self)
        } else {
            deserializer.deserialize_map(self)
        }
    }
}

impl<'de> Visitor<'de> for TaggedInstance {
    type Value = (&'static Layout, SavedValues);

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a map from the name of a `{}` class to its slots",
            self.bound
        )
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let class =
            map.next_key_seed(create_key_seed(|name| names::find_class(name, self.bound)))?;
        let class = class.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let layout = class.get_concrete_layout().map_err(to_deserialize_error)?;
        check_derives(layout, Derives::Deserialize, "Deserialize").map_err(to_deserialize_error)?;
        let values = map.next_value_seed(SlotsSeed(layout))?;
        if self.is_flattened {
            return Ok((layout, values));
        }
        map.next_key_seed(create_key_seed(|name| {
            let message = format!(
                "the key `{name}` is a sibling of class `{class}`, and not one of its slots"
            );
            Err::<(), _>(Error::new(ErrorKind::Serde, message))
        }))?;
        Ok((layout, values))
    }
}

/// Reads the inner map, given the live layout of its class.
struct SlotsSeed(&'static Layout);

impl<'de> DeserializeSeed<'de> for SlotsSeed {
    type Value = SavedValues;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        let visitor = SlotsVisitor {
            live: self.0,
            is_human_readable: deserializer.is_human_readable(),
        };
        deserializer.deserialize_map(visitor)
    }
}

struct SlotsVisitor {
    live: &'static Layout,
    is_human_readable: bool,
}

/// What to do with the value after a key.
enum Action {
    Load(MatchedSlot),
    Defer(Vec<KeyUse>),
    /// Keep it for the flattened slots.
    Buffer(String),
    Skip(String),
}

/// The format's error, with the `context` in which it happened.
fn add_context<E: de::Error>(context: String, error: E) -> E {
    E::custom(report_with_context(context, error))
}

impl<'de> Visitor<'de> for SlotsVisitor {
    type Value = SavedValues;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "a map of the slots of class `{}`", self.live.class)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (class, keys) = (
            self.live.class,
            Keys::of(self.live).map_err(to_deserialize_error)?,
        );
        let (mut values, mut pending) = (SavedValues::new(self.live), Vec::new());
        while let Some(action) = map
            .next_key_seed(create_key_seed(|name| {
                self.select_action(keys, name, &mut values)
            }))
            .map_err(|error| {
                add_context(format!("cannot read the slots of class `{class}`"), error)
            })?
        {
            match action {
                Action::Load(matched) => {
                    let value = map.next_value_seed(SlotValueSeed(matched.slot));
                    let value = value
                        .map_err(|error| add_context(describe_slot(class, matched.slot), error));
                    values
                        .insert(matched, value?)
                        .map_err(to_deserialize_error)?;
                }
                Action::Defer(uses) => {
                    let slot = uses[0].slot;
                    let value = map.next_value_seed(PendingSeed(uses));
                    pending.push(
                        value.map_err(|error| add_context(describe_slot(class, slot), error))?,
                    );
                }
                Action::Buffer(key) => {
                    let value = map.next_value().map_err(|error| {
                        add_context(
                            format!("cannot read the key `{key}` of class `{class}`"),
                            error,
                        )
                    })?;
                    values.buffer_entry(key, value);
                }
                Action::Skip(name) => {
                    map.next_value::<IgnoredAny>().map_err(|error| {
                        let context = format!(
                            "cannot skip the key `{name}`, which class `{class}` does not load"
                        );
                        add_context(context, error)
                    })?;
                }
            }
            clear_cause();
        }
        if self.is_flattening(keys) {
            let unread_key = values
                .load_flattened_slots()
                .map_err(to_deserialize_error)?;
            if let Some(key) = unread_key {
                self.handle_unknown_key(keys, &key, &mut values)
                    .map_err(to_deserialize_error)?;
            }
        }
        if !pending.is_empty() {
            PendingValue::assign_all(pending, &mut values, self.is_human_readable)
                .map_err(to_deserialize_error)?;
        }
        Ok(values)
    }
}

impl SlotsVisitor {
    fn select_action(
        &self,
        keys: &Keys,
        key: &str,
        values: &mut SavedValues,
    ) -> Result<Action, Error> {
        let live = self.live;
        // A reload may have replaced the code that loads a value.
        let get_current =
            |slot: &'static LayoutSlot| live.find_by_value_id(slot.value_id).unwrap_or(slot);
        let key_match = match_key(live, keys, key)?;
        if self.is_flattening(keys) && key_match.is_available_for_flattening() {
            return Ok(Action::Buffer(key.to_owned()));
        }
        match key_match {
            KeyMatch::Slot(mut matched) => {
                matched.slot = get_current(matched.slot);
                if is_loaded(matched.slot) && values.is_needed(matched)? {
                    return Ok(Action::Load(matched));
                }
            }
            KeyMatch::Ambiguous(mut uses) => {
                uses.iter_mut()
                    .for_each(|key_use| key_use.slot = get_current(key_use.slot));
                // Exclude the slots that another key has assigned, unless that leaves none.
                let is_unassigned = |key_use: &KeyUse| !values.contains(key_use.slot);
                let has_unassigned_use = uses.iter().any(is_unassigned);
                uses.retain(|key_use| {
                    is_loaded(key_use.slot) && (is_unassigned(key_use) || !has_unassigned_use)
                });
                if !uses.is_empty() {
                    return Ok(Action::Defer(uses));
                }
            }
            KeyMatch::Unknown => self.handle_unknown_key(keys, key, values)?,
        }
        Ok(Action::Skip(key.to_owned()))
    }

    fn is_flattening(&self, keys: &Keys) -> bool {
        self.is_human_readable && keys.has_flattened_slot
    }

    fn handle_unknown_key(
        &self,
        keys: &Keys,
        key: &str,
        values: &mut SavedValues,
    ) -> Result<(), Error> {
        let live = self.live;
        if (live.definitions.iter()).any(|definition| definition.serde.deny_unknown) {
            let known = (0..live.slots.len()).map(|index| keys.get_saved_key(index, true));
            let suggestion = suggest_name(key, known.filter(|known| !known.is_empty()));
            let message = format!("there is no slot `{key}`{suggestion}");
            return Err(Error::new(ErrorKind::MissingSlot, message));
        }
        values.record_unknown_key(key);
        Ok(())
    }
}

/// Reads the value of a slot, which must not be skipped.
pub(super) struct SlotValueSeed(pub(super) &'static LayoutSlot);

impl<'de> DeserializeSeed<'de> for SlotValueSeed {
    type Value = ErasedBox;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<ErasedBox, D::Error> {
        let def = &self.0.def;
        let source: Source<'_, 'de> = &mut <dyn Erased<'de>>::erase(deserializer);
        let loaded = match &def.serde.load_with {
            Some(load) => resume(load(source)),
            None => def
                .ops
                .serde
                .load
                .expect("the slot is not skipped")
                .run(source),
        };
        loaded.map_err(|error| to_deserialize_error(take_cause(error)))
    }
}

/// The value of `slot` if its key is absent. `inputs` has the values of the other slots.
pub(super) fn create_default(
    slot: &'static LayoutSlot,
    inputs: &DefaultInputs<'_>,
) -> Result<Option<ErasedBox>, Error> {
    let def = &slot.def;
    if let Some(default) = &def.serde.default {
        return Ok(Some(default.create_value()));
    }
    // With `skip_serializing_if`, the key may be absent because the value was skipped, so the default
    // must satisfy the predicate.
    let is_skippable = |value: &ErasedBox| {
        def.serde.skip_if.is_none() || def.serde.should_skip(SlotValue::from_box(slot, value))
    };
    let default = match &def.default {
        Some(SlotDefault::Independent(default)) => Some(default.create_value()),
        Some(SlotDefault::Dependent(default)) => Some(default.create_value(inputs)?),
        None => None,
    };
    Ok(default.filter(is_skippable).or_else(|| {
        def.ops
            .serde
            .load?
            .run(&mut <dyn Erased<'_>>::erase(NoneDeserializer))
            .ok()
    }))
}

/// Deserializes an `Option` as `None`, and fails for any other type.
struct NoneDeserializer;

impl<'de> Deserializer<'de> for NoneDeserializer {
    type Error = PlainError;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, PlainError> {
        Err(de::Error::custom("not an option"))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, PlainError> {
        visitor.visit_none()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

//! `#[serde(flatten)]` on a slot, whose entries a human-readable format stores among the slot keys.
//!
//! Other formats cannot buffer an entry of unknown type, so they store the slot under its own key.

use std::borrow::Cow;
use std::cell::Cell;

use serde::de::value::{Error as PlainError, MapAccessDeserializer, MapDeserializer};
use serde::de::{DeserializeSeed, Error as _, Visitor};
use serde::{Deserializer, Serialize, forward_to_deserialize_any};
use serde_content::{Data, Value};

use super::buffer::BufferDeserializer;
use super::load::SlotValueSeed;
use super::scope::{clear_cause, take_cause};
use crate::class::LayoutSlot;
use crate::value::ErasedBox;
use crate::{Error, ErrorKind};

pub(super) type FlatEntry = (Cow<'static, str>, Value<'static>);

/// The entries that a flattened slot with `value` contributes to its instance's map.
pub(super) fn flatten_value(value: &impl Serialize) -> Result<Vec<FlatEntry>, Error> {
    let serializer = serde_content::Serializer::new().human_readable();
    list_entries(serializer.serialize(value).map_err(take_cause)?)
}

fn list_entries(value: Value<'static>) -> Result<Vec<FlatEntry>, Error> {
    let create_error = || {
        let message = "only a struct, an enum or a map with string keys can be flattened";
        Error::new(ErrorKind::Serde, message)
    };
    let convert_key = |key| match key {
        Value::String(key) => Ok(key),
        _ => Err(create_error()),
    };
    match value {
        Value::Unit | Value::Option(None) => Ok(Vec::new()),
        Value::Option(Some(value)) => list_entries(*value),
        Value::Map(entries) => (entries.into_iter())
            .map(|(key, value)| Ok((convert_key(key)?, value)))
            .collect(),
        Value::Struct(value) => match value.data {
            Data::Unit => Ok(Vec::new()),
            Data::NewType { value } => list_entries(value),
            Data::Struct { fields } => Ok(fields),
            Data::Tuple { .. } => Err(create_error()),
        },
        Value::Enum(value) => {
            let content = match value.data {
                Data::Unit => Value::Unit,
                Data::NewType { value } => value,
                Data::Tuple { values } => Value::Seq(values),
                Data::Struct { fields } => Value::Map(Vec::from_iter(
                    (fields.into_iter()).map(|(name, value)| (Value::String(name), value)),
                )),
            };
            Ok(vec![(value.variant, content)])
        }
        _ => Err(create_error()),
    }
}

struct BufferedEntry {
    key: String,
    value: Value<'static>,
    /// A struct or an enum has taken the entry, so no other slot sees it.
    is_claimed: Cell<bool>,
}

/// The entries of one instance that match no slot key.
#[derive(Default)]
pub(super) struct BufferedEntries {
    entries: Vec<BufferedEntry>,
    /// A slot has read all the unclaimed entries, as a map does.
    has_catch_all: Cell<bool>,
}

pub(super) enum FlatLoad {
    Loaded(ErasedBox),
    /// The input has no entry for the slot, and its type needs one.
    Absent(Error),
    /// The slot's type reads every entry, so it must be loaded after those that list their keys.
    Deferred,
}

impl BufferedEntries {
    pub(super) fn push(&mut self, key: String, value: Value<'static>) {
        self.entries.push(BufferedEntry {
            key,
            value,
            is_claimed: Cell::new(false),
        });
    }

    /// The first key that no slot has read.
    pub(super) fn find_unread_key(&self) -> Option<&str> {
        let unclaimed = self.entries.iter().find(|entry| !entry.is_claimed.get());
        Some(&unclaimed.filter(|_| !self.has_catch_all.get())?.key)
    }

    pub(super) fn load_slot(
        &self,
        slot: &'static LayoutSlot,
        allows_catch_all: bool,
    ) -> Result<FlatLoad, Error> {
        let requests = Requests::default();
        let load = |is_none| {
            SlotValueSeed(slot).deserialize(FlatDeserializer {
                buffer: self,
                requests: &requests,
                allows_catch_all,
                is_none,
            })
        };
        let error = match load(false) {
            Ok(value) => return Ok(FlatLoad::Loaded(value)),
            Err(error) => take_cause(error),
        };
        if requests.is_catch_all.get() && !allows_catch_all {
            return Ok(FlatLoad::Deferred);
        }
        // As in a struct, a flattened `Option` is `None` if its content fails to load.
        if requests.is_option.get() {
            let none = load(true);
            clear_cause();
            return none.map(FlatLoad::Loaded).map_err(|_| error);
        }
        match requests.has_entries.get() {
            true => Err(error),
            false => Ok(FlatLoad::Absent(error)),
        }
    }
}

/// What a slot's type has requested from a `FlatDeserializer`.
#[derive(Default)]
struct Requests {
    is_option: Cell<bool>,
    is_catch_all: Cell<bool>,
    has_entries: Cell<bool>,
}

#[derive(Clone, Copy)]
struct FlatDeserializer<'a> {
    buffer: &'a BufferedEntries,
    requests: &'a Requests,
    allows_catch_all: bool,
    is_none: bool,
}

impl<'a> FlatDeserializer<'a> {
    /// The unclaimed entries. If `keys` is given, only those with these keys, which are then claimed.
    fn read_entries<'de>(
        self,
        keys: Option<&'static [&'static str]>,
    ) -> MapDeserializer<'de, impl Iterator<Item = (&'a str, BufferDeserializer<'a>)>, PlainError>
    {
        let entries = self.buffer.entries.iter().filter(move |entry| {
            !entry.is_claimed.get() && keys.is_none_or(|keys| keys.contains(&&*entry.key))
        });
        MapDeserializer::new(entries.map(move |entry| {
            entry.is_claimed.set(keys.is_some());
            self.requests.has_entries.set(true);
            (&*entry.key, BufferDeserializer(&entry.value))
        }))
    }
}

impl<'de> Deserializer<'de> for FlatDeserializer<'_> {
    type Error = PlainError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, PlainError> {
        self.requests.is_catch_all.set(true);
        if !self.allows_catch_all {
            return Err(PlainError::custom("the slot is deferred"));
        }
        let value = visitor.visit_map(self.read_entries(None))?;
        self.buffer.has_catch_all.set(true);
        Ok(value)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, PlainError> {
        visitor.visit_map(self.read_entries(Some(fields)))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, PlainError> {
        visitor.visit_enum(MapAccessDeserializer::new(
            self.read_entries(Some(variants)),
        ))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, PlainError> {
        self.requests.is_option.set(true);
        match self.is_none {
            true => visitor.visit_none(),
            false => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, PlainError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, PlainError> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, PlainError> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        seq tuple tuple_struct map identifier ignored_any
    }
}

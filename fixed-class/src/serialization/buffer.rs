//! Loads a value that was buffered from a self-describing format.
//!
//! Such a format reports `None` as a unit and an enum as a string or a map, so the buffer is
//! interpreted by what the value's type requests.

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_content::Value;

#[derive(Clone, Copy)]
pub(super) struct BufferDeserializer<'a>(pub(super) &'a Value<'static>);

impl IntoDeserializer<'_> for BufferDeserializer<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

fn create_map_deserializer<'de, 'a>(
    entries: &'a [(Value<'static>, Value<'static>)],
) -> MapDeserializer<
    'de,
    impl Iterator<Item = (BufferDeserializer<'a>, BufferDeserializer<'a>)>,
    Error,
> {
    let entries = entries.iter();
    MapDeserializer::new(
        entries.map(|(key, value)| (BufferDeserializer(key), BufferDeserializer(value))),
    )
}

impl<'de> Deserializer<'de> for BufferDeserializer<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Seq(elements) | Value::Tuple(elements) => {
                SeqDeserializer::new(elements.iter().map(Self)).deserialize_any(visitor)
            }
            Value::Map(entries) => create_map_deserializer(entries).deserialize_any(visitor),
            Value::Option(Some(value)) => visitor.visit_some(Self(value)),
            other => serde_content::Deserializer::new(other.clone())
                .human_readable()
                .deserialize_any(visitor)
                .map_err(Error::custom),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Value::Unit | Value::Option(None) => visitor.visit_none(),
            Value::Option(Some(value)) => visitor.visit_some(Self(value)),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Value::String(variant) => visitor.visit_enum((**variant).into_deserializer()),
            Value::Map(entries) if entries.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(create_map_deserializer(entries)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

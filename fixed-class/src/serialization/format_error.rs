//! A deserializer that forwards every call, and returns the format's own errors unchanged.
//!
//! An error crosses an erased deserializer as text, which would lose its category, such as end of
//! input or I/O. So where the format raises one, it is stored in the enclosing stack frame, a
//! substitute passes through the visitor, and that frame returns the original. An error about the
//! data is not stored, and keeps the class and slot that are added to its message.

use std::cell::Cell;
use std::fmt::{self, Formatter};

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::scope::{enter_outermost_load, record_cause};

/// Runs `seed`. Within another load, the deserializer already preserves the format's errors.
pub(super) fn preserve_format_errors<'de, S: DeserializeSeed<'de>, D: Deserializer<'de>>(
    seed: S,
    deserializer: D,
) -> Result<S::Value, D::Error> {
    match enter_outermost_load() {
        Some(_guard) => Consumer::new(seed, &Cell::new(false)).deserialize(deserializer),
        None => seed.deserialize(deserializer),
    }
}

/// Wraps the format's `Deserializer`, `SeqAccess`, `MapAccess`, `EnumAccess` or `VariantAccess`.
struct Producer<'a, T, E> {
    inner: T,
    original_error: &'a Cell<Option<E>>,
}

/// Wraps a `Visitor` or a `DeserializeSeed`.
struct Consumer<'a, T> {
    inner: T,
    /// Set when `inner` returns an error or its `expecting` is called, which indicates invalid data.
    has_rejected: &'a Cell<bool>,
}

/// Runs `call`. If the format fails, stores its error in `original_error` and returns a substitute.
/// An error about the data is returned unchanged.
#[inline]
fn call_format<R, E: Error>(
    original_error: &Cell<Option<E>>,
    call: impl FnOnce(&Cell<bool>) -> Result<R, E>,
) -> Result<R, E> {
    let has_rejected = Cell::new(false);
    let result = call(&has_rejected);
    original_error.set(None);
    result.map_err(|error| {
        record_cause(&error);
        if has_rejected.get() {
            return error;
        }
        let substitute = E::custom(&error);
        original_error.set(Some(error));
        substitute
    })
}

impl<'a, T> Consumer<'a, T> {
    #[inline]
    fn new(inner: T, has_rejected: &'a Cell<bool>) -> Self {
        Self {
            inner,
            has_rejected,
        }
    }

    /// Calls `consume` with `source`, and replaces a substitute error with the original.
    #[inline]
    fn read_from<S, R, E>(
        self,
        source: S,
        consume: impl FnOnce(T, Producer<'_, S, E>) -> Result<R, E>,
    ) -> Result<R, E> {
        let original_error = Cell::new(None);
        let producer = Producer {
            inner: source,
            original_error: &original_error,
        };
        consume(self.inner, producer).map_err(|error| {
            original_error.take().unwrap_or_else(|| {
                self.has_rejected.set(true);
                error
            })
        })
    }
}

type Name = &'static str;
type Names = &'static [Name];

macro_rules! forward_with_visitor {
    ($($method:ident($($argument:ident: $ty:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, Self::Error> {
            call_format(self.original_error, |has_rejected| {
                self.inner.$method($($argument,)* Consumer::new(visitor, has_rejected))
            })
        }
    )*};
}

macro_rules! forward_with_seed {
    ($($method:ident($receiver:ty) -> $value:ty)*) => {$(
        #[inline]
        fn $method<S: DeserializeSeed<'de>>(self: $receiver, seed: S) -> Result<$value, Self::Error> {
            call_format(self.original_error, |has_rejected| {
                self.inner.$method(Consumer::new(seed, has_rejected))
            })
        }
    )*};
}

macro_rules! visit_scalars {
    ($($method:ident($($value:ident: $ty:ty)?))*) => {$(
        #[inline]
        fn $method<E: Error>(self, $($value: $ty)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?).inspect_err(|_| self.has_rejected.set(true))
        }
    )*};
}

macro_rules! visit_compounds {
    ($($method:ident($source:ident))*) => {$(
        #[inline]
        fn $method<S: $source<'de>>(self, source: S) -> Result<V::Value, S::Error> {
            self.read_from(source, |visitor, source| visitor.$method(source))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Producer<'_, D, D::Error> {
    type Error = D::Error;

    forward_with_visitor! {
        deserialize_any() deserialize_ignored_any() deserialize_identifier()
        deserialize_bool() deserialize_char() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple(len: usize) deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: Names) deserialize_enum(name: Name, variants: Names)
    }

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Consumer<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.has_rejected.set(true);
        self.inner.expecting(f)
    }

    visit_scalars! {
        visit_bool(v: bool) visit_char(v: char) visit_f32(v: f32) visit_f64(v: f64)
        visit_i8(v: i8) visit_i16(v: i16) visit_i32(v: i32) visit_i64(v: i64) visit_i128(v: i128)
        visit_u8(v: u8) visit_u16(v: u16) visit_u32(v: u32) visit_u64(v: u64) visit_u128(v: u128)
        visit_str(v: &str) visit_borrowed_str(v: &'de str) visit_string(v: String)
        visit_bytes(v: &[u8]) visit_borrowed_bytes(v: &'de [u8]) visit_byte_buf(v: Vec<u8>)
        visit_none() visit_unit()
    }

    visit_compounds! {
        visit_some(Deserializer) visit_newtype_struct(Deserializer)
        visit_seq(SeqAccess) visit_map(MapAccess) visit_enum(EnumAccess)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Consumer<'_, S> {
    type Value = S::Value;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.read_from(deserializer, |seed, source| seed.deserialize(source))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Producer<'_, A, A::Error> {
    type Error = A::Error;

    forward_with_seed!(next_element_seed(&mut Self) -> Option<S::Value>);

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Producer<'_, A, A::Error> {
    type Error = A::Error;

    forward_with_seed! {
        next_key_seed(&mut Self) -> Option<S::Value>
        next_value_seed(&mut Self) -> S::Value
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Producer<'a, A, A::Error> {
    type Error = A::Error;
    type Variant = Producer<'a, A::Variant, A::Error>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        let original_error = self.original_error;
        let (name, inner) = call_format(original_error, |has_rejected| {
            self.inner.variant_seed(Consumer::new(seed, has_rejected))
        })?;
        let variant = Producer {
            inner,
            original_error,
        };
        Ok((name, variant))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Producer<'_, A, A::Error> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        call_format(self.original_error, |_| self.inner.unit_variant())
    }

    forward_with_seed!(newtype_variant_seed(Self) -> S::Value);

    forward_with_visitor!(tuple_variant(len: usize) struct_variant(fields: Names));
}

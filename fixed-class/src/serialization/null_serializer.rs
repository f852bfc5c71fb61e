//! A serializer that writes nothing. It traverses a value to find the `Shared` handles in it.

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

#[derive(Clone, Copy)]
pub(super) struct NullSerializer {
    /// Copied from the output format, so that a value serializes the same fields to both.
    pub(super) is_human_readable: bool,
}

macro_rules! ignore_values {
    ($($method:ident($($ty:ty),*))*) => {$(
        fn $method(self, $(_: $ty),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

macro_rules! visit_inner_values {
    ($receiver:ty: $($method:ident($($ty:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $ty,)* value: &T) -> Result<(), Error> {
            value.serialize(Self { is_human_readable: self.is_human_readable })
        }
    )*};
}

macro_rules! impl_serializer {
    ($($compound:ident: $start:ident($($ty:ty),*) { $($part:tt)* })*) => {
        impl Serializer for NullSerializer {
            type Ok = ();
            type Error = Error;

            $(
                type $compound = Self;

                fn $start(self, $(_: $ty),*) -> Result<Self, Error> {
                    Ok(self)
                }
            )*

            ignore_values! {
                serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
                serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
                serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
                serialize_f32(f32) serialize_f64(f64)
                serialize_none() serialize_unit() serialize_unit_struct(Name) serialize_unit_variant(Name, u32, Name)
            }

            visit_inner_values!(Self: serialize_some() serialize_newtype_struct(Name) serialize_newtype_variant(Name, u32, Name));

            fn is_human_readable(&self) -> bool {
                self.is_human_readable
            }
        }

        $(impl ser::$compound for NullSerializer {
            type Ok = ();
            type Error = Error;

            visit_inner_values!(&mut Self: $($part)*);
            ignore_values!(end());
        })*
    };
}

type Name = &'static str;

impl_serializer! {
    SerializeSeq: serialize_seq(Option<usize>) { serialize_element() }
    SerializeTuple: serialize_tuple(usize) { serialize_element() }
    SerializeTupleStruct: serialize_tuple_struct(Name, usize) { serialize_field() }
    SerializeTupleVariant: serialize_tuple_variant(Name, u32, Name, usize) { serialize_field() }
    SerializeMap: serialize_map(Option<usize>) { serialize_key() serialize_value() }
    SerializeStruct: serialize_struct(Name, usize) { serialize_field(Name) }
    SerializeStructVariant: serialize_struct_variant(Name, u32, Name, usize) { serialize_field(Name) }
}

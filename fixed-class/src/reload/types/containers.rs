//! `Structured` and `SlotType` for the standard containers.
//!
//! Invariant: in each `Structured` implementation, `form`, `open` and `build` use the same variant
//! indices, field types and field order.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::type_info::Kind;
use super::{FieldPointers, FieldSource, SlotType, Structured, TraitProbe, TypeInfo, Types};
use crate::typed::{ClassType, Compiled};
use crate::{Key, Obj, Pool, Shared, Weak};

pub(super) const OPTION_KIND: Kind = Kind::Record("Option");
pub(super) const SOME_VARIANT: usize = 1;

/// Collects converted keys or entries. It panics, which fails the migration, if that would lose one: a
/// hand-written `Eq` or `Ord` can merge keys that the conversion keeps distinct.
fn collect_distinct<C: FromIterator<T>, T>(
    items: impl ExactSizeIterator<Item = T>,
    get_len: fn(&C) -> usize,
) -> C {
    let (item_count, collection) = (items.len(), C::from_iter(items));
    assert!(
        get_len(&collection) == item_count,
        "two keys are equal after their conversion"
    );
    collection
}

impl TypeInfo {
    fn add_variant(&mut self, name: &'static str) -> &mut Self {
        self.variant(name, &[], None)
    }

    fn add_field<T: Any>(&mut self, name: &'static str) -> &mut Self {
        self.field::<T>(name, &[], None, None)
    }

    fn for_sequence<S: Structured, T: Any>(name: &'static str, len: Option<usize>) -> Self {
        let mut type_info = Self::new::<S>(Kind::Collection(name, len));
        type_info.add_variant("").add_field::<T>("item");
        type_info
    }
}

macro_rules! impl_for_sequences {
    ($($name:literal: $sequence:ty),*) => {$(
        // SAFETY: `form` describes one repeated field of type `T`, which `open` and `build` use for
        // each item.
        unsafe impl<T: Any> Structured for $sequence {
            fn form() -> TypeInfo {
                TypeInfo::for_sequence::<Self, T>($name, None)
            }

            fn open(&self, fields: &mut FieldPointers) -> usize {
                self.iter().for_each(|item| fields.push::<T>(item));
                0
            }

            unsafe fn build(_: usize, fields: &mut FieldSource<'_>) -> Self {
                // SAFETY: the caller guarantees that `fields` yields `fields.len` values of type `T`.
                (0..fields.len).map(|_| unsafe { fields.take::<T>() }).collect()
            }
        }
    )*};
}

impl_for_sequences!("Vec": Vec<T>, "VecDeque": VecDeque<T>, "LinkedList": LinkedList<T>, "slice": Box<[T]>);

// SAFETY: `form` describes `N` repetitions of a field of type `T`. `open` pushes `N`, and `build`
// takes `N`.
unsafe impl<T: Any, const N: usize> Structured for [T; N] {
    fn form() -> TypeInfo {
        TypeInfo::for_sequence::<Self, T>("array", Some(N))
    }

    fn open(&self, fields: &mut FieldPointers) -> usize {
        self.iter().for_each(|item| fields.push(item));
        0
    }

    unsafe fn build(_: usize, fields: &mut FieldSource<'_>) -> Self {
        // SAFETY: the caller guarantees that `fields` yields `N` values of type `T`.
        std::array::from_fn(|_| unsafe { fields.take() })
    }
}

macro_rules! impl_for_maps {
    ($($name:literal: [$($bounds:tt)*] $map:ty;)*) => {$(
        // SAFETY: `form` describes a repeated `K` and `V`, which `open` and `build` alternate in that
        // order.
        unsafe impl<$($bounds)*, V: Any> Structured for $map {
            fn form() -> TypeInfo {
                let mut type_info = TypeInfo::new::<Self>(Kind::Collection($name, None));
                type_info.add_variant("").add_field::<K>("key").add_field::<V>("value");
                type_info.get_last_variant_fields()[0].is_key = true;
                type_info
            }

            fn open(&self, fields: &mut FieldPointers) -> usize {
                for (key, value) in self {
                    fields.push::<K>(key);
                    fields.push::<V>(value);
                }
                0
            }

            unsafe fn build(_: usize, fields: &mut FieldSource<'_>) -> Self {
                // SAFETY: the caller guarantees that `fields` yields `fields.len` values, alternating
                // `K` and `V`.
                collect_distinct((0..fields.len / 2).map(|_| unsafe { (fields.take::<K>(), fields.take::<V>()) }), Self::len)
            }
        }

        impl<$($bounds)*, V: SlotType> SlotType for $map where K: Clone {
            fn register_types(types: &mut Types) {
                types.add::<Self>();
                TraitProbe::<K>::cloner(types);
                V::register_types(types);
            }
        }
    )*};
}

impl_for_maps! {
    "BTreeMap": [K: Any + Ord] BTreeMap<K, V>;
    "HashMap": [K: Any + Eq + Hash, S: Any + BuildHasher + Default] HashMap<K, V, S>;
}

macro_rules! impl_for_sets {
    ($($name:literal: [$($bounds:tt)*] $set:ty;)*) => {$(
        // SAFETY: `form` describes one repeated field of type `K`, which `open` and `build` use for each key.
        unsafe impl<$($bounds)*> Structured for $set {
            fn form() -> TypeInfo {
                let mut type_info = TypeInfo::for_sequence::<Self, K>($name, None);
                type_info.get_last_variant_fields()[0].is_key = true;
                type_info
            }

            fn open(&self, fields: &mut FieldPointers) -> usize {
                self.iter().for_each(|key| fields.push::<K>(key));
                0
            }

            unsafe fn build(_: usize, fields: &mut FieldSource<'_>) -> Self {
                // SAFETY: the caller guarantees that `fields` yields `fields.len` values of type `K`.
                collect_distinct((0..fields.len).map(|_| unsafe { fields.take::<K>() }), Self::len)
            }
        }

        impl<$($bounds)*> SlotType for $set where K: SlotType {
            fn register_types(types: &mut Types) {
                types.add::<Self>();
                K::register_types(types);
            }
        }
    )*};
}

impl_for_sets! {
    "BTreeSet": [K: Any + Ord] BTreeSet<K>;
    "HashSet": [K: Any + Eq + Hash, S: Any + BuildHasher + Default] HashSet<K, S>;
}

// SAFETY: `form` describes one field of type `T`, which `open` pushes and `build` takes.
unsafe impl<T: Any> Structured for Box<T> {
    fn form() -> TypeInfo {
        let mut type_info = TypeInfo::new::<Self>(Kind::Record("Box"));
        type_info.add_variant("").add_field::<T>("0");
        type_info
    }

    fn open(&self, fields: &mut FieldPointers) -> usize {
        fields.push::<T>(self);
        0
    }

    unsafe fn build(_: usize, fields: &mut FieldSource<'_>) -> Self {
        // SAFETY: the caller guarantees that `fields` yields one `T`.
        Self::new(unsafe { fields.take() })
    }
}

// SAFETY: in all three functions, variant 0 is `None`, and variant 1 is `Some` with one `T`.
unsafe impl<T: Any> Structured for Option<T> {
    fn form() -> TypeInfo {
        let mut type_info = TypeInfo::new::<Self>(OPTION_KIND);
        type_info
            .add_variant("None")
            .add_variant("Some")
            .add_field::<T>("0");
        type_info
    }

    fn open(&self, fields: &mut FieldPointers) -> usize {
        self.iter().for_each(|value| fields.push::<T>(value));
        self.is_some().into()
    }

    unsafe fn build(variant: usize, fields: &mut FieldSource<'_>) -> Self {
        // SAFETY: the caller guarantees that `fields` yields one `T` for variant 1.
        (variant == 1).then(|| unsafe { fields.take() })
    }
}

// SAFETY: in all three functions, variant 0 is `Ok` with one `T`, and variant 1 is `Err` with one
// `E`.
unsafe impl<T: Any, E: Any> Structured for Result<T, E> {
    fn form() -> TypeInfo {
        let mut type_info = TypeInfo::new::<Self>(Kind::Record("Result"));
        type_info
            .add_variant("Ok")
            .add_field::<T>("0")
            .add_variant("Err")
            .add_field::<E>("0");
        type_info
    }

    fn open(&self, fields: &mut FieldPointers) -> usize {
        match self {
            Ok(value) => fields.push::<T>(value),
            Err(error) => fields.push::<E>(error),
        }
        self.is_err().into()
    }

    unsafe fn build(variant: usize, fields: &mut FieldSource<'_>) -> Self {
        // SAFETY: the caller guarantees that `fields` yields a `T` for variant 0, and an `E` for
        // variant 1.
        unsafe {
            match variant {
                0 => Ok(fields.take()),
                _ => Err(fields.take()),
            }
        }
    }
}

macro_rules! impl_for_tuples {
    ([$($item:ident $index:tt)*]) => {};
    ([$($earlier:tt)*] $item:ident $index:tt $($later:tt)*) => {
        impl_for_tuples!(@one $($earlier)* $item $index);
        impl_for_tuples!([$($earlier)* $item $index] $($later)*);
    };
    (@one $($item:ident $index:tt)*) => {
        // SAFETY: all three functions list the tuple's elements in index order.
        unsafe impl<$($item: Any),*> Structured for ($($item,)*) {
            fn form() -> TypeInfo {
                let mut type_info = TypeInfo::new::<Self>(Kind::Record("tuple"));
                type_info.add_variant("")$(.add_field::<$item>(stringify!($index)))*;
                type_info
            }

            fn open(&self, fields: &mut FieldPointers) -> usize {
                $(fields.push::<$item>(&self.$index);)*
                0
            }

            unsafe fn build(_: usize, fields: &mut FieldSource<'_>) -> Self {
                // SAFETY: the caller guarantees that `fields` yields each element's type, in index
                // order.
                unsafe { ($(fields.take::<$item>(),)*) }
            }
        }

        impl<$($item: SlotType),*> SlotType for ($($item,)*) {
            fn register_types(types: &mut Types) {
                types.add::<Self>();
                $($item::register_types(types);)*
            }
        }
    };
}

impl_for_tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

// These register the element type even if a type alias hides it from the macros.
macro_rules! impl_slot_type_for_containers {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        impl<T: SlotType, $($generics)*> SlotType for $container {
            fn register_types(types: &mut Types) {
                types.add::<Self>();
                T::register_types(types);
            }
        }
    )*};
}

impl_slot_type_for_containers!(
    [] Vec<T>, [] VecDeque<T>, [] LinkedList<T>, [] Box<[T]>, [] Box<T>, [] Option<T>,
    [const N: usize] [T; N], [E: Any] Result<T, E>
);

// Every image can already clone these. They implement `SlotType` so that tuples of them do.
macro_rules! impl_slot_type_for_primitives {
    ($($leaf:ty),*) => {$(
        impl SlotType for $leaf {
            fn register_types(_: &mut Types) {}
        }
    )*};
}

impl_slot_type_for_primitives!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);
impl_slot_type_for_primitives!(f32, f64, bool, char, (), String, &'static str);

macro_rules! impl_slot_type_for_owners {
    ($($owner:ident),*) => {$(
        impl<C: ClassType + ?Sized> SlotType for $owner<C> {
            fn register_types(types: &mut Types) {
                types.referenced_classes.push(Compiled::of::<C>());
            }
        }
    )*};
}

impl_slot_type_for_owners!(Obj, Shared, Weak, Pool, Key);

//! The data and hooks that this feature adds to the core.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::sync::{Mutex, OnceLock};

use super::attributes::{ClassAttributes, SlotAttributes};
use super::codec::{Load, Save};
use super::history::KeyHistory;
use super::keys::Keys;
use crate::class::SerdeData;
use crate::support::features::Serde;
use crate::value::{Derives, OperationHooks, Ops, OpsOf};

impl SerdeData for Serde {
    type ClassAttributes = ClassAttributes;
    type SlotAttributes = SlotAttributes;
    type ClassState = Mutex<Option<Box<KeyHistory>>>;
    type LayoutState = OnceLock<Box<Keys>>;
}

/// A slot is skipped if the trait is in `Ops::known` and its function here is `None`.
#[derive(Clone, Copy, Default)]
pub(crate) struct SerdeOperations {
    pub(super) save: Option<Save>,
    pub(super) load: Option<Load>,
}

impl OperationHooks for Serde {
    type Operations = SerdeOperations;

    fn merge_operations(target: &mut Ops, other: &Ops) {
        if !target.known_traits.contains(Derives::Serialize) {
            target.serde.save = other.serde.save;
        }
        if !target.known_traits.contains(Derives::Deserialize) {
            target.serde.load = other.serde.load;
        }
    }

    unsafe fn add_common_operations(ops: &mut Ops, id: TypeId) {
        macro_rules! add_both_traits {
            ($($ty:ty),*) => {$(
                if id == TypeId::of::<$ty>() {
// SAFETY: the caller guarantees that `ops` is for the type with `id`, which is `$ty`.
                    unsafe { OpsOf::<$ty>::new(ops) }.add_serde_traits();
                }
            )*};
        }
        add_both_traits!(
            i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
        );
        add_both_traits!(bool, char, (), String, f32, f64);
        if id == TypeId::of::<&str>() {
            // SAFETY: the caller guarantees that `ops` is for the type with `id`, which is `&str`.
            unsafe { OpsOf::<&str>::new(ops) }.Serialize();
        }
    }
}

#[allow(missing_docs, non_snake_case)]
impl<T: Any> OpsOf<'_, T> {
    pub fn Serialize(&mut self) -> &mut Self
    where
        T: serde::Serialize,
    {
        self.0.serde.save = Some(Save::of::<T>());
        self.insert_trait(Derives::Serialize)
    }

    pub fn Deserialize(&mut self) -> &mut Self
    where
        T: serde::de::DeserializeOwned,
    {
        self.0.serde.load = Some(Load::of::<T>());
        self.insert_trait(Derives::Deserialize)
    }

    pub(crate) fn add_serde_traits(&mut self) -> &mut Self
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.Serialize().Deserialize()
    }
}

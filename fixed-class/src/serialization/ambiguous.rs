//! Keys without a mark that have denoted several values.
//!
//! In a text format, such a key denotes its oldest value, since later ones are marked. Format 1 has
//! no marks, so if the oldest value is inconsistent with the other keys, the key denotes the newest
//! value that they allow. A binary format marks every key, so an unmarked key there implies format 1.

use std::any::TypeId;

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer};
use serde_content::Value as Buffer;

use super::history::KeyUse;
use super::load::SlotValueSeed;
use super::save::describe_slot;
use super::scope::is_loading_format_1;
use super::values::SavedValues;
use crate::class::LayoutSlot;
use crate::value::{ErasedBox, Ops};
use crate::{Error, ErrorKind};

/// The value of an ambiguous key, until the instance's other keys are known.
pub(super) struct PendingValue {
    /// Oldest first. It is not empty.
    uses: Vec<KeyUse>,
    data: PendingData,
}

enum PendingData {
    Loaded(ErasedBox),
    /// The value's type is not yet determined.
    Buffered(Buffer<'static>),
}

/// Reads a [`PendingValue`] for these uses.
pub(super) struct PendingSeed(pub(super) Vec<KeyUse>);

impl<'de> DeserializeSeed<'de> for PendingSeed {
    type Value = PendingValue;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<PendingValue, D::Error> {
        let uses = self.0;
        let oldest = uses[0].slot;
        let is_retyped = uses
            .iter()
            .any(|key_use| !key_use.slot.ty.is_same_type(&oldest.ty));
        let newest = uses[uses.len() - 1].slot;
        let is_bufferable = is_scalar(oldest) || uses[0].is_alias && is_scalar(newest);
        let data = if !deserializer.is_human_readable() || is_loading_format_1() {
            PendingData::Loaded(SlotValueSeed(newest).deserialize(deserializer)?)
        } else if is_retyped && is_bufferable {
            PendingData::Buffered(Buffer::deserialize(deserializer)?)
        } else {
            PendingData::Loaded(SlotValueSeed(oldest).deserialize(deserializer)?)
        };
        Ok(PendingValue { uses, data })
    }
}

/// Whether the slot's type can be loaded exactly from a `Buffer`. Buffering loses format-specific
/// information, such as that a map's keys are numbers or that a string is a `char`.
fn is_scalar(slot: &LayoutSlot) -> bool {
    let inexact = [
        TypeId::of::<i128>(),
        TypeId::of::<u128>(),
        TypeId::of::<char>(),
    ];
    Ops::from_common_type(slot.ty.id()).serde.load.is_some() && !inexact.contains(&slot.ty.id())
}

impl PendingValue {
    /// Inserts each of `pending` into `values`, under the slot that it was saved from.
    pub(super) fn assign_all(
        pending: Vec<Self>,
        values: &mut SavedValues,
        is_human_readable: bool,
    ) -> Result<(), Error> {
        let oldest_uses = || pending.iter().map(|value| &value.uses[0]);
        let are_oldest_possible = is_human_readable
            && !is_loading_format_1()
            && values.can_coexist_with(oldest_uses())
            && pending
                .iter()
                .all(|value| value.is_loadable_as(&value.uses[0]));
        let is_pending = |value_id| {
            let mut newest_uses = pending.iter().filter_map(|value| value.uses.last());
            newest_uses.any(|key_use| key_use.slot.value_id == value_id)
        };
        let last_layout = values.find_last_possible_layout(is_pending)?;
        for value in pending {
            let mut uses_newest_first = value.uses.iter().rev();
            let newest = uses_newest_first
                .find(|key_use| key_use.first_layout <= last_layout && !key_use.is_alias);
            let key_use = match newest {
                Some(newest) if !are_oldest_possible => newest,
                _ => &value.uses[0],
            }
            .clone();
            let loaded = value.into_value_of(&key_use).map_err(|cause| {
                let context = describe_slot(values.get_class(), key_use.slot);
                Error::new(cause.kind(), context).caused_by(cause)
            })?;
            values.insert((&key_use).into(), loaded)?;
        }
        Ok(())
    }

    fn is_loadable_as(&self, key_use: &KeyUse) -> bool {
        match &self.data {
            PendingData::Loaded(value) => value.ty().is_same_type(&key_use.slot.ty),
            PendingData::Buffered(buffer) => load_buffer(buffer.clone(), key_use).is_ok(),
        }
    }

    fn into_value_of(self, key_use: &KeyUse) -> Result<ErasedBox, Error> {
        match self.data {
            PendingData::Loaded(value) if value.ty().is_same_type(&key_use.slot.ty) => Ok(value),
            PendingData::Loaded(_) => {
                let type_name = &key_use.mark.type_name;
                let message = format!(
                    "its key does not say that the value is a `{type_name}`, and a redefinition has retyped it"
                );
                Err(Error::new(ErrorKind::WrongType, message))
            }
            PendingData::Buffered(buffer) => load_buffer(buffer, key_use),
        }
    }
}

fn load_buffer(buffer: Buffer<'static>, key_use: &KeyUse) -> Result<ErasedBox, Error> {
    let source = serde_content::Deserializer::new(buffer);
    SlotValueSeed(key_use.slot)
        .deserialize(source.human_readable().coerce_numbers())
        .map_err(super::scope::take_cause)
}

//! Resolves the values in a file to the layout that they were saved from, and fills in defaults.
//!
//! The `unsafe` relies on the invariant of `ErasedBox`: it holds a value of its recorded type.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};

use super::assemble::SlotValues;
use super::flattened_slots::{BufferedEntries, FlatLoad};
use super::history::KeyUse;
use super::keys::{Keys, get_plain_key, is_loaded};
use super::load::create_default;
use super::lookup::MatchedSlot;
use super::save::{add_slot_context, describe_slot};
use super::scope::is_loading_format_1;
use crate::class::matching::MatchPriority;
use crate::class::{Class, DefaultInputs, Layout, LayoutId, LayoutSlot, ValueId};
use crate::value::{Derives, ErasedBox};
use crate::{Error, ErrorKind};

/// The values of one stored instance. Their slots may belong to different layouts of its class.
pub(super) struct SavedValues {
    live: &'static Layout,
    /// Keyed by value ID.
    values: BTreeMap<ValueId, (MatchPriority, &'static LayoutSlot, ErasedBox)>,
    /// The IDs of the first and the last layout that can have saved all the keys.
    first_layout: LayoutId,
    last_layout: LayoutId,
    /// The first key that denotes no slot.
    unknown_key: Option<String>,
    /// The entries for flattened slots, if the class has had one and the format is human-readable.
    buffered: Option<BufferedEntries>,
}

impl SavedValues {
    pub(super) fn new(live: &'static Layout) -> Self {
        Self {
            live,
            values: BTreeMap::new(),
            first_layout: LayoutId::NONE,
            last_layout: live.id,
            unknown_key: None,
            buffered: None,
        }
    }

    pub(super) fn get_class(&self) -> Class {
        self.live.class
    }

    pub(super) fn record_unknown_key(&mut self, key: &str) {
        self.unknown_key.get_or_insert_with(|| key.to_owned());
    }

    pub(super) fn buffer_entry(&mut self, key: String, value: serde_content::Value<'static>) {
        self.buffered.get_or_insert_default().push(key, value);
    }

    /// Loads the flattened slots of the live layout, and returns the first key that none has read.
    pub(super) fn load_flattened_slots(&mut self) -> Result<Option<String>, Error> {
        let (live, buffered) = (self.live, self.buffered.get_or_insert_default());
        for allows_catch_all in [false, true] {
            let flattened = live.slots.iter().filter(|slot| is_loaded_flat(slot));
            for slot in flattened {
                if !self.values.contains_key(&slot.value_id)
                    && let FlatLoad::Loaded(value) = buffered
                        .load_slot(slot, allows_catch_all)
                        .map_err(|cause| add_slot_context(live, slot, cause))?
                {
                    self.values
                        .insert(slot.value_id, (MatchPriority::Current, slot, value));
                }
            }
        }
        Ok(buffered.find_unread_key().map(str::to_owned))
    }

    /// Whether to load the value for `matched`. Any other match takes precedence over an unqualified
    /// one.
    pub(super) fn is_needed(&self, matched: MatchedSlot) -> Result<bool, Error> {
        let Some((existing_priority, ..)) = self.values.get(&matched.slot.value_id) else {
            return Ok(true);
        };
        if (*existing_priority == MatchPriority::Unqualified)
            != (matched.priority == MatchPriority::Unqualified)
        {
            return Ok(*existing_priority == MatchPriority::Unqualified);
        }
        let message = format!("a key gives slot `{}` a second value", matched.slot.name());
        Err(Error::new(ErrorKind::SlotClash, message))
    }

    pub(super) fn insert(&mut self, matched: MatchedSlot, value: ErasedBox) -> Result<(), Error> {
        if self.is_needed(matched)? {
            self.first_layout = self.first_layout.max(matched.first_layout);
            self.last_layout = self.last_layout.min(matched.last_layout);
            let entry = (matched.priority, matched.slot, value);
            self.values.insert(matched.slot.value_id, entry);
        }
        Ok(())
    }

    /// Whether one layout can have saved these values and `uses`.
    pub(super) fn can_coexist_with<'a>(
        &self,
        mut uses: impl Iterator<Item = &'a KeyUse> + Clone,
    ) -> bool {
        let first_layouts = uses.clone().map(|key_use| key_use.first_layout);
        let first_layout = first_layouts.fold(self.first_layout, LayoutId::max);
        let mut value_ids = BTreeSet::from_iter(self.values.keys().copied());
        uses.all(|key_use| {
            key_use.last_layout >= first_layout && value_ids.insert(key_use.slot.value_id)
        })
    }

    /// The ID of the newest layout that can have saved the instance, given which keys are absent.
    pub(super) fn find_last_possible_layout(
        &self,
        is_pending: impl Fn(ValueId) -> bool,
    ) -> Result<LayoutId, Error> {
        let keys = Keys::of(self.live)?;
        let absent = self.live.slots.iter().enumerate().filter(|(_, slot)| {
            self.is_absent(slot) && !is_pending(slot.value_id) && slot.def.serde.skip_if.is_none()
        });
        let first_layouts = absent.map(|(index, _)| keys.get_first_layout(index));
        let excluded = first_layouts.filter(|&layout| layout > self.first_layout);
        Ok(excluded.fold(self.last_layout, |last, layout| {
            last.min(LayoutId(layout.0 - 1))
        }))
    }

    /// Whether a layout that has the slot would have saved it, and the file has no value for it.
    fn is_absent(&self, slot: &LayoutSlot) -> bool {
        let ops = &slot.def.ops;
        is_loaded(slot)
            && (ops.serde.save.is_some() || !ops.known_traits.contains(Derives::Serialize))
            && !self.contains(slot)
            // Format 1 applied `skip_serializing_if` to added slots too.
            && !(slot.def.serde.skip_if.is_some() && is_loading_format_1())
    }

    pub(super) fn contains(&self, slot: &LayoutSlot) -> bool {
        self.values.contains_key(&slot.value_id)
    }

    /// The layout that the instance was saved from, and a value for each of its slots. The values
    /// of other layouts' slots follow those.
    pub(super) fn into_saved_values(mut self) -> Result<(&'static Layout, SlotValues), Error> {
        if self.values.len() == self.live.slots.len()
            && self
                .values
                .keys()
                .all(|&value_id| self.live.find_by_value_id(value_id).is_some())
        {
            let values = self
                .values
                .into_values()
                .map(|(_, slot, value)| (slot, value));
            return Ok((self.live, values.collect()));
        }
        let mut defaults = BTreeMap::new();
        let layout = self.find_saved_layout(&mut defaults)?;
        let mut values = Vec::with_capacity(layout.slots.len());
        for slot in &layout.slots {
            let value = match (
                self.values.remove(&slot.value_id),
                defaults.remove(&slot.value_id),
            ) {
                (Some((.., value)), _) | (None, Some(value)) => value,
                (None, None) => self.create_default(layout, slot, &values, &defaults)?,
            };
            values.push((slot, value));
        }
        let other_values = self.values.into_values();
        values.extend(other_values.map(|(_, slot, value)| (slot, value)));
        Ok((layout, values))
    }

    /// Returns the newest layout that predates each added slot that is missing from the file.
    /// `defaults` receives the values of the absent slots that were removed after that layout.
    fn find_saved_layout(
        &self,
        defaults: &mut BTreeMap<ValueId, ErasedBox>,
    ) -> Result<&'static Layout, Error> {
        let mut layout = self.live;
        loop {
            // A slot that is never saved is absent if the keys show that the file is older.
            let is_newer = |slot: &LayoutSlot| {
                slot.addition
                    .is_some_and(|addition| addition.old_layout.id >= self.last_layout)
            };
            let absent = layout
                .slots
                .iter()
                .filter(|slot| self.is_absent(slot) || is_newer(slot) && !self.contains(slot));
            let additions = absent.filter_map(|slot| slot.addition);
            let Some(previous) = additions
                .map(|addition| addition.old_layout)
                .max_by_key(|layout| layout.id)
            else {
                return Ok(layout);
            };
            let removed = previous.slots.iter().filter(|slot| {
                slot.addition.is_none()
                    && layout.find_by_value_id(slot.value_id).is_none()
                    && !self.values.contains_key(&slot.value_id)
            });
            for slot in removed {
                match self.create_default(previous, slot, &[], defaults) {
                    Ok(value) => _ = defaults.insert(slot.value_id, value),
                    // The file is newer than `previous`, and only omits a slot that has a default.
                    Err(_) if !self.has_values_removed_before(layout) => return Ok(layout),
                    Err(error) => return Err(error),
                }
            }
            layout = previous;
        }
    }

    fn has_values_removed_before(&self, layout: &Layout) -> bool {
        let mut value_ids = self.values.keys();
        value_ids.any(|&value_id| {
            value_id < layout.value_id_end && layout.find_by_value_id(value_id).is_none()
        })
    }

    /// The value of a slot of `layout` whose key is absent. Its default can read `self.values`, and the
    /// values that have been moved to `assigned` or created in `defaults`.
    fn create_default(
        &self,
        layout: &'static Layout,
        slot: &'static LayoutSlot,
        assigned: &[(&'static LayoutSlot, ErasedBox)],
        defaults: &BTreeMap<ValueId, ErasedBox>,
    ) -> Result<ErasedBox, Error> {
        let current = self.live.find_by_value_id(slot.value_id).unwrap_or(slot);
        let mut flattening_error = None;
        // A flattened slot that a redefinition has removed is loaded only here, for a migration.
        if let Some(buffered) = self.buffered.as_ref().filter(|_| is_loaded_flat(current)) {
            let add_context = |cause| add_slot_context(layout, slot, cause);
            match buffered.load_slot(current, true).map_err(add_context)? {
                FlatLoad::Loaded(value) => return Ok(value),
                FlatLoad::Absent(cause) => flattening_error = Some(add_context(cause)),
                FlatLoad::Deferred => {}
            }
        }
        let find_value = |input: &'static LayoutSlot| {
            let assigned = assigned
                .iter()
                .find(|(slot, _)| slot.value_id == input.value_id);
            let value = (assigned.map(|(_, value)| value))
                .or_else(|| Some(&self.values.get(&input.value_id)?.2))
                .or_else(|| defaults.get(&input.value_id));
            Ok(value
                .filter(|value| input.ty.is_same_type(value.ty()))
                .map(ErasedBox::as_ptr))
        };
        // SAFETY: `find_value` checks the type of each value, and borrows it for this whole call.
        let inputs = unsafe { DefaultInputs::new(layout, &find_value) };
        let attributes = &current.def.serde;
        let may_be_omitted = attributes.default.is_some() || attributes.skip_if.is_some();
        let problem = match &self.unknown_key {
            Some(key) if attributes.has_migration && is_loaded(current) => {
                format!("has a `migrate`, which cannot read the saved key `{key}` of unknown type")
            }
            None if attributes.has_migration && is_loaded(current) && !may_be_omitted => {
                "has a `migrate`, which runs only in a reload".to_owned()
            }
            _ => match (create_default(current, &inputs)?, flattening_error) {
                (Some(value), _) => return Ok(value),
                (None, Some(error)) => return Err(error),
                (None, None) => "has no default".to_owned(),
            },
        };
        let (slot_name, key) = (
            describe_slot(layout.class, slot),
            get_plain_key(layout, slot),
        );
        let message = format!("{slot_name} {problem}, and there is no key `{key}`");
        Err(Error::new(ErrorKind::MissingValue, message))
    }
}

fn is_loaded_flat(slot: &LayoutSlot) -> bool {
    slot.def.serde.is_flattened && is_loaded(slot)
}

//! The keys under which a class's slots are stored.

use std::collections::HashMap;

use super::history::KeyHistory;
use super::lookup::MatchedSlot;
use super::names::{find_best_matches, get_short_name, get_stored_name};
use crate::class::matching::{KeyMatcher, MatchPriority};
use crate::class::{Layout, LayoutId, LayoutSlot};
use crate::{Error, ErrorKind};

#[derive(Default)]
struct SlotKeys {
    /// The key in human-readable formats. It has a mark only if the plain key denotes an earlier
    /// value.
    text: String,
    /// The key in binary formats, which always has a mark.
    marked: String,
    /// The ID of the first layout that had the slot's value under this key.
    first_layout: LayoutId,
}

pub(crate) struct Keys {
    layout: &'static Layout,
    /// One for each slot.
    slot_keys: Vec<SlotKeys>,
    /// The slot index for each key that is unambiguous regardless of the instance's other keys.
    current: HashMap<String, usize>,
    matcher: KeyMatcher,
    /// A key that matches no slot may belong to a flattened slot of this or an earlier layout.
    pub(super) has_flattened_slot: bool,
}

fn get_serialized_name(slot: &LayoutSlot) -> &str {
    slot.def.serde.name.unwrap_or(slot.name())
}

pub(super) fn is_loaded(slot: &LayoutSlot) -> bool {
    slot.def.ops.serde.load.is_some() || slot.def.serde.load_with.is_some()
}

pub(super) fn is_stored(slot: &LayoutSlot) -> bool {
    slot.def.ops.serde.save.is_some() || is_loaded(slot)
}

/// The slot's key without a mark. A private slot's key is qualified with its class. Otherwise a slot
/// with the same name, added later to another class of the hierarchy, could receive its value.
pub(super) fn get_plain_key(layout: &Layout, slot: &LayoutSlot) -> String {
    if let Some(key) = slot.def.serde.key {
        return key.to_owned();
    }
    let owner = get_short_name(slot.owner);
    if slot.def.is_public() {
        get_serialized_name(slot).to_owned()
    } else if layout
        .precedence
        .iter()
        .all(|&class| class == slot.owner || get_short_name(class) != owner)
    {
        format!("{owner}::{}", get_serialized_name(slot))
    } else {
        format!(
            "{}::{}",
            get_stored_name(slot.owner),
            get_serialized_name(slot)
        )
    }
}

pub(super) fn list_earlier_names(slot: &LayoutSlot) -> impl Iterator<Item = &str> {
    slot.def
        .former_names
        .iter()
        .chain(slot.def.serde.aliases.iter().copied())
}

impl Keys {
    pub(super) fn of(layout: &'static Layout) -> Result<&'static Self, Error> {
        if let Some(keys) = layout.serde_state.get() {
            return Ok(keys);
        }
        let keys = Self::new(layout)?;
        Ok(layout.serde_state.get_or_init(|| Box::new(keys)))
    }

    fn new(layout: &'static Layout) -> Result<Self, Error> {
        let mut keys = Self {
            layout,
            slot_keys: Vec::from_iter(layout.slots.iter().map(|_| SlotKeys::default())),
            current: HashMap::new(),
            matcher: KeyMatcher::default(),
            has_flattened_slot: KeyHistory::read(layout, |history| history.has_flattened_slot),
        };
        for (slot_index, slot) in layout
            .slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| is_stored(slot))
        {
            let key = get_plain_key(layout, slot);
            keys.matcher
                .insert(&key, MatchPriority::Current, slot_index);
            keys.find(&key)?;
            keys.add_slot_keys(key, slot_index);
            let has_unqualified_key = slot.def.is_public() || slot.def.serde.key.is_some();
            for earlier in list_earlier_names(slot) {
                let is_exact = has_unqualified_key || earlier.contains("::");
                keys.matcher.insert(
                    earlier,
                    if is_exact {
                        MatchPriority::Former
                    } else {
                        MatchPriority::Unqualified
                    },
                    slot_index,
                );
            }
            if !has_unqualified_key {
                keys.matcher.insert(
                    get_serialized_name(slot),
                    MatchPriority::Unqualified,
                    slot_index,
                );
            }
        }
        Ok(keys)
    }

    fn add_slot_keys(&mut self, plain: String, index: usize) {
        let (layout, value_id) = (self.layout, self.layout.slots[index].value_id);
        KeyHistory::read(layout, |history| {
            let uses = history.get_uses(&plain, layout);
            let position = uses
                .iter()
                .rposition(|key_use| key_use.slot.value_id == value_id);
            // A reload can rename the class in a private key, but then this layout is never saved.
            let Some(position) = position else { return };
            let marked = format!("{plain}{}", uses[position].mark);
            self.current.insert(marked.clone(), index);
            if uses.len() == 1 {
                self.current.insert(plain.clone(), index);
            }
            self.slot_keys[index] = SlotKeys {
                text: if position == 0 { &plain } else { &marked }.clone(),
                marked,
                first_layout: uses[position].first_layout,
            };
        });
    }

    /// The key under which the slot at `index` is saved.
    pub(super) fn get_saved_key(&self, index: usize, is_human_readable: bool) -> &str {
        let keys = &self.slot_keys[index];
        if is_human_readable {
            &keys.text
        } else {
            &keys.marked
        }
    }

    pub(super) fn get_first_layout(&self, index: usize) -> LayoutId {
        self.slot_keys[index].first_layout
    }

    pub(super) fn find_current(&self, key: &str) -> Option<MatchedSlot> {
        let index = *self.current.get(key)?;
        Some(MatchedSlot {
            slot: &self.layout.slots[index],
            priority: MatchPriority::Current,
            first_layout: self.get_first_layout(index),
            last_layout: self.layout.id,
        })
    }

    /// The index of the slot that `key` denotes, if any.
    pub(super) fn find(&self, key: &str) -> Result<Option<(usize, MatchPriority)>, Error> {
        let Some(candidate) = self.matcher.get(key) else {
            return self.find_qualified(key);
        };
        match candidate.conflicting_slot {
            Some(other) => Err(self.create_clash_error(key, candidate.slot_index, other)),
            None => Ok(Some((candidate.slot_index, candidate.priority))),
        }
    }

    /// Matches a `Class::slot` key whose slot has been renamed or made public, or whose class was
    /// renamed.
    fn find_qualified(&self, key: &str) -> Result<Option<(usize, MatchPriority)>, Error> {
        let Some((owner, slot_name)) = key.rsplit_once("::") else {
            return Ok(None);
        };
        let owners = find_best_matches(owner, &self.layout.precedence, None);
        let slots = self.layout.slots.iter().enumerate();
        let slots = slots.filter(|(_, slot)| is_stored(slot) && owners.contains(&slot.owner));
        let mut found = Vec::from_iter(
            slots
                .clone()
                .filter(|(_, slot)| get_serialized_name(slot) == slot_name),
        );
        if found.is_empty() {
            found.extend(
                slots.filter(|(_, slot)| list_earlier_names(slot).any(|name| name == slot_name)),
            );
        }
        match found[..] {
            [(slot, _), (conflicting_slot, _), ..] => {
                Err(self.create_clash_error(key, slot, conflicting_slot))
            }
            _ => Ok(found
                .first()
                .map(|&(slot, _)| (slot, MatchPriority::Former))),
        }
    }

    fn create_clash_error(&self, key: &str, slot: usize, conflicting_slot: usize) -> Error {
        let [a, b] = [slot, conflicting_slot].map(|slot_index| &self.layout.slots[slot_index]);
        let [a, b] = [a, b].map(|slot| format!("`{}::{}`", slot.owner, slot.name()));
        let message = format!(
            "in class `{}`, the key `{key}` matches both slot {a} and slot {b}",
            self.layout.class
        );
        Error::new(ErrorKind::SlotClash, message)
    }
}

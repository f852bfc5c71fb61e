//! Every value that a key has denoted in the layouts of one class, and the marks that distinguish
//! them.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, PoisonError};

use super::keys::{get_plain_key, is_stored, list_earlier_names};
use crate::class::{Layout, LayoutId, LayoutSlot};
use crate::value::{Tokens, TypePath, normalize_type_name};

/// What follows the name in a marked key: `name: type #edit_count @token`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Mark {
    pub(super) type_name: Arc<str>,
    /// How many run-time edits have replaced the key's value with another of this type. A program
    /// must repeat them before it can load the value.
    pub(super) edit_count: u32,
    /// Set if a change of the source has replaced the value. A later run starts from the changed
    /// source, so it ignores a token that it does not know.
    pub(super) token: Option<u32>,
}

impl Mark {
    /// Splits a marked key into its name and its mark.
    pub(super) fn parse_key(key: &str) -> Option<(&str, Self)> {
        let (name, mark) = key.rsplit_once(": ")?;
        let mut words = mark.split(' ').peekable();
        let type_name = words.next()?.into();
        let mut parse_number = |prefix| {
            let number = words.peek()?.strip_prefix(prefix)?.parse().ok()?;
            words.next().and(Some(number))
        };
        let mark = Self {
            type_name,
            edit_count: parse_number('#').unwrap_or(0),
            token: parse_number('@'),
        };
        words.next().is_none().then_some((name, mark))
    }
}

impl Display for Mark {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, ": {}", self.type_name)?;
        if self.edit_count != 0 {
            write!(f, " #{}", self.edit_count)?;
        }
        self.token.map_or(Ok(()), |token| write!(f, " @{token}"))
    }
}

/// The name of the slot's type in a mark. An owner's class argument is omitted, because each instance
/// is stored with its own class, which may have been renamed.
pub(super) fn get_type_name(slot: &LayoutSlot) -> String {
    const OWNERS: [&str; 6] = ["Obj", "Inline", "Shared", "Weak", "Pool", "Key"];
    let (mut name, mut tokens) = (String::new(), Tokens::new(slot.ty.name()));
    while let Some((_, text)) = tokens.next() {
        let base = TypePath::parse(text).base;
        if text.starts_with(concat!(env!("CARGO_CRATE_NAME"), "::")) && OWNERS.contains(&base) {
            name.push_str(if base == "Inline" { "Obj" } else { base });
            tokens.take_arguments();
        } else {
            name.push_str(text);
        }
    }
    normalize_type_name(&name)
}

/// One value that a key has denoted.
#[derive(Clone)]
pub(super) struct KeyUse {
    /// The value's slot, in the last layout that had it under this key.
    pub(super) slot: &'static LayoutSlot,
    pub(super) mark: Mark,
    /// The IDs of the first and the last layout that had it under this key.
    pub(super) first_layout: LayoutId,
    pub(super) last_layout: LayoutId,
    /// The key is only a `was` of the slot, and another slot has it as its name.
    pub(super) is_alias: bool,
}

#[derive(Default)]
pub(crate) struct KeyHistory {
    /// The ID of the newest layout that is recorded.
    last_layout: LayoutId,
    first_layout: Option<&'static Layout>,
    /// Some recorded layout has a flattened slot.
    pub(super) has_flattened_slot: bool,
    /// The uses of each key, oldest first.
    uses: HashMap<String, Vec<KeyUse>>,
    /// For each `was` or `alias`, the first layout and slot that declared it.
    aliases: HashMap<String, (&'static Layout, &'static LayoutSlot)>,
}

impl KeyHistory {
    /// Calls `read` with the history of `layout`'s class, which covers at least that layout.
    pub(super) fn read<R>(layout: &'static Layout, read: impl FnOnce(&Self) -> R) -> R {
        let history: &Mutex<Option<Box<Self>>> = &layout.class.0.key_history;
        let mut history = history.lock().unwrap_or_else(PoisonError::into_inner);
        let history = history.get_or_insert_default();
        let unrecorded = layout.list_history();
        let unrecorded =
            Vec::from_iter(unrecorded.take_while(|layout| layout.id > history.last_layout));
        for layout in unrecorded.into_iter().rev() {
            history.record_layout(layout);
        }
        read(history)
    }

    /// The values that `key` has denoted up to `layout`, oldest first.
    pub(super) fn get_uses(&self, key: &str, layout: &Layout) -> &[KeyUse] {
        let uses = self.uses.get(key).map_or(&[][..], Vec::as_slice);
        &uses[..uses.partition_point(|key_use| key_use.first_layout <= layout.id)]
    }

    /// The layouts that may know `key` as an earlier name of a slot, oldest first.
    pub(super) fn list_alias_layouts(&self, key: &str) -> [Option<&'static Layout>; 2] {
        [
            self.first_layout,
            self.aliases.get(key).map(|&(layout, _)| layout),
        ]
    }

    fn record_layout(&mut self, layout: &'static Layout) {
        let slots = layout.slots.iter().filter(|slot| is_stored(slot));
        let keyed_slots = Vec::from_iter(slots.map(|slot| (get_plain_key(layout, slot), slot)));
        for (key, slot) in &keyed_slots {
            // A run-time rename prepends a name that is already recorded, as are all older names.
            for alias in
                list_earlier_keys(key, slot).take_while(|alias| !self.uses.contains_key(alias))
            {
                self.aliases.entry(alias).or_insert((layout, slot));
            }
        }
        for (key, slot) in &keyed_slots {
            let uses = self.uses.entry(key.clone()).or_default();
            if let Some(&(alias_layout, aliased)) = self.aliases.get(key)
                && uses.is_empty()
                && aliased.value_id != slot.value_id
            {
                let alias_use = KeyUse::new(&[], alias_layout, aliased, || false);
                uses.push(KeyUse {
                    is_alias: true,
                    ..alias_use
                });
            }
            let is_added = slot
                .addition
                .is_some_and(|addition| addition.old_layout.id == self.last_layout);
            let is_earlier_key_of_other = || {
                let mut others = keyed_slots.iter().filter(|(other, _)| other != key);
                others.any(|(other, slot)| {
                    list_earlier_keys(other, slot).any(|earlier_key| earlier_key == *key)
                })
            };
            let mut existing = uses.iter_mut().rev().take_while(|_| !is_added);
            match existing.find(|existing| existing.slot.value_id == slot.value_id) {
                Some(existing) => (existing.slot, existing.last_layout) = (slot, layout.id),
                None => uses.push(KeyUse::new(uses, layout, slot, is_earlier_key_of_other)),
            }
        }
        self.has_flattened_slot |= (layout.slots.iter()).any(|slot| slot.def.serde.is_flattened);
        self.first_layout.get_or_insert(layout);
        self.last_layout = layout.id;
    }
}

/// The keys that the slot, whose key is now `key`, had under its earlier names, newest first.
fn list_earlier_keys<'a>(key: &'a str, slot: &'a LayoutSlot) -> impl Iterator<Item = String> {
    let owner = key.rsplit_once("::").filter(|_| !slot.def.is_public());
    list_earlier_names(slot).map(move |name| match owner {
        Some((owner, _)) if !name.contains("::") => format!("{owner}::{name}"),
        _ => name.to_owned(),
    })
}

impl KeyUse {
    /// `earlier` are the key's uses so far. `is_reused` says whether another slot of `layout` has
    /// the key as a `was`.
    fn new(
        earlier: &[Self],
        layout: &Layout,
        slot: &'static LayoutSlot,
        is_reused: impl Fn() -> bool,
    ) -> Self {
        let type_name = get_type_name(slot);
        let replaced = earlier
            .iter()
            .rfind(|key_use| *key_use.mark.type_name == type_name);
        let (edit_count, token) = match replaced.filter(|replaced| !replaced.is_alias) {
            None => {
                let is_reused = earlier
                    .first()
                    .is_some_and(|first| first.is_alias || is_reused());
                (0, is_reused.then_some(0))
            }
            Some(replaced) if is_made_by_reload(layout) => {
                (replaced.mark.edit_count, Some(create_reload_token(layout)))
            }
            Some(replaced) => (replaced.mark.edit_count + 1, None),
        };
        Self {
            slot,
            mark: Mark {
                type_name: type_name.into(),
                edit_count,
                token,
            },
            first_layout: layout.id,
            last_layout: layout.id,
            is_alias: false,
        }
    }
}

/// Whether a reload created `layout`. Only a reload changes the image of a class's definition.
fn is_made_by_reload(layout: &Layout) -> bool {
    let Some(previous_layout) = layout.relocation_plan.as_ref().map(|plan| plan.from) else {
        return false;
    };
    let mut classes = layout.precedence.iter().zip(&layout.definitions);
    classes.any(|(class, definition)| {
        let index = previous_layout
            .precedence
            .iter()
            .position(|earlier| earlier == class);
        index.is_some_and(|index| previous_layout.definitions[index].image != definition.image)
    })
}

/// Identifies the reload that made `layout`, and differs between runs of the program.
fn create_reload_token(layout: &Layout) -> u32 {
    let identity = (std::process::id(), std::ptr::from_ref(layout).addr());
    BuildHasherDefault::<DefaultHasher>::new().hash_one(identity) as u32 | 1
}

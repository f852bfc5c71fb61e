//! The rules that match a new slot to the old slot whose value it keeps.
//!
//! | Operation | Old slots | A new slot matches | If the types differ |
//! |---|---|---|---|
//! | Redefinition | The class's live layout | its [`SlotId`], or else a public unfixed slot of its name that has left another class of the hierarchy | error |
//! | `change_class` | The instance's class | its `SlotId`, or else a public slot of its name that the new class lacks, if a constructor could set the new slot | error |
//! | `make!` on a base | The base's class | its `SlotId` | not possible |
//! | Reload | The class's declared slots; a type's fields or variants | a `was` that is new in this version, or else its name | conversion, migration or error |
//! | Deserialization | The keys of the input | by [`MatchPriority`] | migration or error |
//!
//! The first three compare layouts, through [`find_source_slot`]. A run-time `rename` keeps the
//! `SlotId`, so they need no former names. The last two compare names from another build, and a reload
//! then assigns each matched slot the old `SlotId` and commits a redefinition.
//!
//! `was = "old"` has one meaning: the value that had the name `old` before this declaration belongs
//! to this slot. That holds even if another slot now has the name `old`, and it does not apply to
//! values that the other slot has stored since. A reload tells the two apart with
//! [`list_pending_renames`], and serialization by a mark on the newer slot's key.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::{ClassId, Layout, LayoutSlot, SlotDef, SlotId};

/// The first three rows of the table.
#[derive(Clone, Copy)]
pub(crate) enum MatchRule {
    /// `owner` is the class that declares the new slot.
    Redefinition {
        owner: ClassId,
    },
    ChangeClass,
    Base,
}

/// The slot of `old_layout` whose value continues in `new`. `has_new_slot` says whether the new
/// layout has a slot ID.
///
/// `Err` holds a slot that matches by name and has another type.
#[inline]
pub(crate) fn find_source_slot(
    rule: MatchRule,
    old_layout: &'static Layout,
    new: &SlotDef,
    has_new_slot: impl Fn(SlotId) -> bool,
) -> Result<Option<&'static LayoutSlot>, &'static LayoutSlot> {
    if let Some(old) = old_layout.find_by_slot_id(new.id) {
        return Ok(Some(old));
    }
    let same_name = old_layout.find_by_name(&new.name).filter(|old| {
        let is_allowed = match rule {
            MatchRule::Redefinition { owner } => {
                new.is_public() && !new.is_fixed() && !old.def.is_fixed() && old.owner.id() != owner
            }
            MatchRule::ChangeClass => new.is_initializable(),
            MatchRule::Base => false,
        };
        is_allowed && !has_new_slot(old.def.id)
    });
    match same_name {
        Some(old) if !old.ty.is_same_type(&new.ty) => Err(old),
        same_name => Ok(same_name),
    }
}

/// The names in `former_names` that rename an old member to `name` in this version. `old_members`
/// has the name and the former names of each member of the previous version.
///
/// A `was` applies once, in the version that adds it. After that the name is free, although the
/// attribute may stay in the source.
pub(crate) fn list_pending_renames<'a>(
    name: &str,
    former_names: &[&'a str],
    old_members: &[(&str, Vec<&str>)],
) -> Vec<&'a str> {
    let is_applied = |former_name: &str| {
        old_members.iter().any(|(old_name, old_former_names)| {
            *old_name != former_name
                && old_former_names.contains(&former_name)
                && (*old_name == name || former_names.contains(old_name))
        })
    };
    let former_names = former_names.iter().copied();
    former_names.filter(|name| !is_applied(name)).collect()
}

/// Why a stored key denotes a slot. An earlier variant has precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MatchPriority {
    /// The slot is saved under the key.
    Current,
    /// The key is a `was` or an `alias` of the slot, or its name before a run-time rename.
    Former,
    /// The slot is private, and would have this key if it were public.
    Unqualified,
}

/// The best slot for one key, by its index in the layout.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) priority: MatchPriority,
    pub(crate) slot_index: usize,
    /// Another slot with the same priority.
    pub(crate) conflicting_slot: Option<usize>,
}

/// The slots of one layout by each key that may denote them.
#[derive(Default)]
pub(crate) struct KeyMatcher(HashMap<String, Candidate>);

impl KeyMatcher {
    pub(crate) fn insert(&mut self, key: &str, priority: MatchPriority, slot_index: usize) {
        let new = Candidate {
            priority,
            slot_index,
            conflicting_slot: None,
        };
        match self.0.entry(key.to_owned()) {
            Entry::Vacant(entry) => _ = entry.insert(new),
            Entry::Occupied(entry) => {
                let old = entry.into_mut();
                if priority < old.priority {
                    *old = new;
                } else if priority == old.priority && slot_index != old.slot_index {
                    old.conflicting_slot = Some(slot_index);
                }
            }
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<Candidate> {
        self.0.get(key).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_pending_renames_applies_a_former_name_once() {
        let before_rename = [("health", vec![])];
        assert_eq!(
            list_pending_renames("hp", &["health"], &before_rename),
            ["health"]
        );
        let after_reuse = [("hp", vec!["health"]), ("health", vec![])];
        assert!(list_pending_renames("hp", &["health"], &after_reuse).is_empty());
    }

    #[test]
    fn key_matcher_reports_conflicts_only_at_the_best_priority() {
        let mut matcher = KeyMatcher::default();
        matcher.insert("x", MatchPriority::Former, 0);
        matcher.insert("x", MatchPriority::Former, 1);
        assert_eq!(matcher.get("x").unwrap().conflicting_slot, Some(1));
        matcher.insert("x", MatchPriority::Current, 2);
        let best = matcher.get("x").unwrap();
        assert_eq!((best.slot_index, best.conflicting_slot), (2, None));
    }
}

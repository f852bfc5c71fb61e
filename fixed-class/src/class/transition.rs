//! Layout transitions: which values the next layout keeps, and how its added values are initialized.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::matching::{MatchRule, find_source_slot};
use super::resolve::ResolvedSlot;
use super::{Layout, LayoutSlot, Migration, ResolvedClass, SlotDef, SlotDefault, SlotId, ValueId};
use crate::placement::CELL_SIZE;
use crate::{Error, ErrorKind};

/// The slots that one commit reinitializes, from a migration or else from their default, even if the
/// previous layout has a value of that name.
pub(crate) type SlotInitializers = BTreeMap<SlotId, Option<Migration>>;

/// The addition of a value to a class that may already have instances.
pub(crate) struct SlotAddition {
    pub(crate) value_id: ValueId,
    /// The slot as it was added, with the default that it had then.
    pub(crate) def: Arc<SlotDef>,
    pub(crate) migration: Option<Migration>,
    pub(crate) old_layout: &'static Layout,
    /// The class's previous slot addition that has a migration.
    pub(crate) earlier_migration: Option<&'static SlotAddition>,
}

/// A compiled slot that was removed from a class with a `Drop`, and the last layout that had it.
#[derive(Clone, Copy)]
pub(crate) struct RetainedSlot {
    pub(crate) layout: &'static Layout,
    pub(crate) slot: &'static LayoutSlot,
}

pub(crate) enum ValueSource {
    Kept(&'static LayoutSlot),
    Default,
    Migrated(Migration),
}

pub(crate) struct LayoutTransition {
    pub(crate) old_layout: &'static Layout,
    /// One for each slot of the next layout.
    pub(crate) sources: Vec<ValueSource>,
}

/// The precomputed steps that relocate an instance from one layout to the next.
pub(crate) struct RelocationPlan {
    pub(crate) from: &'static Layout,
    /// The stored bytes of the kept slots, with adjacent ranges merged.
    pub(crate) copied_ranges: Box<[ByteRange]>,
    /// Slot indices in the new layout.
    pub(crate) added_slots: Box<[u16]>,
    /// The slots of the old layout whose values are discarded, and are boxed or need a drop.
    pub(crate) dropped_slots: Box<[&'static LayoutSlot]>,
    /// False if a migration may add values to the old instance, which these steps would not move.
    pub(crate) is_sufficient: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ByteRange {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) len: usize,
}

impl LayoutTransition {
    pub(crate) fn new(
        old_layout: &'static Layout,
        next: &ResolvedClass,
        initializers: &SlotInitializers,
    ) -> Result<Self, Error> {
        let sources = next.slots.iter().map(|slot| {
            let def = &slot.def;
            let kept = match initializers.get(&def.id) {
                Some(Some(migration)) => return Ok(ValueSource::Migrated(migration.clone())),
                Some(None) => None,
                None => find_kept_slot(old_layout, next, slot)?,
            };
            match (kept, &def.default) {
                (Some(old), _) => Ok(ValueSource::Kept(old)),
                (None, Some(SlotDefault::Independent(_))) => Ok(ValueSource::Default),
                // As a migration, it runs before any of its inputs is written.
                (None, Some(SlotDefault::Dependent(default))) => {
                    Ok(ValueSource::Migrated(default.migration.clone()))
                }
                (None, None) => Err(create_missing_value_error(old_layout.class.name(), def)),
            }
        });
        Ok(Self {
            old_layout,
            sources: sources.collect::<Result<_, _>>()?,
        })
    }

    /// For a class that is added after the redefinition, which therefore could not reject it. A slot
    /// that cannot keep a moved value starts from its default.
    pub(crate) fn for_new_class(
        old_layout: &'static Layout,
        next: &ResolvedClass,
        mut initializers: SlotInitializers,
    ) -> Self {
        for slot in &next.slots {
            if find_kept_slot(old_layout, next, slot).is_err() {
                initializers.entry(slot.def.id).or_insert(None);
            }
        }
        Self::new(old_layout, next, &initializers)
            .expect("the commit checked that each new slot has a source")
    }

    /// The slots of the old layout whose values are discarded.
    pub(crate) fn list_dropped_slots(&self) -> impl Iterator<Item = &'static LayoutSlot> {
        let kept =
            super::layout::collect_sorted(self.sources.iter().filter_map(|source| match source {
                ValueSource::Kept(old) => Some(old.value_id),
                _ => None,
            }));
        self.old_layout
            .slots
            .iter()
            .filter(move |old| kept.binary_search(&old.value_id).is_err())
    }

    /// The slots of the old layout whose slot ID or value is not kept.
    pub(crate) fn list_ended_slots(
        &self,
        next: &ResolvedClass,
    ) -> impl Iterator<Item = &'static LayoutSlot> {
        let transferred_slots =
            self.sources
                .iter()
                .zip(&next.slots)
                .filter_map(|(source, slot)| match source {
                    ValueSource::Kept(old) if old.def.id != slot.def.id => Some(*old),
                    _ => None,
                });
        self.list_dropped_slots().chain(transferred_slots)
    }

    /// Whether a new value is computed from the old ones, which must therefore not be written before that.
    pub(crate) fn has_migrations(&self) -> bool {
        self.sources
            .iter()
            .any(|source| matches!(source, ValueSource::Migrated(_)))
    }

    /// The removed compiled slots whose values a `Drop` of the next layout may read.
    pub(super) fn list_retained_slots(&self, next: &ResolvedClass) -> Box<[RetainedSlot]> {
        if next.definitions.iter().all(|class| class.drop.is_none()) {
            return Box::default();
        }
        let layout = self.old_layout;
        let removed = self
            .list_ended_slots(next)
            .filter(|slot| slot.def.is_compiled);
        // A reload that removes a slot also replaces the code that read it.
        let removed = removed.filter(|slot| {
            let old = layout.precedence.iter().zip(&layout.definitions);
            let mut new = next.precedence.iter().zip(&next.definitions);
            let image = old
                .filter(|(class, _)| **class == slot.owner)
                .map(|(_, old)| old.image)
                .next();
            new.any(|(&id, new)| id == slot.owner.id() && Some(new.image) == image)
        });
        let is_superseded = |old: &LayoutSlot| {
            next.slots.iter().zip(&self.sources).any(|(slot, source)| {
                let has_value =
                    matches!(source, ValueSource::Kept(kept) if kept.value_id == old.value_id);
                slot.def.id == old.def.id || has_value && slot.def.is_compiled
            })
        };
        (layout.retained.iter().copied())
            .chain(removed.map(|slot| RetainedSlot { layout, slot }))
            .filter(|retained| !is_superseded(retained.slot))
            .collect()
    }

    /// Sets the `value_id` and `addition` of `slots`. Returns the next layout's `value_id_end`,
    /// `last_migration` and `relocation_plan`.
    pub(super) fn apply(
        self,
        slots: &mut [LayoutSlot],
    ) -> (
        ValueId,
        Option<&'static SlotAddition>,
        Option<RelocationPlan>,
    ) {
        let old_layout = self.old_layout;
        let dropped_slots = self
            .list_dropped_slots()
            .filter(|old| old.location.boxed || old.ty.needs_drop())
            .collect();
        let is_sufficient = !self.sources.iter().any(
            |source| matches!(source, ValueSource::Migrated(migration) if migration.reads_added_slots),
        );
        let (mut value_id_end, mut last_migration) =
            (old_layout.value_id_end, old_layout.last_migration);
        let (mut copied_ranges, mut added_slots) = (Vec::new(), Vec::new());
        for ((index, slot), source) in (0..).zip(slots).zip(self.sources) {
            let migration = match source {
                ValueSource::Kept(old) => {
                    (slot.value_id, slot.addition) = (old.value_id, old.addition);
                    let len = if slot.location.boxed {
                        CELL_SIZE
                    } else {
                        slot.ty.size()
                    };
                    copied_ranges.push(ByteRange {
                        from: old.location.offset(),
                        to: slot.location.offset(),
                        len,
                    });
                    continue;
                }
                ValueSource::Default => None,
                ValueSource::Migrated(migration) => Some(migration),
            };
            let addition = &*Box::leak(Box::new(SlotAddition {
                value_id: value_id_end,
                def: Arc::clone(&slot.def),
                migration,
                old_layout,
                earlier_migration: last_migration,
            }));
            if addition.migration.is_some() {
                last_migration = Some(addition);
            }
            (slot.value_id, slot.addition) = (addition.value_id, Some(addition));
            value_id_end.0 += 1;
            added_slots.push(index);
        }
        copied_ranges.retain(|range| range.len != 0);
        copied_ranges.sort_unstable();
        copied_ranges.dedup_by(|next, range| {
            let adjacent = (next.from, next.to) == (range.from + range.len, range.to + range.len);
            range.len += if adjacent { next.len } else { 0 };
            adjacent
        });
        let plan = RelocationPlan {
            from: old_layout,
            copied_ranges: copied_ranges.into(),
            added_slots: added_slots.into(),
            dropped_slots,
            is_sufficient,
        };
        (value_id_end, last_migration, Some(plan))
    }
}

/// The slot of `old_layout` whose value `slot` keeps.
fn find_kept_slot(
    old_layout: &'static Layout,
    next: &ResolvedClass,
    slot: &ResolvedSlot,
) -> Result<Option<&'static LayoutSlot>, Error> {
    let def = &slot.def;
    let create_error = |kind, old: &LayoutSlot, problem: &str| {
        let (name, class, owner) = (&def.name, old_layout.class, old.owner);
        let message = format!(
            "slot `{name}` of class `{class}` would move from `{owner}` and {problem}; convert its values with `migrate`, or remove it in an earlier commit"
        );
        Error::new(kind, message)
    };
    let rule = MatchRule::Redefinition { owner: slot.owner };
    let has_new_slot = |id| next.slots.iter().any(|slot| slot.def.id == id);
    let kept = find_source_slot(rule, old_layout, def, has_new_slot).map_err(|old| {
        let problem = format!("change from `{}` to `{}`", old.ty.name(), def.ty.name());
        create_error(ErrorKind::WrongType, old, &problem)
    })?;
    let Some(old) = kept.filter(|old| old.def.id != def.id) else {
        return Ok(kept);
    };
    // `slots_mut` locates compiled slots one by one, and a commit may occur between two lookups. If
    // two of them ever shared a value, it could return aliasing references.
    if def.static_offset.is_some()
        && let Some(compiled) = (old_layout.list_history())
            .map_while(|layout| layout.find_by_value_id(old.value_id))
            .find(|earlier| earlier.def.is_compiled)
        && compiled.def.id != def.id
    {
        let problem = "take the value of another compiled slot";
        return Err(create_error(ErrorKind::SlotClash, old, problem));
    }
    Ok(Some(old))
}

pub(crate) fn create_missing_value_error(class: &str, slot: &SlotDef) -> Error {
    let message = format!(
        "instances of `{class}` would have no value for slot `{}`; give it a default or a migration",
        slot.name
    );
    Error::new(ErrorKind::MissingValue, message)
}

//! What classes and instances should be, as plain maps that are brought up to date at once.

use std::collections::{BTreeMap, BTreeSet};

use super::values::Kind;

#[derive(Clone, Debug)]
pub struct Slot {
    /// Stays through a rename, and changes with a retype.
    pub id: u64,
    pub kind: Kind,
    pub default: u8,
    pub is_fixed: bool,
}

#[derive(Clone, Default)]
pub struct Definition {
    /// Only earlier classes, so that there is no cycle.
    pub parents: Vec<usize>,
    pub slots: BTreeMap<String, Slot>,
}

#[derive(Clone, Default)]
pub struct Classes(pub Vec<Definition>);

/// The slot's ID, the name of the old slot that it is computed from, and a number to add.
pub type Migration = (u64, String, u8);

#[derive(Clone, PartialEq, Debug)]
pub struct Instance {
    pub class: usize,
    pub values: BTreeMap<String, u8>,
}

impl Classes {
    pub fn ancestors(&self, class: usize) -> BTreeSet<usize> {
        let inherited = self.0[class]
            .parents
            .iter()
            .flat_map(|&parent| self.ancestors(parent));
        inherited.chain([class]).collect()
    }

    fn all_slots(&self, class: usize) -> impl Iterator<Item = (&String, &Slot)> {
        self.ancestors(class)
            .into_iter()
            .flat_map(|ancestor| &self.0[ancestor].slots)
    }

    pub fn slots(&self, class: usize) -> BTreeMap<&String, &Slot> {
        self.all_slots(class).collect()
    }

    pub fn has_clash(&self) -> bool {
        (0..self.0.len()).any(|class| self.slots(class).len() != self.all_slots(class).count())
    }

    pub fn fixed_slots(&self) -> Vec<BTreeSet<u64>> {
        let fixed = |class| {
            self.all_slots(class)
                .filter(|(_, slot)| slot.is_fixed)
                .map(|(_, slot)| slot.id)
        };
        (0..self.0.len())
            .map(|class| fixed(class).collect())
            .collect()
    }

    /// Whether `next` replaces a slot with one of another type and class, with no migration.
    pub fn retypes_moved_slot(&self, next: &Self, migration: Option<&Migration>) -> bool {
        (0..self.0.len()).any(|class| {
            let (before, after) = (self.slots(class), next.slots(class));
            next.all_slots(class).any(|(name, new)| {
                before.get(name).is_some_and(|old| {
                    old.kind != new.kind
                        && migration.is_none_or(|(id, ..)| *id != new.id)
                        && before.values().all(|slot| slot.id != new.id)
                        && after.values().all(|slot| slot.id != old.id)
                })
            })
        })
    }

    /// An instance whose slots have the values that `given` has for them, or else their defaults.
    pub fn make(&self, class: usize, given: impl Fn(&String, &Slot) -> Option<u8>) -> Instance {
        let value = |name, slot: &Slot| slot.kind.holds(given(name, slot).unwrap_or(slot.default));
        let values = self
            .all_slots(class)
            .map(|(name, slot)| (name.clone(), value(name, slot)));
        Instance {
            class,
            values: values.collect(),
        }
    }

    /// What becomes of `old` when these classes are redefined as `next`.
    pub fn follow(&self, next: &Self, old: &Instance, migration: Option<&Migration>) -> Instance {
        let (before, after) = (self.slots(old.class), next.slots(old.class));
        next.make(old.class, |name, slot| {
            if let Some((_, source, more)) = migration.filter(|(id, ..)| *id == slot.id) {
                return Some(old.values[source].wrapping_add(*more));
            }
            let same = before.iter().find(|(_, old)| old.id == slot.id);
            let is_heir =
                |old: &Slot| old.kind == slot.kind && after.values().all(|new| new.id != old.id);
            let namesake = before.get_key_value(name).filter(|(_, old)| is_heir(old));
            same.or(namesake).map(|(&name, _)| old.values[name])
        })
    }
}

//! Turning a list of edits into a class's next definition.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::class::{
    Access, Class, ClassId, Commit, Definition, Migration, Registry, SlotDef, SlotDefault,
};
use crate::support::error::suggest_name;
use crate::value::{Supplier, ValueType};
use crate::{Error, ErrorKind};

pub(super) enum Edit {
    Parents(Vec<Class>),
    Add(Arc<SlotDef>),
    Remove(String),
    Rename(String, String),
    Default(String, Supplier),
    Migrate(String, Migration),
}

impl Edit {
    pub(super) fn get_parents(&self) -> Option<&[Class]> {
        match self {
            Self::Parents(parents) => Some(parents),
            _ => None,
        }
    }
}

pub(super) struct Revision<'a> {
    registry: &'a mut Registry,
    commit: &'a mut Commit,
    class: ClassId,
    definition: Definition,
    /// The slots that were removed by name. One that is added again starts from its default.
    removed: Vec<Arc<SlotDef>>,
    /// The slots that replaced one of another type, each with the old type.
    retyped: Vec<(Arc<SlotDef>, ValueType)>,
}

impl<'a> Revision<'a> {
    /// Puts the next definition of each edited class in `commit`.
    pub(super) fn apply<'e>(
        registry: &mut Registry,
        commit: &mut Commit,
        edit_lists: impl IntoIterator<Item = (ClassId, &'e [Edit])>,
    ) -> Result<(), Error> {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for (class, edits) in edit_lists {
            classes.entry(class).or_default().extend(edits);
        }
        let mut retyped = Vec::new();
        for (&class, edits) in &classes {
            let mut revision = Revision::new(registry, commit, class);
            for edit in edits {
                match edit {
                    Edit::Parents(parents) => revision.set_parents(parents),
                    Edit::Add(slot) => revision.add_slot(slot)?,
                    Edit::Remove(name) => revision.remove_slot(name)?,
                    Edit::Rename(from, to) => revision.rename_slot(from, to)?,
                    Edit::Default(..) | Edit::Migrate(..) => {}
                }
            }
            retyped.push(std::mem::take(&mut revision.retyped));
            revision.finish();
        }
        // Defaults and migrations refer to the final slot names, so their order among the edits does
        // not matter.
        for ((&class, edits), retyped) in classes.iter().zip(retyped) {
            let mut revision = Revision::new(registry, commit, class);
            for edit in edits {
                match edit {
                    Edit::Default(name, default) => revision.set_default(name, default)?,
                    Edit::Migrate(name, migration) => revision.set_migration(name, migration)?,
                    _ => {}
                }
            }
            revision.check_converted(&retyped)?;
            revision.remove_unused_overrides();
            revision.finish();
        }
        Ok(())
    }

    fn new(registry: &'a mut Registry, commit: &'a mut Commit, class: ClassId) -> Self {
        Self {
            definition: Definition::clone(commit.get_definition(registry, class)),
            registry,
            commit,
            class,
            removed: Vec::new(),
            retyped: Vec::new(),
        }
    }

    fn is_new(&self) -> bool {
        self.class >= self.registry.get_next_class_id()
    }

    fn create_error(&self, kind: ErrorKind, slot: &str, problem: &str) -> Error {
        Error::new(
            kind,
            format!(
                "slot `{slot}` of class `{}` {problem}",
                self.definition.name
            ),
        )
    }

    fn set_parents(&mut self, parents: &[Class]) {
        // The roots are implied. Keeping `Object` would put it ahead of a parent added after it.
        let parents = parents.iter().map(|parent| parent.id());
        self.definition.parents = parents
            .filter(|id| ![ClassId::OBJECT, ClassId::INSTANCE].contains(id))
            .collect();
        if self.definition.parents.is_empty() && !self.definition.kind.is_local {
            self.definition.parents.push(ClassId::OBJECT);
        }
    }

    fn find_slot_index(&self, name: &str) -> Option<usize> {
        self.definition
            .slots
            .iter()
            .position(|slot| slot.name == name)
    }

    /// The index of the slot `name`, which the class must declare as public and writable.
    fn find_declared_slot(&self, name: &str) -> Result<usize, Error> {
        if let Some(slot_index) = self.find_slot_index(name) {
            return self
                .check_writable(&self.definition.slots[slot_index])
                .map(|()| slot_index);
        }
        Err(match self.find_inherited_slot(name) {
            Some((owner, _)) => self.create_error(
                ErrorKind::MissingSlot,
                name,
                &format!("is inherited; redefine `{}`", owner.name),
            ),
            None => {
                let public_slots = self.definition.slots.iter().filter(|slot| slot.is_public());
                let suggestion = suggest_name(name, public_slots.map(|slot| &*slot.name));
                Error::new(
                    ErrorKind::MissingSlot,
                    format!(
                        "class `{}` has no slot `{name}`{suggestion}",
                        self.definition.name
                    ),
                )
            }
        })
    }

    /// The parents may still form a cycle here.
    fn list_inherited_slots(&self) -> impl Iterator<Item = (&Definition, &Arc<SlotDef>)> {
        let mut pending = self.definition.parents.clone();
        let mut seen = BTreeSet::from([self.class]);
        let ancestors = std::iter::from_fn(move || {
            let class = std::iter::from_fn(|| pending.pop()).find(|&class| seen.insert(class))?;
            let definition = &**self.commit.get_definition(self.registry, class);

            pending.extend(&definition.parents);
            Some(definition)
        });
        ancestors.flat_map(|owner| owner.slots.iter().map(move |slot| (owner, slot)))
    }

    fn find_inherited_slot(&self, name: &str) -> Option<(&Definition, &Arc<SlotDef>)> {
        self.list_inherited_slots()
            .find(|(_, slot)| slot.name == name && slot.is_public())
    }

    /// Without this, every later definition would copy the overrides of removed slots. The overrides
    /// of the original definition are kept, because a compiled slot can be added again.
    fn remove_unused_overrides(&mut self) {
        if self.is_new() || self.definition.overrides.is_empty() {
            return;
        }
        let original = self
            .registry
            .get_original_definition(self.class)
            .overrides
            .iter();
        let inherited = self.list_inherited_slots().map(|(_, slot)| slot.id);
        let used_slot_ids =
            BTreeSet::from_iter(inherited.chain(original.map(|slot_override| slot_override.slot)));
        self.definition
            .overrides
            .retain(|slot_override| used_slot_ids.contains(&slot_override.slot));
    }

    fn check_writable(&self, slot: &SlotDef) -> Result<(), Error> {
        match slot.access {
            Access::Private => Err(self.create_error(
                ErrorKind::PrivateSlot,
                &slot.name,
                "is private, so it cannot be changed at run time",
            )),
            Access::ReadOnly => Err(self.create_error(
                ErrorKind::ReadOnlySlot,
                &slot.name,
                "is read-only, so it cannot be changed at run time",
            )),
            Access::Writable => Ok(()),
        }
    }

    fn check_unfixed(&self, slot: &SlotDef, change: &str) -> Result<(), Error> {
        if slot.is_fixed() {
            return Err(self.create_error(
                ErrorKind::FixedSlotChanged,
                &slot.name,
                &format!("is fixed, so it cannot be {change}"),
            ));
        }
        Ok(())
    }

    fn check_type(
        &self,
        slot: &SlotDef,
        value_source: &str,
        actual_type: &ValueType,
    ) -> Result<(), Error> {
        if slot.ty.is_same_type(actual_type) {
            return Ok(());
        }
        let problem = format!(
            "holds `{}`, but its {value_source} gives `{}`",
            slot.ty.name(),
            actual_type.name()
        );
        Err(self.create_error(ErrorKind::WrongType, &slot.name, &problem))
    }

    fn check_name(&self, name: &str) -> Result<(), Error> {
        if name.is_empty() {
            return Err(Error::new(
                ErrorKind::InvalidName,
                format!("a slot of class `{}` needs a name", self.definition.name),
            ));
        }
        Ok(())
    }

    fn add_slot(&mut self, new: &SlotDef) -> Result<(), Error> {
        self.check_name(&new.name)?;
        let Some(slot_index) = self.find_slot_index(&new.name) else {
            let slot = self.assign_slot_id(new);
            self.definition.slots.push(slot);
            return Ok(());
        };
        if self.is_new() {
            return Err(self.create_error(ErrorKind::SlotClash, &new.name, "is declared twice"));
        }
        let old = Arc::clone(&self.definition.slots[self.find_declared_slot(&new.name)?]);
        self.definition.slots[slot_index] = if old.ty.is_same_type(&new.ty) {
            Arc::new(merge_redeclaration(&old, new))
        } else {
            self.check_unfixed(&old, "retyped")?;
            let slot = self.assign_slot_id(new);
            self.retyped.push((Arc::clone(&slot), old.ty));
            slot
        };
        Ok(())
    }

    /// Assigns an ID to a new slot. A slot that restores a removed compiled slot reuses its ID, so
    /// that the compiled accessors and wrappers work again.
    fn assign_slot_id(&mut self, new: &SlotDef) -> Arc<SlotDef> {
        let original_slots = (!self.is_new())
            .then(|| &self.registry.get_original_definition(self.class).slots)
            .into_iter()
            .flatten();
        let is_id_unused =
            |old: &SlotDef| self.definition.slots.iter().all(|slot| slot.id != old.id);
        let restored_slot = original_slots
            .filter(|old| old.static_offset.is_some() && old.name == new.name)
            .find(|old| old.ty.is_same_type(&new.ty) && is_id_unused(old));
        let slot = match restored_slot {
            Some(old) => merge_redeclaration(old, new),
            None => SlotDef {
                id: self.registry.allocate_slot_id(),
                ..new.clone()
            },
        };
        if (self.removed.iter()).any(|old| old.id == slot.id || old.name == slot.name) {
            self.commit.initializers.insert(slot.id, None);
        }
        Arc::new(slot)
    }

    fn remove_slot(&mut self, name: &str) -> Result<(), Error> {
        let slot_index = self.find_declared_slot(name)?;
        self.check_unfixed(&self.definition.slots[slot_index], "removed")?;
        self.removed.push(self.definition.slots.remove(slot_index));
        Ok(())
    }

    fn rename_slot(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let slot_index = self.find_declared_slot(from)?;
        self.check_name(to)?;
        if self
            .find_slot_index(to)
            .is_some_and(|other| other != slot_index)
        {
            return Err(self.create_error(
                ErrorKind::SlotClash,
                from,
                &format!("cannot be renamed to `{to}`, which the class already has"),
            ));
        }
        let slot = Arc::make_mut(&mut self.definition.slots[slot_index]);
        slot.former_names
            .push(std::mem::replace(&mut slot.name, to.to_owned().into()));
        Ok(())
    }

    fn set_default(&mut self, name: &str, default: &Supplier) -> Result<(), Error> {
        if self.find_slot_index(name).is_none()
            && let Some((_, slot)) = self.find_inherited_slot(name)
        {
            self.check_writable(slot)?;
            self.check_type(slot, "default", default.ty())?;
            self.definition.get_or_insert_override(slot.id).default =
                Some(SlotDefault::Independent(default.clone()));
            return Ok(());
        }
        let slot_index = self.find_declared_slot(name)?;
        self.check_type(&self.definition.slots[slot_index], "default", default.ty())?;
        Arc::make_mut(&mut self.definition.slots[slot_index]).default =
            Some(SlotDefault::Independent(default.clone()));
        Ok(())
    }

    fn set_migration(&mut self, name: &str, migration: &Migration) -> Result<(), Error> {
        let slot = &self.definition.slots[self.find_declared_slot(name)?];
        self.check_unfixed(slot, "migrated")?;
        self.check_type(slot, "migration", &migration.ty)?;
        self.commit
            .initializers
            .insert(slot.id, Some(migration.clone()));
        Ok(())
    }

    fn check_converted(&self, retyped: &[(Arc<SlotDef>, ValueType)]) -> Result<(), Error> {
        for (slot, old_type) in retyped {
            let is_declared = self
                .definition
                .slots
                .iter()
                .any(|declared| declared.id == slot.id);
            if is_declared && !matches!(self.commit.initializers.get(&slot.id), Some(Some(_))) {
                let problem = format!(
                    "would change from `{}` to `{}` and lose its values; convert them with `migrate`, or `remove` it first",
                    old_type.name(),
                    slot.ty.name()
                );
                return Err(self.create_error(ErrorKind::WrongType, &slot.name, &problem));
            }
        }
        Ok(())
    }

    fn finish(self) {
        self.commit
            .definitions
            .insert(self.class, Arc::new(self.definition));
    }
}

/// Merges a redeclaration of the same type into `old`. Options that `new` does not set are kept.
fn merge_redeclaration(old: &SlotDef, new: &SlotDef) -> SlotDef {
    assert!(old.ty.is_same_type(&new.ty));
    let mut slot = old.clone();
    // SAFETY: the types of `old` and `new` were checked to be the same above.
    unsafe { slot.ops.merge(&new.ops) };
    new.former_names
        .iter()
        .for_each(|name| slot.former_names.push(name.to_owned()));
    slot.default = new.default.clone().or(slot.default);
    if !new.docs.is_empty() {
        slot.docs.clone_from(&new.docs);
    }
    if new.frequency != crate::placement::AccessFrequency::Normal {
        slot.frequency = new.frequency;
    }
    if new.is_fixed() {
        slot.index_constraint = new.index_constraint;
    }
    slot
}

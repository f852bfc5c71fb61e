//! Computes a class's next definition from its current one and an image's declaration of it.
//!
//! It is a three-way merge: only what differs from the image's last declaration counts as an edit,
//! so the changes made by other plugins and by run-time redefinitions are preserved.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::sync::Arc;

use super::types::{Conversion, TypeMismatch};
use crate::class::matching::list_pending_renames;
use crate::class::{
    ClassId, Definition, Layout, Migration, Old, SlotDef, SlotDefault, SlotId, SlotInitializers,
};
use crate::value::{Supplier, short_name};
use crate::{Error, ErrorKind};

/// A slot's `migrate` and `reset` attributes.
#[derive(Clone, Default)]
pub(crate) struct ReloadAttributes {
    /// The migration, and a hash of its source code.
    pub(crate) migration: Option<(Migration, u64)>,
    pub(crate) resets: bool,
    /// The serial number of the image whose edit `migration` is for, if that edit used it.
    migrated_by: Option<u32>,
    /// The slot's default is its type's, which a load has supplied since the source has none.
    has_implicit_default: bool,
}

pub(super) struct Merge<'a> {
    pub(super) class: ClassId,
    pub(super) current: &'a Definition,
    /// The latest declaration of the host and of each plugin that has one.
    pub(super) declarations: &'a [Arc<Definition>],
    pub(super) initializers: &'a mut SlotInitializers,
}

/// The counterpart of a declared slot in the current definition.
#[derive(Clone, Copy)]
enum SlotMatch<'a> {
    None,
    Current(&'a SlotDef),
    /// Another plugin or a run-time edit has removed or retyped the slot, and its source is
    /// unchanged.
    Removed(&'a SlotDef),
}

impl<'a> Merge<'a> {
    /// Replaces the newly assigned slot IDs in `new` with those of the matching existing slots.
    /// Returns the class's next definition, or `None` if a newer image has already declared the
    /// class.
    pub(super) fn run(mut self, new: &mut Definition) -> Result<Option<Definition>, Error> {
        let serial = new.image.get_serial_number();
        let is_newest = self
            .declarations
            .iter()
            .all(|declaration| declaration.image.get_serial_number() < serial);
        let base = self.find_base(new);
        let (slot_matches, unmatched_slots) = self.match_slots(base, new);
        let mut slots = Vec::new();
        for (slot, slot_match) in new.slots.iter_mut().zip(slot_matches) {
            let slot = Arc::make_mut(slot);
            match slot_match {
                SlotMatch::Removed(old) => {
                    (slot.id, slot.static_offset) = (old.id, old.static_offset)
                }
                SlotMatch::Current(old) if old.ty.is_same_type(&slot.ty) => {
                    (slot.id, slot.static_offset) = (old.id, old.static_offset);
                    if is_newest {
                        slots.push(self.keep_slot(base, old, slot)?);
                    }
                }
                _ if !is_newest => {}
                SlotMatch::Current(old) => slots.push(self.retype_slot(old, slot)?),
                SlotMatch::None => slots.push(self.add_slot(slot)),
            }
        }
        if !is_newest {
            return Ok(None);
        }
        for old in unmatched_slots {
            if self.is_declared_by_host(old.id) {
                let problem = "was removed from the source, but the host's own code declares it; restore it, or restart the host";
                return Err(self.create_error(ErrorKind::MissingSlot, old, problem));
            }
            let mut declarers = self
                .declarations
                .iter()
                .filter(|declaration| declares_slot(declaration, old.id));
            let is_declared_only_by_this_plugin = declarers.clone().next().is_some()
                && declarers.all(|declaration| {
                    declaration.image.get_plugin_name() == new.image.get_plugin_name()
                });
            if !is_declared_only_by_this_plugin {
                slots.push(Arc::clone(old));
            }
        }
        self.build_definition(base, new, slots).map(Some)
    }

    /// The merge base: the same plugin's previous declaration, or else the host's, or else the first.
    fn find_base(&self, new: &Definition) -> &'a Definition {
        let find_declaration = |plugin| {
            self.declarations
                .iter()
                .find(|declaration| declaration.image.get_plugin_name() == plugin)
        };
        let base = find_declaration(new.image.get_plugin_name()).or(find_declaration(None));
        base.unwrap_or(&self.declarations[0])
    }

    fn find_host_declaration(&self) -> Option<&'a Definition> {
        let mut declarations = self.declarations.iter().map(|declaration| &**declaration);
        declarations.find(|declaration| declaration.image.get_plugin_name().is_none())
    }

    fn is_declared_by_host(&self, slot: SlotId) -> bool {
        self.find_host_declaration()
            .is_some_and(|host| declares_slot(host, slot))
    }

    /// Returns a match for each slot of `new`, and the current slots that are unmatched.
    fn match_slots(
        &self,
        base: &'a Definition,
        new: &Definition,
    ) -> (Vec<SlotMatch<'a>>, Vec<&'a Arc<SlotDef>>) {
        let mut unmatched_slots = Vec::from_iter(&self.current.slots);
        // Another plugin may have reused a name for a new slot. The slots of `base` take precedence.
        unmatched_slots.sort_by_key(|old| !declares_slot(base, old.id));
        let others = unmatched_slots
            .iter()
            .copied()
            .filter(|old| !declares_slot(base, old.id));
        let known = base.slots.iter().chain(others);
        let known =
            Vec::from_iter(known.map(|old| (&*old.name, old.former_names.iter().collect())));
        let mut take_match = |name: &str| {
            let index = unmatched_slots
                .iter()
                .position(|old| get_source_name(base, old) == name)?;
            Some(SlotMatch::Current(unmatched_slots.remove(index)))
        };
        let declared = |slot: &SlotDef| base.slots.iter().find(|old| old.name == slot.name);
        let renamed = Vec::from_iter(new.slots.iter().map(|slot| {
            let was = list_pending_renames(
                &slot.name,
                &Vec::from_iter(slot.former_names.iter()),
                &known,
            );
            was.into_iter().find_map(&mut take_match)
        }));
        let slot_matches = new.slots.iter().zip(renamed).map(|(slot, renamed)| {
            let removed = declared(slot)
                .filter(|old| !declares_slot(self.current, old.id) && old.ty.is_same_type(&slot.ty))
                .map(|old| SlotMatch::Removed(old));
            let slot_match = renamed.or(removed).or_else(|| take_match(&slot.name));
            slot_match.unwrap_or(SlotMatch::None)
        });
        (slot_matches.collect(), unmatched_slots)
    }

    fn keep_slot(
        &mut self,
        base: &Definition,
        old: &SlotDef,
        new: &SlotDef,
    ) -> Result<Arc<SlotDef>, Error> {
        assert!(old.ty.is_same_type(&new.ty));
        let mut slot = new.clone();
        slot.on_reload.migrated_by = old.on_reload.migrated_by;
        // SAFETY: the types of `old` and `new` were checked to be the same above.
        unsafe { slot.ops.merge(&old.ops) };
        if get_source_name(base, old) == new.name && old.name != new.name {
            (slot.name, slot.former_names) = (old.name.clone(), old.former_names.clone());
        }
        slot.on_reload.has_implicit_default =
            old.on_reload.has_implicit_default && new.default.is_none();
        if slot.on_reload.has_implicit_default == old.on_reload.has_implicit_default {
            slot.default = self
                .get_run_time_default(old.default.as_ref())
                .or(slot.default);
        }
        // A reset would discard the value that is passed to the host's constructors.
        if new.on_reload.resets && !self.is_declared_by_host(old.id) {
            self.check_not_fixed(old, "reset")?;
            self.initializers.insert(slot.id, None);
        }
        Ok(Arc::new(slot))
    }

    fn add_slot(&mut self, new: &SlotDef) -> Arc<SlotDef> {
        let mut slot = new.clone();
        if let Some((migration, _)) = &new.on_reload.migration {
            self.set_correctable_migration(&mut slot, migration);
        } else if new.on_reload.resets {
            self.initializers.insert(new.id, None);
        }
        slot.default = slot.default.or_else(|| {
            // SAFETY: a slot's operations are for its type.
            let derived = unsafe { Supplier::from_derived_default(&slot.ty, &slot.ops) };
            let find_type_default = || {
                let mut types = slot.ty.key().image.lock_types();
                types
                    .find_default(slot.ty.id())
                    .filter(|_| new.on_reload.migration.is_none())
            };
            derived
                .or_else(find_type_default)
                .map(SlotDefault::Independent)
        });
        slot.on_reload.has_implicit_default = new.default.is_none() && slot.default.is_some();
        Arc::new(slot)
    }

    fn retype_slot(&mut self, old: &SlotDef, new: &SlotDef) -> Result<Arc<SlotDef>, Error> {
        let mismatch = old.ty.check_type_compatibility(&new.ty).err();
        let unverified = mismatch.filter(|mismatch| !matches!(mismatch, TypeMismatch::Changed(_)));
        let [from, to] = [old, new].map(|slot| short_name(slot.ty.name()));
        let change = match mismatch {
            Some(mismatch) if old.ty.name() == new.ty.name() => {
                format!("holds `{to}`, and {mismatch}")
            }
            _ => format!("has changed from `{from}` to `{to}`"),
        };
        let kind = unverified.map_or(ErrorKind::WrongType, |_| ErrorKind::UnprovenType);
        if self.is_declared_by_host(old.id) {
            let problem = format!(
                "{change}. The host's own code declares it too, so it must stay as it is until the host is restarted"
            );
            return Err(self.create_error(kind, new, &problem));
        }
        self.check_not_fixed(old, &format!("converted, but it {change}"))?;
        if new.on_reload.resets {
            self.initializers.insert(new.id, None);
            return Ok(Arc::new(new.clone()));
        }
        if unverified.is_some() {
            let problem = format!(
                "{change}. To give it its default at each reload instead, mark it `#[slot(reset)]`"
            );
            return Err(self.create_error(kind, new, &problem));
        }
        let get_source_hash =
            |slot: &SlotDef| slot.on_reload.migration.as_ref().map(|(_, hash)| *hash);
        // A migration whose source is unchanged was written for an earlier edit.
        let is_stale =
            get_source_hash(new).is_some() && get_source_hash(old) == get_source_hash(new);
        let explicit_migration = new.on_reload.migration.as_ref().filter(|_| !is_stale);
        let mut slot = new.clone();
        match (explicit_migration, Conversion::plan(&old.ty, &new.ty)) {
            (Some((migration, _)), _) => self.set_correctable_migration(&mut slot, migration),
            (None, Ok(conversion)) => self.set_migration(new, conversion.into_migration(old)),
            (None, Err(reason)) => {
                let is_redundant =
                    reason == format!("`{from}` has become `{to}`") || change.ends_with(&reason);
                let reason = if is_redundant {
                    String::new()
                } else {
                    format!(" ({reason})")
                };
                let remedy = if is_stale {
                    "Its `migrate` was written for an earlier edit. Convert its values with a new one"
                } else {
                    "Convert its values with `#[slot(migrate = |old| ..)]`"
                };
                let problem =
                    format!("{change}{reason}. {remedy}, or drop them with `#[slot(reset)]`");
                return Err(self.create_error(kind, new, &problem));
            }
        }
        Ok(Arc::new(slot))
    }

    /// Sets a migration that runs the slot's newest `migrate` for this edit, so that a later load can
    /// correct it for the instances that are still pending.
    fn set_correctable_migration(&mut self, slot: &mut SlotDef, original: &Migration) {
        let (slot_id, edit) = (slot.id, Some(original.ty.key().image.get_serial_number()));
        slot.on_reload.migrated_by = edit;
        let find_version = move |layout: &'static Layout| {
            let attributes = &layout.find_by_slot_id(slot_id)?.def.on_reload;
            let (migration, _) = attributes.migration.as_ref()?;
            (attributes.migrated_by == edit).then_some(migration)
        };
        let fallback = original.clone();
        // Only `keep_slot` passes `migrated_by` on, so each version writes the same type.
        let write = move |old: &Old<'_>, destination| {
            let newest = old
                .instance
                .get_live_layout()
                .list_history()
                .find_map(find_version);
            (newest.unwrap_or(&fallback).write)(old, destination)
        };
        self.set_migration(
            slot,
            Migration {
                write: Arc::new(write),
                ..original.clone()
            },
        );
    }

    fn set_migration(&mut self, slot: &SlotDef, migration: Migration) {
        let viewer = Some(self.class);
        self.initializers.insert(
            slot.id,
            Some(Migration {
                accessing_class: viewer,
                ..migration
            }),
        );
    }

    /// Returns `default` if it was set at run time, and not by any declaration.
    fn get_run_time_default(&self, default: Option<&SlotDefault>) -> Option<SlotDefault> {
        let declared = self.declarations.iter().flat_map(|declaration| {
            let own = declaration.slots.iter().map(|slot| &slot.default);
            own.chain(
                declaration
                    .overrides
                    .iter()
                    .map(|slot_override| &slot_override.default),
            )
        });
        let mut declared = declared.flatten();
        default
            .filter(|default| {
                !declared.any(|declared_default| declared_default.is_clone_of(default))
            })
            .cloned()
    }

    fn build_definition(
        &self,
        base: &Definition,
        new: &Definition,
        slots: Vec<Arc<SlotDef>>,
    ) -> Result<Definition, Error> {
        if let Some(removed_trait) = self
            .find_host_declaration()
            .and_then(|host| host.derives.find_missing_trait(new.derives))
        {
            let message = format!(
                "class `{}` no longer derives `{removed_trait}`, but the host's own code does; restore it, or restart the host",
                new.name
            );
            return Err(Error::new(ErrorKind::MissingTrait, message));
        }
        let mut next = Definition {
            slots,
            ..new.clone()
        };
        if new.parents == base.parents {
            next.parents.clone_from(&self.current.parents);
        } else {
            let added = self
                .current
                .parents
                .iter()
                .filter(|parent| !base.parents.contains(parent));
            next.parents
                .extend(added.filter(|parent| !new.parents.contains(parent)));
        }
        for slot_override in &self.current.overrides {
            if let Some(default) = self.get_run_time_default(slot_override.default.as_ref()) {
                next.get_or_insert_override(slot_override.slot).default = Some(default);
            }
        }
        Ok(next)
    }

    fn check_not_fixed(&self, slot: &SlotDef, change: &str) -> Result<(), Error> {
        if !slot.is_fixed() {
            return Ok(());
        }
        let problem = format!("is fixed, so it cannot be {change}; undo that, or restart the host");
        Err(self.create_error(ErrorKind::FixedSlotChanged, slot, &problem))
    }

    fn create_error(&self, kind: ErrorKind, slot: &SlotDef, problem: &str) -> Error {
        let (slot, class) = (&slot.name, &self.current.name);
        Error::new(kind, format!("slot `{slot}` of class `{class}` {problem}"))
    }
}

fn declares_slot(definition: &Definition, slot: SlotId) -> bool {
    definition.slots.iter().any(|declared| declared.id == slot)
}

/// The name of `slot` in `base`. A run-time edit may have renamed it since.
fn get_source_name<'a>(base: &'a Definition, slot: &'a SlotDef) -> &'a str {
    let declared = base.slots.iter().find(|declared| declared.id == slot.id);
    declared.map_or(&slot.name, |declared| &declared.name)
}

//! Which migrated slots of a `make!(.. ..base)` follow from the given values, and not from `base`.
//!
//! A migration is a closure, so its inputs are known only by running it. Each one runs on the new
//! instance, and its result is kept if it has read the given value of a removed slot.
//!
//! The `unsafe` relies on the invariants of `class/header.rs` and `value/ops.rs`.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::ptr::NonNull;

use super::lazy_migration::{DefaultPolicy, Migrating, PendingSlot};
use crate::class::{
    AddedValue, Instance, Layout, LayoutSlot, MigrationInputs, SlotAddition, ValueId,
};
use crate::support::unwind::resume;
use crate::value::{ErasedBox, Ops};
use crate::{Error, ErrorKind};

/// Supplies the inputs of the migrations of a new instance, and records which they read.
pub(crate) struct InputTracer<'a> {
    /// Complete in its physical layout, which omits the removed slots of the base's classes that
    /// were not given.
    instance: &'a Instance,
    live: &'static Layout,
    /// Has a value for each slot of `base_live` that the physical layout of `instance` lacks.
    base: &'a Instance,
    base_live: &'static Layout,
    /// The value IDs of the removed values that were given, and of those derived from them.
    derived: RefCell<BTreeSet<ValueId>>,
    /// The given values that no migration has read.
    unread: RefCell<BTreeSet<ValueId>>,
    /// Whether the running migration's result cannot come from the base.
    is_needed: Cell<bool>,
    /// An input of the running migration that neither instance has.
    missing_input: Cell<Option<&'static LayoutSlot>>,
    /// The missing input of each migration whose result was discarded, by its value ID.
    missing_inputs: RefCell<BTreeMap<ValueId, &'static LayoutSlot>>,
    /// Substitutes for missing inputs, which let a migration continue and read its other inputs. A
    /// result that was computed from one is never kept.
    placeholders: RefCell<Vec<ErasedBox>>,
}

impl<'a> InputTracer<'a> {
    /// Gives `instance` the migrated values that depend on its given values. Returns the value IDs
    /// that must not be taken from `base`.
    pub(crate) fn migrate_given_values(
        (instance, live): (&'a Instance, &'static Layout),
        (base, base_live): (&'a Instance, &'static Layout),
    ) -> Result<BTreeSet<ValueId>, Error> {
        let physical = instance.get_layout();
        let is_removed = |slot: &LayoutSlot| live.find_by_value_id(slot.value_id).is_none();
        let given = physical.slots.iter().filter(|slot| is_removed(slot));
        let given = BTreeSet::from_iter(given.map(|slot| slot.value_id));
        // A given slot that has been converted or reset never comes from the base, whatever it reads.
        let replacements = (live.slots.iter()).filter(|slot| {
            physical
                .find_by_slot_id(slot.def.id)
                .is_some_and(is_removed)
        });
        let derived = given.iter().copied();
        let tracer = Self {
            instance,
            live,
            base,
            base_live,
            derived: RefCell::new(
                derived
                    .chain(replacements.map(|slot| slot.value_id))
                    .collect(),
            ),
            unread: RefCell::new(given),
            is_needed: Cell::new(false),
            missing_input: Cell::new(None),
            missing_inputs: RefCell::default(),
            placeholders: RefCell::default(),
        };
        tracer.run_migrations()?;
        Ok(tracer.derived.into_inner())
    }

    fn run_migrations(&self) -> Result<(), Error> {
        let additions = successors(self.live.last_migration, |addition| {
            addition.earlier_migration
        });
        let additions = additions
            .take_while(|addition| addition.value_id >= self.instance.get_layout().value_id_end);
        let additions = Vec::from_iter(additions);
        let has_given_values = !self.unread.borrow().is_empty();
        if !has_given_values
            && !additions
                .iter()
                .any(|addition| self.is_absent_from_base(addition))
        {
            return Ok(());
        }
        if Migrating::is_migrating_class(self.live.class) {
            // Running the migrations from within one of them would recurse infinitely.
            if !has_given_values {
                return Ok(());
            }
            let message = format!(
                "a migration of class `{}` cannot use `make!` with `..` and a slot that has been removed or converted",
                self.live.class
            );
            return Err(Error::new(ErrorKind::MigrationFailed, message));
        }
        let mut undecided = Vec::new();
        for addition in additions.into_iter().rev() {
            let missing_input = self.run_migration(addition)?;
            undecided.extend(missing_input.map(|input| (addition, input)));
        }
        let unread = self.unread.borrow();
        let may_read_given = |(addition, _): &(&SlotAddition, _)| {
            let mut value_ids = unread.iter();
            value_ids.any(|&value_id| addition.old_layout.find_by_value_id(value_id).is_some())
        };
        match undecided.into_iter().find(may_read_given) {
            Some((addition, input)) => Err(self.create_missing_input_error(addition, input)),
            None => Ok(()),
        }
    }

    /// Returns the missing input that stopped the migration before it had read a given value.
    fn run_migration(
        &self,
        addition: &'static SlotAddition,
    ) -> Result<Option<&'static LayoutSlot>, Error> {
        let is_derived = self.derived.borrow().contains(&addition.value_id);
        self.is_needed
            .set(is_derived || self.is_absent_from_base(addition));
        let pending = PendingSlot::from(addition);
        // SAFETY: `PendingSlot::migrate` makes a value of the slot's type if and only if it succeeds.
        let migrate = || unsafe {
            ErasedBox::write(addition.def.ty, |destination| {
                pending.migrate(self.instance, Some(self), destination)
            })
        };
        let result = Migrating::run(self.instance, migrate).expect("the instance is new");
        match (self.is_needed.get(), self.missing_input.take()) {
            (true, Some(input)) => return Err(self.create_missing_input_error(addition, input)),
            (false, input) => {
                let mut missing_inputs = self.missing_inputs.borrow_mut();
                missing_inputs.extend(input.map(|input| (addition.value_id, input)));
                return Ok(input.filter(|_| result.is_err()));
            }
            (true, None) => {}
        }
        self.derived.borrow_mut().insert(addition.value_id);
        // A migration that fails stays pending, and fails again when its slot is used.
        if let Ok(value) = result {
            let (state, def) = (&self.instance.header.state, &*addition.def);
            drop(state.publish(addition.value_id, AddedValue { def, value }));
        }
        Ok(None)
    }

    fn is_absent_from_base(&self, addition: &SlotAddition) -> bool {
        let slot = self.live.find_by_value_id(addition.value_id);
        slot.is_some_and(|slot| self.base_live.find_by_slot_id(slot.def.id).is_none())
    }

    /// The base's value from before the slot was removed, or else zero or an empty string. Another
    /// type's default would often select a branch, and hide the inputs of the other one.
    fn create_placeholder(&self, slot: &'static LayoutSlot) -> Result<NonNull<u8>, Error> {
        self.missing_input.set(Some(slot));
        let base_slot = self.base.get_layout().find_by_slot_id(slot.def.id);
        if let Some(value) = base_slot
            .filter(|base_slot| {
                self.base_live
                    .find_by_value_id(base_slot.value_id)
                    .is_none()
            })
            .and_then(|base_slot| self.base.find_value(base_slot))
        {
            return Ok(value);
        }
        let default = Ops::from_common_type(slot.ty.id()).default;
        let default = default.filter(|_| !slot.ty.is::<bool>()).ok_or_else(|| {
            let message = format!("slot `{}` has no value", slot.name());
            Error::new(ErrorKind::MissingValue, message)
        })?;
        // SAFETY: `of_common_type` returned the function for the slot's type, and it writes a value
        // unless it panics.
        let placeholder =
            resume(unsafe { ErasedBox::write(slot.ty, |destination| default(destination)) });
        let value = placeholder.as_ptr();
        self.placeholders.borrow_mut().push(placeholder);
        Ok(value)
    }

    fn create_missing_input_error(&self, addition: &SlotAddition, input: &LayoutSlot) -> Error {
        let (name, class, input) = (&addition.def.name, self.live.class, input.name());
        let message = format!(
            "the migration of slot `{name}` of class `{class}` needs `{input}`, which the instance after `..` no longer has; give `{input}` a value too"
        );
        Error::new(ErrorKind::MissingValue, message)
    }
}

impl MigrationInputs for InputTracer<'_> {
    fn record_read(&self, value_id: ValueId) -> bool {
        self.unread.borrow_mut().remove(&value_id);
        let is_derived = self.derived.borrow().contains(&value_id);
        self.is_needed.set(self.is_needed.get() || is_derived);
        is_derived
    }

    fn find_input(&self, slot: &'static LayoutSlot) -> Result<Option<NonNull<u8>>, Error> {
        let is_derived = self.record_read(slot.value_id);
        if self.instance.find_value(slot).is_some() {
            return Ok(None);
        }
        let Some(current) = self.live.find_by_value_id(slot.value_id) else {
            if let Some(&input) = self.missing_inputs.borrow().get(&slot.value_id) {
                let placeholder = self.create_placeholder(slot);
                self.missing_input.set(Some(input));
                return placeholder.map(Some);
            }
            let is_missing = !is_derived && self.base_live.precedence.contains(&slot.owner);
            return is_missing
                .then(|| self.create_placeholder(slot))
                .transpose();
        };
        if !is_derived && let Some(in_base) = self.base_live.find_by_slot_id(current.def.id) {
            return Ok(self.base.find_value(in_base));
        }
        let pending =
            PendingSlot::from_slot(current, self.instance.get_layout(), DefaultPolicy::New);
        if !pending.has_migration() {
            // SAFETY: `pending` is from a layout of the class of `self.instance`.
            unsafe { self.instance.initialize_added_slot(pending) }?;
        }
        Ok(None)
    }
}

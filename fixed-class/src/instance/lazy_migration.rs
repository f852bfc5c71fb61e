//! Lazy migration: an instance stays at its address, and only has values added to it.
//!
//! The `unsafe` relies on the invariants of `class/header.rs`. Value IDs and locations have no meaning
//! in another class, so each function checks the class of its arguments or is `unsafe`.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::iter::successors;
use std::ptr::{self, NonNull};

use crate::class::{
    AddedValue, Class, Instance, Layout, LayoutSlot, MigrationInputs, Old, SlotAddition, SlotDef,
    SlotDefault, SlotId, ValueId,
};
use crate::support::unwind::Panic;
use crate::value::ErasedBox;
use crate::{Error, ErrorKind};

/// Which default a slot takes if it has changed since the slot was added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DefaultPolicy {
    /// The default at the slot's addition, so that the result does not depend on when the instance is
    /// migrated.
    Existing,
    /// The current default, for an instance that a compiled constructor has just created.
    New,
}

impl Instance {
    /// The value of `slot`, if the instance has it yet. `slot` must be of the instance's class, or
    /// the result may have another type.
    pub(crate) fn find_value(&self, slot: &LayoutSlot) -> Option<NonNull<u8>> {
        self.find_value_by_id(slot.value_id)
    }

    /// The value with `value_id`, which must be an ID of the instance's class.
    #[inline]
    pub(crate) fn find_value_by_id(&self, value_id: ValueId) -> Option<NonNull<u8>> {
        match self.get_layout().find_by_value_id(value_id) {
            // SAFETY: `physical` is a slot of the physical layout. In a partial instance, callers ask
            // only for filled slots.
            Some(physical) => Some(unsafe { self.get_value_at(physical.location) }),
            None => Some(self.header.state.find(value_id)?.value.as_ptr()),
        }
    }

    /// The newest value that the instance already has for the slot `id`. `live` must be a layout of
    /// the instance's class.
    pub(crate) fn find_newest_value(
        &self,
        live: &'static Layout,
        id: SlotId,
    ) -> Option<NonNull<u8>> {
        assert!(live.class == self.class());
        live.list_history()
            .find_map(|layout| self.find_value(layout.find_by_slot_id(id)?))
    }

    /// The value of `slot`, for reading. A failed migration of another slot is ignored.
    ///
    /// # Safety
    /// `live` is a layout of the instance's class, and `slot` is one of its slots.
    #[inline(always)]
    pub(crate) unsafe fn get_value_pointer(
        &self,
        live: &'static Layout,
        slot: &LayoutSlot,
    ) -> Result<NonNull<u8>, Error> {
        if live.id == self.get_layout_id() {
            // SAFETY: `live` is the physical layout, and the caller guarantees that `slot` is in it.
            return Ok(unsafe { self.get_value_at(slot.location) });
        }
        self.get_or_migrate_value(live, slot)
    }

    /// `live` must be a layout of the instance's class, and `slot` one of its slots.
    fn get_or_migrate_value(
        &self,
        live: &'static Layout,
        slot: &LayoutSlot,
    ) -> Result<NonNull<u8>, Error> {
        if let Some(value) = self.find_value(slot) {
            return Ok(value);
        }
        self.migrate_slots_in_place(live, DefaultPolicy::Existing, |candidate| {
            candidate.value_id == slot.value_id
        })?;
        Ok(self.find_value(slot).expect("the instance was migrated"))
    }

    /// The value of `slot`, for writing. Pending migrations run first, so they read the old value.
    ///
    /// # Safety
    /// `live` is a layout of the instance's class, and `slot` is one of its slots.
    #[inline(always)]
    pub(crate) unsafe fn get_value_pointer_for_write(
        &self,
        live: &'static Layout,
        slot: &LayoutSlot,
    ) -> Result<NonNull<u8>, Error> {
        if live.id != self.get_layout_id() {
            let migrated = self.migrate_in_place(live);
            // A fixed slot can be written even if a migration fails, as it can through its accessor.
            if !slot.location.is_fixed() {
                migrated?;
            }
        }
        // SAFETY: the caller guarantees that `slot` is in `live`, a layout of this class.
        unsafe { self.get_value_pointer(live, slot) }
    }

    /// Whether the instance is known to have a value for every slot that its class has now.
    #[inline]
    pub(crate) fn is_migrated(&self) -> bool {
        let live = self.get_live_layout();
        self.get_migrated_end(live) >= live.value_id_end
    }

    /// Gives the instance a value for every slot of `live`, which must be a layout of its class.
    pub(crate) fn migrate_in_place(&self, live: &'static Layout) -> Result<(), Error> {
        self.migrate_slots_in_place(live, DefaultPolicy::Existing, |_| true)
    }

    /// Computes all pending values in order, and fails if a slot that `is_needed` accepts has no
    /// value. `live` must be a layout of the instance's class.
    pub(crate) fn migrate_slots_in_place(
        &self,
        live: &'static Layout,
        policy: DefaultPolicy,
        is_needed: impl Fn(&LayoutSlot) -> bool,
    ) -> Result<(), Error> {
        if self.get_layout().has_all_values_of(live)
            || self.get_migrated_end(live) >= live.value_id_end
        {
            return Ok(());
        }
        let Some(failures) = Migrating::run(self, || self.initialize_pending_slots(live, policy))
        else {
            let message = format!(
                "a migration of class `{}` needs the instance that it is migrating; read from `old` instead",
                live.class
            );
            return Err(Error::new(ErrorKind::MigrationFailed, message));
        };
        let is_missing = |slot: &&LayoutSlot| self.find_value(slot).is_none();
        if failures.is_empty() || !live.slots.iter().any(|slot| is_missing(&slot)) {
            self.header.state.mark_migrated(live.value_id_end);
        } else if let Some(slot) = live
            .slots
            .iter()
            .filter(is_missing)
            .find(|slot| is_needed(slot))
        {
            // A failure in a removed slot matters only to the migrations that read it.
            let is_cause =
                |value_id| value_id == slot.value_id || live.find_by_value_id(value_id).is_none();
            let cause = failures
                .into_iter()
                .find(|&(value_id, _)| is_cause(value_id));
            return Err(cause.expect("a slot without a value has failed").1);
        }
        Ok(())
    }

    /// The state's mark, if it is valid for `live`. Migration to a later layout skips removed slots,
    /// which a reader that started before the redefinition may still need.
    #[inline]
    fn get_migrated_end(&self, live: &Layout) -> ValueId {
        let mark = self.header.state.get_migrated_end();
        if live.is_replaced() { ValueId(0) } else { mark }
    }

    /// Gives a new instance the current defaults of the slots that were added without a migration.
    pub(crate) fn initialize_new_defaults(&self) {
        let missing_slots = self
            .get_live_layout()
            .slots
            .iter()
            .filter(|slot| self.find_value(slot).is_none());
        let pending = missing_slots
            .map(|slot| PendingSlot::from_slot(slot, self.get_layout(), DefaultPolicy::New));
        Migrating::run(self, || {
            for pending in pending.filter(|pending| pending.migration.is_none()) {
                // A slot that fails stays pending, and fails again when it is used.
                // SAFETY: `pending` is from the live layout of this instance's class, or from its history.
                let _ = unsafe { self.initialize_added_slot(pending) };
            }
        });
    }

    /// Returns the failures. `live` must be a layout of the instance's class.
    fn initialize_pending_slots(
        &self,
        live: &'static Layout,
        policy: DefaultPolicy,
    ) -> Vec<(ValueId, Error)> {
        assert!(live.class == self.class());
        let missing_slots = live
            .slots
            .iter()
            .filter(|slot| self.find_value(slot).is_none());
        let mut pending: Vec<_> = missing_slots
            .map(|slot| PendingSlot::from_slot(slot, self.get_layout(), policy))
            .collect();
        // A migration may read a slot that has since been removed, so those are computed too. Oldest
        // first keeps the stack depth constant for any length of chain.
        if let Some(newest) = pending
            .iter()
            .filter(|pending| pending.migration.is_some())
            .map(|pending| pending.value_id)
            .max()
        {
            let oldest = self
                .get_layout()
                .value_id_end
                .max(self.get_migrated_end(live));
            let earlier = successors(live.last_migration, |addition| addition.earlier_migration)
                .take_while(|addition| addition.value_id >= oldest)
                .filter(|addition| {
                    addition.value_id < newest && live.find_by_value_id(addition.value_id).is_none()
                });
            pending.extend(earlier.map(PendingSlot::from));
        }
        pending.sort_unstable_by_key(|pending| pending.value_id);
        pending
            .into_iter()
            .filter_map(|pending| {
                // SAFETY: `pending` is from the live layout of this instance's class, or from its history.
                Some((
                    pending.value_id,
                    unsafe { self.initialize_added_slot(pending) }.err()?,
                ))
            })
            .collect()
    }

    /// Computes and publishes the value of `pending`, which must be a slot of the instance's class.
    ///
    /// No lock is held. If two threads race, both compute the value and the second drops its own.
    ///
    /// # Safety
    /// `pending` is a slot of some layout of the instance's class.
    pub(crate) unsafe fn initialize_added_slot(&self, pending: PendingSlot) -> Result<(), Error> {
        if self.find_value_by_id(pending.value_id).is_none() {
            // SAFETY: the box is memory for the slot's type, and `PendingSlot::write` fills it if and
            // only if it succeeds.
            let value = unsafe {
                ErasedBox::write(pending.def.ty, |destination| {
                    pending.write(self, destination)
                })
            }?;
            drop(self.header.state.publish(
                pending.value_id,
                AddedValue {
                    def: pending.def,
                    value,
                },
            ));
        }
        Ok(())
    }

    /// The value of a public slot that a redefinition has removed or retyped. It lasts until the
    /// instance is [migrated](crate::Obj::migrate). Of several, this is the newest of type `T`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Timer { pub minutes: i64 }
    /// let timer = Timer::new(3);
    /// timer.class().redefine().remove("minutes").commit()?;
    /// assert_eq!(timer.removed_slot::<i64>("minutes")?, &3);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn removed_slot<T: Any>(&self, name: &str) -> Result<&T, Error> {
        Ok(self.find_removed_value(self.get_live_layout(), name)?.1)
    }

    /// The newest value that was removed before `layout`, with its value ID. `layout` must be of the
    /// instance's class.
    pub(crate) fn find_removed_value<T: Any>(
        &self,
        layout: &'static Layout,
        name: &str,
    ) -> Result<(ValueId, &T), Error> {
        let added = self
            .header
            .state
            .list_added_values()
            .map(|(value_id, added)| (value_id, added.def));
        let physical = self
            .get_layout()
            .slots
            .iter()
            .map(|slot| (slot.value_id, &*slot.def));
        let is_removed = |value_id| {
            value_id < layout.value_id_end && layout.find_by_value_id(value_id).is_none()
        };
        let found = added.chain(physical).filter(|&(value_id, def)| {
            def.name == name && def.is_public() && def.ty.is::<T>() && is_removed(value_id)
        });
        match found
            .map(|(value_id, _)| value_id)
            .max()
            .and_then(|value_id| Some((value_id, self.find_value_by_id(value_id)?)))
        {
            // SAFETY: the filter checked that the value is a `T`. Values are moved or dropped only
            // under exclusive access, so it lives as long as `self` is borrowed.
            Some((value_id, value)) => Ok((value_id, unsafe { value.cast().as_ref() })),
            None => Err(Error::new(
                ErrorKind::MissingSlot,
                format!(
                    "this `{}` keeps no removed slot `{name}` of type `{}`",
                    layout.class,
                    std::any::type_name::<T>()
                ),
            )),
        }
    }
}

/// A value that an instance lacks, and where it comes from.
#[derive(Clone, Copy)]
pub(crate) struct PendingSlot {
    value_id: ValueId,
    def: &'static SlotDef,
    /// The slot's addition, if that has a migration.
    migration: Option<&'static SlotAddition>,
}

impl From<&'static SlotAddition> for PendingSlot {
    fn from(addition: &'static SlotAddition) -> Self {
        Self {
            value_id: addition.value_id,
            def: &addition.def,
            migration: addition.migration.is_some().then_some(addition),
        }
    }
}

impl PendingSlot {
    #[inline]
    pub(crate) fn from_slot(
        slot: &'static LayoutSlot,
        physical: &Layout,
        policy: DefaultPolicy,
    ) -> Self {
        match slot
            .addition
            .filter(|addition| addition.value_id >= physical.value_id_end)
        {
            // A current default that reads other slots can run only as the addition's migration.
            Some(addition)
                if addition.migration.is_some()
                    || policy == DefaultPolicy::Existing
                    || matches!(slot.def.default, Some(SlotDefault::Dependent(_))) =>
            {
                addition.into()
            }
            _ => Self {
                value_id: slot.value_id,
                def: &slot.def,
                migration: None,
            },
        }
    }

    pub(crate) fn has_migration(self) -> bool {
        self.migration.is_some()
    }

    /// Writes a value of the slot's type to `destination` if and only if it succeeds. `instance` must
    /// be of the slot's class.
    ///
    /// # Safety
    /// `destination` is writable memory for the slot's type.
    #[inline(always)]
    pub(crate) unsafe fn write(
        self,
        instance: &Instance,
        destination: NonNull<u8>,
    ) -> Result<(), Error> {
        if let (None, Some(SlotDefault::Independent(default))) = (self.migration, &self.def.default)
        {
            // SAFETY: the caller guarantees memory for the slot's type, which is that of its default.
            return unsafe { default.write(destination) }
                .map_err(|panic| self.create_panic_error(instance, panic));
        }
        // SAFETY: the caller guarantees that `destination` is writable memory for the slot's type.
        unsafe { self.migrate(instance, None, destination) }
    }

    /// Runs the migration on `instance`, which must be of the slot's class.
    ///
    /// # Safety
    /// `destination` is writable memory for the slot's type.
    pub(crate) unsafe fn migrate<'a>(
        self,
        instance: &'a Instance,
        tracer: Option<&'a dyn MigrationInputs>,
        destination: NonNull<u8>,
    ) -> Result<(), Error> {
        let migration = self
            .migration
            .and_then(|addition| Some((addition.migration.as_ref()?, addition.old_layout)));
        let Some((migration, layout)) = migration else {
            let cause = Error::new(ErrorKind::MissingValue, "it has no default");
            return Err(self.create_error(instance.class(), cause));
        };
        let old = Old {
            instance,
            layout,
            accessing_class: migration.accessing_class,
            tracer,
        };
        let outcome = (migration.write)(&old, destination)
            .map_err(|panic| self.create_panic_error(instance, panic))?;
        outcome.map_err(|error| self.create_error(instance.class(), error))
    }

    #[cold]
    fn create_panic_error(self, instance: &Instance, panic: Panic) -> Error {
        let cause = Error::custom(format!("it panicked: {}", panic.message()));
        self.create_error(instance.class(), cause)
    }

    #[cold]
    pub(crate) fn create_error(self, class: Class, cause: Error) -> Error {
        let message = format!("cannot migrate slot `{}` of class `{class}`", self.def.name);
        Error::new(ErrorKind::MigrationFailed, message).caused_by(cause)
    }
}

/// The instances that this thread is migrating, innermost first, as a list on its stack.
pub(crate) struct Migrating {
    instance: usize,
    class: Class,
    outer: *const Self,
}

thread_local! {
    static INNERMOST: Cell<*const Migrating> = const { Cell::new(ptr::null()) };
}

impl Migrating {
    /// Whether this thread is migrating an instance of `class`. If so, eagerly migrating a new one
    /// would recurse infinitely.
    #[inline]
    pub(crate) fn is_migrating_class(class: Class) -> bool {
        Self::has_frame(|frame| frame.class == class)
    }

    #[inline]
    fn has_frame(predicate: impl FnMut(&Self) -> bool) -> bool {
        // SAFETY: a frame is on the list only while it is on this thread's stack.
        let get_frame = |frame: *const Self| unsafe { frame.as_ref() };
        successors(get_frame(INNERMOST.get()), |inner| get_frame(inner.outer)).any(predicate)
    }

    /// Runs `migrate`, unless that would be from within a migration of the same instance.
    #[inline]
    pub(crate) fn run<R>(instance: &Instance, migrate: impl FnOnce() -> R) -> Option<R> {
        let frame = Self {
            instance: ptr::from_ref(instance).addr(),
            class: instance.class(),
            outer: INNERMOST.get(),
        };
        if Self::has_frame(|outer| outer.instance == frame.instance) {
            return None;
        }
        INNERMOST.set(&raw const frame);
        Some(migrate())
    }
}

impl Drop for Migrating {
    #[inline]
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
    }
}

//! Reading an instance as it was before a redefinition.
//!
//! Invariant: `Old::layout` is a layout of the class of `Old::instance`. See also `class/header.rs`.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use super::SlotValue;
use super::lazy_migration::{DefaultPolicy, PendingSlot};
use crate::Error;
use crate::class::{Class, DefaultInputs, LayoutSlot, Old, create_missing_slot_error};

impl<'a> Old<'a> {
    /// The value that the slot of that name had. No reader's methods run.
    pub fn slot<T: Any>(&self, name: &str) -> Result<&'a T, Error> {
        let slot = self.find_slot(name)?.check_type::<T>(self.class())?;
        // SAFETY: `check_type` checked that the slot holds a `T`, and the instance is borrowed for
        // `'a`.
        Ok(unsafe { self.get_value_pointer(slot)?.cast().as_ref() })
    }

    /// [`slot`](Self::slot), whatever its type.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # let imp = Class::define("Imp").slot("gold", 3_u8).commit()?.make()?;
    /// let edit = imp.class().redefine().slot("gold", String::new());
    /// edit.migrate("gold", |old| Ok(format!("{:?}", old.slot_value("gold")?))).commit()?;
    /// assert_eq!(imp.slot::<String>("gold")?, "3");
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn slot_value(&self, name: &str) -> Result<SlotValue<'a>, Error> {
        self.get_slot_value(self.find_slot(name)?)
    }

    /// Every slot that was public, inherited ones first. One whose migration failed is an `Err`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # let imp = Class::define("Imp").slot("gold", 3).slot("gems", 4).commit()?.make()?;
    /// let edit = imp.class().redefine().slot("wealth", 0).migrate("wealth", |old| {
    ///     Ok(old.slot_values().flatten().filter_map(|value| value.downcast_ref::<i32>()).sum::<i32>())
    /// });
    /// edit.commit()?;
    /// assert_eq!(imp.slot::<i32>("wealth")?, &7);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn slot_values(&self) -> impl Iterator<Item = Result<SlotValue<'a>, Error>> {
        self.layout
            .list_public_slots()
            .map(|slot| self.get_slot_value(slot))
    }

    /// `slot` must be a slot of `self.layout`.
    fn get_slot_value(&self, slot: &'static LayoutSlot) -> Result<SlotValue<'a>, Error> {
        // SAFETY: both callers take `slot` from `self.layout`, so the pointer is a value of its type,
        // and the instance is borrowed for `'a`.
        Ok(unsafe { SlotValue::new(slot, self.get_value_pointer(slot)?) })
    }

    pub(crate) fn find_slot(&self, name: &str) -> Result<&'static LayoutSlot, Error> {
        let declared_slot = self.accessing_class.and_then(|viewer| {
            self.layout
                .slots
                .iter()
                .find(|slot| slot.owner.id() == viewer && slot.name() == name)
        });
        declared_slot
            .or_else(|| self.layout.find_by_name(name))
            .ok_or_else(|| create_missing_slot_error(self.layout, name))
    }

    pub(crate) fn get_value_by_slot_id(
        &self,
        id: crate::class::SlotId,
    ) -> Result<NonNull<u8>, Error> {
        let create_error = || {
            Error::new(
                crate::ErrorKind::MissingSlot,
                "no earlier layout of the class has the converted slot",
            )
        };
        self.get_value_pointer(self.layout.find_by_slot_id(id).ok_or_else(create_error)?)
    }

    /// `slot` must be a slot of `self.layout`.
    pub(crate) fn get_value_pointer(
        &self,
        slot: &'static LayoutSlot,
    ) -> Result<NonNull<u8>, Error> {
        assert!(
            self.layout
                .slots
                .as_ptr_range()
                .contains(&std::ptr::from_ref(slot))
        );
        let traced = self
            .tracer
            .map_or(Ok(None), |tracer| tracer.find_input(slot))?;
        if let Some(value) = traced.or_else(|| self.instance.find_value(slot)) {
            return Ok(value);
        }
        // Earlier migrations have all been tried, so only a default can still be pending.
        let pending =
            PendingSlot::from_slot(slot, self.instance.get_layout(), DefaultPolicy::Existing);
        if pending.has_migration() {
            return Err(
                pending.create_error(self.class(), Error::custom("its migration failed earlier"))
            );
        }
        // SAFETY: `slot` is in `self.layout`, an earlier layout of the instance's class.
        unsafe { self.instance.initialize_added_slot(pending) }?;
        Ok(self
            .instance
            .find_value(slot)
            .expect("the slot was just initialised"))
    }

    /// The value of a slot that an earlier redefinition removed; see [`removed_slot`](crate::Instance::removed_slot).
    pub fn removed_slot<T: Any>(&self, name: &str) -> Result<&'a T, Error> {
        let (value_id, value) = self.instance.find_removed_value(self.layout, name)?;
        self.tracer
            .inspect(|tracer| _ = tracer.record_read(value_id));
        Ok(value)
    }

    /// Calls `compute` with the slots as they were immediately after the redefinition.
    pub(crate) fn compute_default<T>(
        &self,
        compute: fn(&DefaultInputs<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let live = self.instance.get_live_layout();
        let later_layouts = (live.list_history()).take_while(|layout| layout.id > self.layout.id);
        let layout = later_layouts.last().unwrap_or(live);
        let next = Old { layout, ..*self };
        let find_value = |slot| next.get_value_pointer(slot).map(Some);
        // SAFETY: `layout` is of the instance's class, so `get_value_pointer` returns a value of the
        // slot's type. The instance is borrowed for `'a`, during which values are only added to it.
        compute(&unsafe { DefaultInputs::new(layout, &find_value) })
    }

    /// The instance's class.
    pub fn class(&self) -> Class {
        self.layout.class
    }
}

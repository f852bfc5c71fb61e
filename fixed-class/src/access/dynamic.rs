//! Slot access for a caller that does not know the slot types, such as an inspector or a script
//! bridge.
//!
//! The `unsafe` code relies on the invariants in `mod.rs` and `lookup.rs`.
#![allow(unsafe_code)]

use std::any::Any;

use super::lookup::FoundSlot;
use crate::Error;
use crate::class::Instance;
use crate::instance::SlotValue;
use crate::support::unwind::drop_on_error;
use crate::value::ErasedBox;

impl FoundSlot {
    /// # Safety
    /// `self.live` is a layout of the class of `instance`.
    unsafe fn get_value(self, instance: &Instance) -> Result<SlotValue<'_>, Error> {
        // SAFETY: the caller guarantees the class of `instance`. `read_pointer` returns a value of
        // the slot's type, which is valid while `instance` is borrowed.
        Ok(unsafe { SlotValue::new(self.slot, self.read_pointer(instance)?) })
    }

    fn check_value_type(self, value: Box<dyn Any>) -> Result<ErasedBox, Error> {
        self.slot.check_boxed_value(self.live.class, value)
    }
}

impl Instance {
    /// The value of the slot `name`, of any type; see [`SlotValue`].
    pub fn slot_value(&self, name: &str) -> Result<SlotValue<'_>, Error> {
        let found = FoundSlot::find_by_name(self, name)?;
        // SAFETY: `found` was looked up in `self`.
        unsafe { found.get_value(self) }
    }

    /// Every public slot, inherited ones first. One whose migration fails is an `Err`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub watts: u32, pub lit: bool }
    /// for value in Lamp::new(60, true).slot_values() {
    ///     let value = value?;
    ///     println!("{}: {} = {value:?}", value.slot().name(), value.slot().type_name());
    /// }
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn slot_values(&self) -> impl Iterator<Item = Result<SlotValue<'_>, Error>> {
        let live = self.get_live_layout();
        // SAFETY: `live` is the live layout of `self`, and each `slot` belongs to it.
        live.list_public_slots()
            .map(move |slot| unsafe { FoundSlot { live, slot }.get_value(self) })
    }

    /// [`slot`](Self::slot), as `dyn Any`.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub watts: u32 }
    /// let mut lamp = Lamp::new(60);
    /// lamp.set_slot_any("watts", Box::new(7_u32))?;
    /// *lamp.slot_any_mut("watts")?.downcast_mut::<u32>().unwrap() += 1;
    /// assert_eq!(lamp.slot_any("watts")?.downcast_ref(), Some(&8_u32));
    /// assert_eq!(lamp.replace_slot_any("watts", Box::new(9_u32))?.downcast_ref(), Some(&8_u32));
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn slot_any(&self, name: &str) -> Result<&dyn Any, Error> {
        self.slot_value(name)?.as_any()
    }

    /// [`slot_mut`](Self::slot_mut), as `dyn Any`; see [`slot_any`](Self::slot_any).
    pub fn slot_any_mut(&mut self, name: &str) -> Result<&mut dyn Any, Error> {
        let found = FoundSlot::find_by_name(self, name)?;
        // SAFETY: `found` was looked up in `self`, so the pointer is to a value of the slot's type.
        // The result borrows `self` exclusively.
        Ok(unsafe { found.slot.as_any(found.get_mut_pointer(self)?)?.as_mut() })
    }

    /// [`set_slot`](Self::set_slot), from `dyn Any`; see [`slot_any`](Self::slot_any).
    pub fn set_slot_any(&mut self, name: &str, value: Box<dyn Any>) -> Result<(), Error> {
        let (found, value) = drop_on_error(FoundSlot::find_by_name(self, name), value)?;
        // SAFETY: `found` was looked up in `self`, and `check_value_type` checks the type of `value`.
        unsafe { found.set_guarded(self, found.check_value_type(value)?) }
    }

    /// [`replace_slot`](Self::replace_slot), through `dyn Any`; see [`slot_any`](Self::slot_any).
    pub fn replace_slot_any(
        &mut self,
        name: &str,
        value: Box<dyn Any>,
    ) -> Result<Box<dyn Any>, Error> {
        let (found, value) = drop_on_error(FoundSlot::find_by_name(self, name), value)?;
        // SAFETY: `found` was looked up in `self`, and `check_value_type` checks the type of `value`.
        Ok(unsafe { found.replace_guarded(self, found.check_value_type(value)?) }?.into_any())
    }
}

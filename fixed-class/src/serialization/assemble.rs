//! Creates an instance from a loaded value for each slot, including private ones.
//!
//! Pending migrations stay lazy, because they may read a `Weak` to an instance that is loaded later.
//!
//! Invariant: each value has the type of its slot, and each slot belongs to a layout of the instance's
//! class. `with_values` asserts the type and the class of the layout.
#![allow(unsafe_code)]

use crate::class::{Layout, LayoutSlot, ValueId};
use crate::instance::{Allocation, PartialInstance, Storage};
use crate::typed::{ClassType, Inline, InlineClass, Obj, Owner, get_binding};
use crate::value::ErasedBox;
use crate::{Error, ErrorKind};

/// Slot values of one class. Each slot may belong to any layout of that class.
pub(crate) type SlotValues = Vec<(&'static LayoutSlot, ErasedBox)>;

impl<C: ClassType + ?Sized> Obj<C> {
    /// `values` must contain a value for each slot of `layout`.
    pub(crate) fn from_values(layout: &'static Layout, values: SlotValues) -> Result<Self, Error> {
        PartialInstance::new(layout)
            .with_values(layout, values)
            .finish_as()
    }
}

impl<C: InlineClass + ?Sized> Inline<C> {
    /// As [`Obj::from_values`].
    pub(crate) fn from_values(live: &'static Layout, values: SlotValues) -> Result<Self, Error> {
        let compiled = get_binding::<C>().layout;
        if live.class != compiled.class {
            let message = format!(
                "an `Inline` holds exactly a `{}`; use an `Obj` for its subclasses",
                compiled.class
            );
            return Err(Error::new(ErrorKind::UnrelatedClass, message));
        }
        let partial = PartialInstance::<<Self as Owner>::Storage>::new(compiled)
            .omit_removed_slots(live, |_| false);
        // SAFETY: `finish` initialises every slot, in a layout derived from the compiled layout of `C`.
        Ok(unsafe { Self::from_storage(partial.with_values(live, values).finish()?) })
    }
}

/// Migrates `values`, which has one for each slot of `layout`, through the redefinitions up to
/// `live`. No hook and no `Drop` of the class runs.
pub(crate) fn migrate_values(
    layout: &'static Layout,
    live: &'static Layout,
    values: SlotValues,
) -> Result<SlotValues, Error> {
    let find_slot = |value_id| live.find_current_or_retained_slot(value_id);
    if layout.id == live.id {
        let mut values = values;
        values.retain(|(slot, _)| find_slot(slot.value_id).is_some());
        return Ok(values);
    }
    let mut partial = PartialInstance::<Allocation>::new(layout).with_values(live, values);
    let mut partial_ref = partial.as_erased();
    assert!(partial_ref.list_empty_slots().is_empty());
    partial_ref.get_instance().migrate_in_place(live)?;
    partial_ref.get_instance().compute_retained_values(live);
    let values = partial_ref.take_values().into_iter();
    let values = values.filter_map(|(value_id, value)| Some((find_slot(value_id)?, value)));
    Ok(values.collect())
}

impl Layout {
    /// The slot with `value_id`, if this layout has it or retains it.
    fn find_current_or_retained_slot(
        &'static self,
        value_id: ValueId,
    ) -> Option<&'static LayoutSlot> {
        let mut retained = self.retained.iter().map(|retained| retained.slot);
        (self.find_by_value_id(value_id))
            .or_else(|| retained.find(|slot| slot.value_id == value_id))
    }
}

impl<S: Storage> PartialInstance<S> {
    /// Stores `values`, whose slots must belong to layouts of the class of `live`.
    fn with_values(mut self, live: &'static Layout, values: SlotValues) -> Self {
        let layout = self.layout();
        assert!(layout.class == live.class);
        for (slot, value) in values {
            assert!(slot.ty.is_same_type(value.ty()));
            match layout.find_by_value_id(slot.value_id) {
                Some(physical) => self.as_erased().set(layout.get_slot_index(physical), value),
                // SAFETY: `value` has the type of `slot`, and `live` has this instance's class, as
                // asserted. The loader takes every slot in `values` from the layouts of that class.
                None => unsafe { self.as_erased().add_value(slot, value) },
            }
        }
        self
    }
}

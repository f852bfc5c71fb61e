//! Compiles one function that drops the slots of a class, as the drop glue of a struct does.
//!
//! The `unsafe` relies on the invariants of `description.rs` and `class/drop_plan.rs`.
#![allow(unsafe_code)]

use std::mem::needs_drop;
use std::sync::Arc;

use super::position::for_each_tuple;
use super::{ClassType, Description, OwnSlotTypes};
use crate::class::{CompiledDrop, DropCursor};
use crate::placement::SlotLocation;

/// A tuple of the types of consecutive slots. The trait is not exported, so it has no other impl.
pub trait DropValues {
    const COUNT: usize;

    /// # Safety
    /// `locations` starts with those of the slots. The ones that need a drop are the next steps of `cursor`.
    unsafe fn drop_values(cursor: &mut DropCursor, locations: &[SlotLocation]);
}

macro_rules! impl_drop_values {
    ($($index:tt $element:ident)+) => {
        impl<$($element),+> DropValues for ($($element,)+) {
            const COUNT: usize = [$($index),+].len();

            #[inline(always)]
            unsafe fn drop_values(cursor: &mut DropCursor, locations: &[SlotLocation]) {$(
                if needs_drop::<$element>() {
                    // SAFETY: the caller guarantees that the next step is this slot, and gives up its value.
                    unsafe { cursor.advance(locations[$index].offset()).cast::<$element>().drop_in_place() }
                }
            )+}
        }
    };
}

for_each_tuple!(impl_drop_values);

#[inline(always)]
const fn get_own_locations<C: ClassType + ?Sized>() -> &'static [SlotLocation] {
    const {
        C::SHAPE
            .locations
            .split_at(C::SHAPE.locations.len() - C::SHAPE.own_slots)
            .1
    }
}

impl Description {
    /// Records the glue for the first slots that `C` declares, which must have been described.
    pub fn drop_glue<C: OwnSlotTypes<Types: DropValues> + ?Sized>(&mut self) {
        if const { needs_drop::<C::Types>() } {
            // SAFETY: a plan calls this only where the next steps are the `values` of `set_drop_glue`,
            // which are the slots in `C::Types` that need a drop.
            let glue =
                |cursor: &mut _| unsafe { C::Types::drop_values(cursor, get_own_locations::<C>()) };
            self.set_drop_glue(glue, &get_own_locations::<C>()[..C::Types::COUNT]);
        }
    }

    fn set_drop_glue(&mut self, glue: unsafe fn(&mut DropCursor), locations: &[SlotLocation]) {
        let values = (self.slots.iter().zip(locations))
            .filter(|(slot, _)| slot.ty.needs_drop())
            .map(|(slot, location)| (location.offset, slot.ty))
            .collect();
        self.definition.drop_slots = Some(Arc::new(CompiledDrop { glue, values }));
    }
}

//! Moving the values out of an instance, for `into_slots`.
//!
//! The `unsafe` relies on the contract of `ClassType::VisibleSlots`, and on a `MoveSource` returning
//! each value at most once.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::{ClassType, Owner, SlotList, SlotVisitor, get_binding};
use crate::class::{Class, LayoutSlot};
use crate::instance::{MoveSource, Storage};

/// Moves each slot's value to the next field of a `repr(C)` struct.
struct ValueMover<S: Storage> {
    source: MoveSource<S>,
    values: *mut u8,
    /// The end of the last field that has been written, in bytes from `values`.
    end_offset: usize,
}

impl<S: Storage> SlotVisitor for ValueMover<S> {
    #[inline(always)]
    #[track_caller]
    unsafe fn visit<D: ClassType + ?Sized, const I: usize, const IS_WRITABLE: bool>(&mut self) {
        let (size, align) = const {
            let spec = &D::SHAPE.get_own_specs()[I];
            (spec.size, spec.align)
        };
        let slot = get_binding::<D>().get_slot(I);
        let Some(value) = self.source.take_value(slot) else {
            // SAFETY: the copies in `values` are never used or dropped after this panic.
            unsafe { self.source.reclaim_values() };
            panic_on_removed_slot(self.source.live.class, slot)
        };
        let offset = self.end_offset.next_multiple_of(align);
        self.end_offset = offset + size;
        // SAFETY: `offset` is where `repr(C)` puts the next field, which has the slot's type.
        // `take_value` transferred ownership of the value.
        unsafe {
            self.values
                .add(offset)
                .copy_from_nonoverlapping(value.as_ptr(), size)
        };
    }
}

/// The body of `into_slots`. Every `Drop` of the instance runs first.
///
/// # Safety
/// `Values` is a `repr(C)` struct with a field for each slot in the class's `VisibleSlots`, in order,
/// of the slot's type, and no more visible than the slot.
#[inline]
#[track_caller]
pub unsafe fn into_values<O: Owner, Values>(owner: O) -> Values {
    // SAFETY: `Owner::into_storage` returns a fully initialised instance and its ownership.
    let source = match unsafe { MoveSource::new(O::into_storage(owner), |_| true) } {
        Ok(source) => source,
        Err(error) => panic!("{error}"),
    };
    let mut values = MaybeUninit::<Values>::uninit();
    let mut mover = ValueMover {
        source,
        values: values.as_mut_ptr().cast(),
        end_offset: 0,
    };
    // SAFETY: `mover` is for this list, and the caller guarantees that it initialises every field.
    let values = unsafe {
        <O::Class as ClassType>::VisibleSlots::visit_all::<O::Class, _>(&mut mover);
        values.assume_init()
    };
    // A panic in an implicit drop would leak the result.
    drop(mover);
    values
}

#[cold]
#[track_caller]
pub(crate) fn panic_on_removed_slot(class: Class, compiled_slot: &LayoutSlot) -> ! {
    panic!(
        "slot `{}` of class `{class}` was removed or retyped by a redefinition, but this code was compiled for it as a `{}`",
        compiled_slot.name(),
        compiled_slot.ty.name()
    )
}

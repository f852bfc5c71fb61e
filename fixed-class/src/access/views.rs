//! The bodies of `slots` and `slots_mut`.
//!
//! The `unsafe` relies on the contract of `ClassType::VisibleSlots`.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::accessor::{get_address, mode};
use crate::class::Instance;
use crate::typed::{ClassType, SlotList, SlotVisitor, erase};

/// Writes the address of each slot of `instance` to consecutive fields of a view.
struct AddressWriter<'a, const IS_EXCLUSIVE: bool> {
    instance: &'a Instance,
    next_field: *mut *mut u8,
}

impl<const IS_EXCLUSIVE: bool> SlotVisitor for AddressWriter<'_, IS_EXCLUSIVE> {
    #[inline(always)]
    #[track_caller]
    unsafe fn visit<D: ClassType + ?Sized, const I: usize, const IS_WRITABLE: bool>(&mut self) {
        // SAFETY: `VisibleSlots` lists only slots of the class and its ancestors, so the instance is
        // a `D`.
        let this = unsafe { &*D::from_erased((&raw const *self.instance).cast_mut()) };
        let address = if const { IS_EXCLUSIVE && IS_WRITABLE } {
            get_address::<D, I, u8, { mode::WRITE }>(this)
        } else {
            get_address::<D, I, u8, { mode::READ }>(this)
        };
        // SAFETY: `create_view` checked that the view has a field for each slot in the list.
        unsafe {
            self.next_field.write(address);
            self.next_field = self.next_field.add(1);
        }
    }
}

/// Locating a slot may run a migration that reads the others, so the addresses become references
/// only when all are known.
///
/// # Safety
/// `View` is a `repr(C)` struct with a reference to each slot in `C::VisibleSlots`, in order. The
/// references may borrow the slots for as long as the view lives.
#[inline(always)]
#[track_caller]
unsafe fn create_view<C: ClassType + ?Sized, View, const IS_EXCLUSIVE: bool>(this: &C) -> View {
    const { assert!(size_of::<View>() == <C::VisibleSlots>::COUNT * size_of::<*mut u8>()) };
    let mut view = MaybeUninit::<View>::uninit();
    let mut writer = AddressWriter::<IS_EXCLUSIVE> {
        instance: erase(this),
        next_field: view.as_mut_ptr().cast(),
    };
    // SAFETY: `writer` is for this list, and initialises every field. Different slots never share a
    // value, and the caller guarantees the types and lifetimes of the references.
    unsafe {
        <C::VisibleSlots>::visit_all::<C, _>(&mut writer);
        view.assume_init()
    }
}

/// The body of `slots`.
///
/// # Safety
/// `View` is a `repr(C)` struct with a shared reference to each slot in `C::VisibleSlots`, in order
/// and with the lifetime of `this`.
#[inline(always)]
#[track_caller]
pub unsafe fn borrow_slots<C: ClassType + ?Sized, View>(this: &C) -> View {
    // SAFETY: the caller guarantees the fields of `View`, which share the borrow of `this`.
    unsafe { create_view::<C, View, false>(this) }
}

/// The body of `slots_mut`.
///
/// # Safety
/// As for [`borrow_slots`], except that the reference to a writable slot may be mutable.
#[inline(always)]
#[track_caller]
pub unsafe fn borrow_slots_mut<C: ClassType + ?Sized, View>(this: &mut C) -> View {
    // SAFETY: the caller guarantees the fields of `View`, and `this` is borrowed exclusively.
    unsafe { create_view::<C, View, true>(this) }
}

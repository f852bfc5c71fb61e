//! The derivable traits, implemented once for all classes on an instance's live layout.
//!
//! The `unsafe` relies on the invariants of `class/header.rs` and `value/ops.rs`.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::cmp::Ordering;
use std::fmt::{self, Debug, Formatter};
use std::hash::{Hash, Hasher};
use std::ptr::NonNull;

use super::SlotValue;
use crate::class::{Class, Instance, KeyUsage, Layout, LayoutSlot, Registry};
use crate::value::{CompareFunction, Derives, Operation, Ops};

/// Prints as `#[derive(Debug)]` would. A class that does not derive it shows its public slots.
impl Debug for Instance {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let live = self.get_live_layout();
        let derived = live.derives.contains(Derives::Debug);
        let is_shown = |slot: &&LayoutSlot| {
            derived || (slot.is_directly_readable && slot.def.ops.debug.is_some())
        };
        let mut debug_struct = f.debug_struct(live.class.name());
        for slot in live.slots.iter().filter(is_shown) {
            // SAFETY: `slot` was found in `live`, the live layout of the instance's class.
            match unsafe { self.get_value_pointer(live, slot) } {
                Ok(value) => {
                    // SAFETY: `get_value_pointer` returned the value of `slot`, borrowed from `self`.
                    debug_struct.field(slot.name(), &unsafe { SlotValue::new(slot, value) })
                }
                Err(error) => debug_struct.field(slot.name(), &format_args!("<{error}>")),
            };
        }
        if live.slots.iter().all(|slot| is_shown(&slot)) {
            debug_struct.finish()
        } else {
            debug_struct.finish_non_exhaustive()
        }
    }
}

/// The live layout. Marker traits can be implemented by hand, so the derive is checked here.
#[track_caller]
pub(crate) fn get_deriving_layout(instance: &Instance, derive: Derives) -> &'static Layout {
    let live = instance.get_live_layout();
    assert!(
        live.derives.contains(derive),
        "class `{}` does not derive that trait",
        live.class
    );
    live
}

/// The live layout, once it has recorded that later layouts must preserve the result of `usage`.
#[inline]
fn record_key_usage(live: &'static Layout, usage: KeyUsage) -> &'static Layout {
    #[cold]
    fn record_under_lock(class: Class, usage: KeyUsage) -> &'static Layout {
        let _registry = Registry::lock();
        class.layout().key_order.record_usage(usage);
        class.layout()
    }
    if live.key_order.has_usage(usage) {
        live
    } else {
        record_under_lock(live.class, usage)
    }
}

/// # Safety
/// `live` is a layout of the class of `instance`, and `slot` is one of its slots.
#[track_caller]
unsafe fn get_value(instance: &Instance, live: &'static Layout, slot: &LayoutSlot) -> NonNull<u8> {
    // SAFETY: the caller guarantees that `slot` is in `live`, a layout of the class of `instance`.
    unsafe { instance.get_value_pointer(live, slot) }.unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn get_operation<F>(slot: &LayoutSlot, operation: Option<Operation<F>>) -> Operation<F> {
    operation.unwrap_or_else(|| {
        panic!(
            "slot `{}` lacks a trait that its class derives",
            slot.name()
        )
    })
}

/// Compares slot by slot up to the first result that is not `equal`. `Err` holds the order of two
/// different classes.
///
/// # Safety
/// `live` is a layout of the class of `a`.
unsafe fn compare_slots<R: PartialEq>(
    (a, b): (&Instance, &Instance),
    live: &'static Layout,
    select: impl Fn(&Ops) -> Option<Operation<CompareFunction<R>>>,
    equal: R,
) -> Result<R, Ordering> {
    if live.class != b.class() {
        return Err(live.class.cmp(&b.class()));
    }
    let mut rank = 0;
    while let Some(slot) = live.get_key_slot(rank) {
        // SAFETY: the caller guarantees that `slot` is in `live`, a layout of the class of both instances.
        let (a, b) = unsafe { (get_value(a, live, slot), get_value(b, live, slot)) };
        // SAFETY: both instances are of the class of `live`, by the caller's guarantee and the check
        // above. So both pointers are values of `slot`, whose type the function is for.
        let result =
            get_operation(slot, select(&slot.def.ops)).call(|compare| unsafe { compare(a, b) });
        if result != equal {
            return Ok(result);
        }
        rank += 1;
    }
    Ok(equal)
}

pub fn eq(a: &Instance, b: &Instance) -> bool {
    let live = get_deriving_layout(a, Derives::PartialEq);
    // SAFETY: `get_deriving_layout` returned a layout of the class of `a`.
    unsafe { compare_slots((a, b), live, |ops| ops.eq, true) }.unwrap_or(false)
}

pub fn partial_cmp(a: &Instance, b: &Instance) -> Option<Ordering> {
    let mut live = get_deriving_layout(a, Derives::PartialOrd);
    // `BinaryHeap` and `sort` require `Ord`, but call the operators of `PartialOrd`.
    if live.derives.contains(Derives::Ord) && live.class == b.class() {
        live = record_key_usage(live, KeyUsage::Ordered);
    }
    // SAFETY: `get_deriving_layout` and `record_key_usage` return layouts of the class of `a`.
    unsafe { compare_slots((a, b), live, |ops| ops.partial_cmp, Some(Ordering::Equal)) }
        .unwrap_or_else(Some)
}

pub fn cmp(a: &Instance, b: &Instance) -> Ordering {
    let mut live = get_deriving_layout(a, Derives::Ord);
    if live.class == b.class() {
        live = record_key_usage(live, KeyUsage::Ordered);
    }
    // SAFETY: `get_deriving_layout` and `record_key_usage` return layouts of the class of `a`.
    unsafe { compare_slots((a, b), live, |ops| ops.cmp, Ordering::Equal) }
        .unwrap_or_else(|order| order)
}

pub fn hash(instance: &Instance, mut state: &mut dyn Hasher) {
    let live = get_deriving_layout(instance, Derives::Hash);
    let live = record_key_usage(live, KeyUsage::Hashed);
    // Not the class's ID, which depends on the order of first use.
    live.class.name().hash(&mut state);
    for rank in 0..live.key_order.get_hashed_count() {
        let slot = live.get_key_slot(rank).expect("hashed slots exist");
        // SAFETY: `slot` was found in `live`, the live layout of the instance's class.
        let value = unsafe { get_value(instance, live, slot) };
        // SAFETY: `live` is of the instance's class, so `value` is a value of `slot`, whose type the
        // function is for.
        get_operation(slot, slot.def.ops.hash).call(|hash| unsafe { hash(value, state) });
    }
}

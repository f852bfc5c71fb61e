//! Cloning an instance whose class, or an ancestor of it, has `#[class(clone = function)]`.
//!
//! The function returns an instance of its own class, which supplies the slots that it was compiled
//! with. Every other slot is cloned by its type's `Clone`.
//!
//! The `unsafe` relies on the contract of `CloneHook`, and on the invariants of `class/header.rs`.
#![allow(unsafe_code)]

use super::clone::clone_to_box;
use super::partial_ref::PartialRef;
use super::{
    Allocation, MoveSource, PartialInstance, Storage, TargetLayout, panic_on_construction_error,
};
use crate::Error;
use crate::class::{Class, CloneHook, Instance, Layout, LayoutSlot};
use crate::support::unwind::resume;
use crate::value::ErasedBox;

/// The hooks that clone an instance of `live`, most specific first.
struct SelectedHooks(Vec<(Class, &'static CloneHook)>);

impl SelectedHooks {
    /// A hook replaces those of its compiled ancestors.
    fn new(live: &'static Layout) -> Self {
        let mut hooks = Self(Vec::new());
        for (&class, definition) in live.precedence.iter().zip(&live.definitions) {
            if let Some(hook) = &definition.clone
                && hooks.find_class_supplier(class).is_none()
            {
                hooks.0.push((class, hook));
            }
        }
        hooks
    }

    /// The index of the first hook that constructs the part of an instance that `class` declares.
    fn find_class_supplier(&self, class: Class) -> Option<usize> {
        let mut hooks = self.0.iter();
        hooks.position(|(hook_class, hook)| hook.covers_class(hook_class.id(), class.id()))
    }

    fn find_slot_supplier(&self, slot: &LayoutSlot) -> Option<usize> {
        self.find_class_supplier(slot.owner)
            .filter(|_| slot.def.is_compiled)
    }

    /// Returns a complete instance of the class of the hook at `index`.
    fn call_hook(&self, index: usize, original: &Instance) -> Allocation {
        Allocation(resume((self.0[index].1.function)(original)))
    }
}

/// Returns a complete instance of the class of `original`, whose live layout is `live`.
#[inline(never)]
#[track_caller]
pub(super) fn clone_with_hooks<S: Storage>(
    original: &Instance,
    live: &'static Layout,
    target: TargetLayout,
) -> S {
    match try_clone_with_hooks(original, live, target) {
        Ok(clone) => clone,
        Err(error) => panic_on_construction_error(live.class.path(), error),
    }
}

fn try_clone_with_hooks<S: Storage>(
    original: &Instance,
    live: &'static Layout,
    target: TargetLayout,
) -> Result<S, Error> {
    assert!(live.class == original.class());
    original.migrate_in_place(live)?;
    original.compute_retained_values(live);
    let hooks = SelectedHooks::new(live);
    let layout = match target {
        TargetLayout::Live => live,
        TargetLayout::Physical => original.get_layout(),
    };
    // A hook supplies no value for a slot that has been removed.
    let mut clone = PartialInstance::<S>::new(layout).omit_removed_slots(live, |_| true);
    // SAFETY: the class of `original` is asserted above, and `layout` is one of its layouts.
    unsafe { fill_clone(&mut clone.as_erased(), original, live, &hooks) }?;

    // The hook's constructor has already run the `init` hooks on an instance of its own class.
    let mut classes = live.precedence.iter().zip(&live.definitions);
    if live.get_definition().clone.is_some()
        && clone.is_full()
        && classes.all(|(&class, definition)| {
            definition.init.is_none() || hooks.find_class_supplier(class) == Some(0)
        })
    {
        return Ok(clone.into_storage());
    }
    clone.finish()
}

/// Gives `clone` a value for each slot that the migrated `original` has.
///
/// # Safety
/// `clone` and `original` are of the class of `live`.
unsafe fn fill_clone(
    clone: &mut PartialRef<'_>,
    original: &Instance,
    live: &'static Layout,
    hooks: &SelectedHooks,
) -> Result<(), Error> {
    let retained = live.retained.iter().map(|retained| retained.slot);
    let retained = retained.filter(|slot| live.find_by_value_id(slot.value_id).is_none());
    for slot in live.slots.iter().chain(retained) {
        if hooks.find_slot_supplier(slot).is_none()
            && let Some(value) = original.find_value(slot)
        {
            // SAFETY: `slot` is of the class of both instances, and `value` is its value.
            unsafe { store_value(clone, slot, clone_to_box(slot, value)) };
        }
    }
    for index in 0..hooks.0.len() {
        // The clone continues the classes that this hook supplies, so only the others are dropped.
        let should_drop = |class| hooks.find_class_supplier(class) != Some(index);
        // SAFETY: the hook returns a complete instance and its ownership.
        let mut source = unsafe { MoveSource::new(hooks.call_hook(index, original), should_drop) }?;
        for slot in &live.slots {
            if hooks.find_slot_supplier(slot) == Some(index)
                && let Some(value) = source.take_value(slot)
            {
                // SAFETY: `slot` is of the clone's class, slots with one ID have one type, and
                // `take_value` has transferred ownership of the value.
                unsafe { store_value(clone, slot, ErasedBox::read(slot.ty, value)) };
            }
        }
        // SAFETY: `live` is of the clone's class, and `source` is not used again.
        unsafe { source.move_retained_values(clone, live) };
    }
    Ok(())
}

/// # Safety
/// `slot` is of a layout of the class of `clone`, and `value` has its type.
unsafe fn store_value(clone: &mut PartialRef<'_>, slot: &'static LayoutSlot, value: ErasedBox) {
    let layout = clone.get_instance().get_layout();
    match layout.find_by_value_id(slot.value_id) {
        Some(physical_slot) => clone.set(layout.get_slot_index(physical_slot), value),
        // SAFETY: the caller guarantees the class of `slot` and the type of `value`.
        None => unsafe { clone.add_value(slot, value) },
    }
}

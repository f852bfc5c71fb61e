//! Moving one instance to another class.
//!
//! The initialiser hooks need a fully initialised new instance, and the old instance must be intact
//! if they fail. So the kept values are moved to the new instance, moved back after the hooks, and
//! moved permanently only on success.
//!
//! Invariant: whenever user code runs, exactly one of the two instances owns each value.
#![allow(unsafe_code)]

use std::collections::BTreeSet;

use crate::class::matching::{MatchRule, find_source_slot};
use crate::class::{Class, Instance, Layout, LayoutSlot};
use crate::instance::{Allocation, PartialInstance, Storage, drop_slots, run_drop_hooks};
use crate::support::unwind::{drop_on_error, resume};
use crate::typed::{ClassType, Obj};
use crate::{Error, ErrorKind};

impl<C: ClassType + ?Sized> Obj<C> {
    /// Changes the instance's class to `class`, which must be `C` or a subclass of it.
    ///
    /// A slot that both classes have from the same declaration keeps its value. Other slots are
    /// matched by name if a constructor could set them: they are public, and writable or without a
    /// default. The rest take their defaults. The new class's initialiser hooks run, and then the
    /// `Drop` of each class that the instance no longer belongs to. On failure the instance is
    /// unchanged, except for what a hook wrote to a kept slot before it failed.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Actor { pub health: i64 }
    /// let ghost = Class::define("Ghost").parents([Class::of::<Actor>()]).slot("chill", 1.5).commit()?;
    /// let mut actor = Actor::new(4);
    /// Obj::change_class(&mut actor, ghost)?;
    /// assert_eq!((actor.class(), actor.health()), (ghost, &4));
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn change_class(this: &mut Self, class: Class) -> Result<(), Error> {
        class.check_subclass_of::<C>()?;
        // SAFETY: `this` owns an initialised instance, and `change_class` leaves one of the old class
        // or of `class`, which was checked to be `C` or a subclass.
        unsafe { change_class(Self::get_allocation_mut(this), class.get_concrete_layout()?) }
    }
}

/// # Safety
/// `allocation` holds a fully initialised instance, which the caller owns.
unsafe fn change_class(allocation: &mut Allocation, layout: &'static Layout) -> Result<(), Error> {
    let old = allocation.instance();
    // SAFETY: the caller guarantees that `old` is initialised, and it is not borrowed mutably while
    // this reference is in use.
    let get_old_instance = || unsafe { old.as_ref() };
    let live = get_old_instance().get_live_layout();
    let kept_slots = match_kept_slots(live, layout)?;
    get_old_instance().migrate_in_place(live)?;
    get_old_instance().compute_retained_values(live);
    let get_value =
        |slot| Instance::find_value(get_old_instance(), slot).expect("the instance was migrated");

    let mut partial: PartialInstance = PartialInstance::new(layout);
    let kept_indices = BTreeSet::from_iter(kept_slots.iter().map(|&(slot_index, _)| slot_index));
    let mut defaulted = (0..layout.slots.len()).filter(|index| !kept_indices.contains(index));
    let find_kept_value = |index| {
        let kept = kept_slots
            .iter()
            .find(|&&(slot_index, _)| slot_index == index);
        kept.map(|&(_, slot)| get_value(slot))
    };
    // SAFETY: `find_source_slot` checked that a kept value has the type of its new slot, and it stays
    // in `old` until the defaults are filled.
    let filled = defaulted.try_for_each(|slot_index| unsafe {
        partial
            .as_erased()
            .fill_default(slot_index, &find_kept_value)
    });
    let ((), mut partial) = drop_on_error(filled, partial)?;
    let mut new = partial.as_erased();
    // SAFETY: `find_source_slot` checked that the slots of each pair have the same type. `run_hooks`
    // does not unwind, so every value is moved back.
    let hook_result = unsafe {
        kept_slots
            .iter()
            .for_each(|&(slot_index, slot)| new.move_in(slot_index, get_value(slot)));
        let hook_result = new.run_init_hooks();
        kept_slots
            .iter()
            .for_each(|&(slot_index, slot)| new.move_out(slot_index, get_value(slot)));
        hook_result
    };
    let ((), mut partial) = drop_on_error(resume(hook_result), partial)?;
    let mut new = partial.as_erased();

    let mut moved_ids = BTreeSet::from_iter(kept_slots.iter().map(|(_, slot)| slot.value_id));
    // SAFETY: `old` is fully initialised while its `Drop` hooks run. Then the kept values move
    // permanently, and the others are dropped. Nothing unwinds until `allocation` holds the new
    // instance.
    let drop_result = unsafe {
        let drop_hook_result = run_drop_hooks(old, |class| !layout.precedence.contains(&class));
        kept_slots
            .iter()
            .for_each(|&(slot_index, slot)| new.move_in(slot_index, get_value(slot)));
        moved_ids.extend(get_old_instance().move_retained_values(live, new.get_instance(), layout));
        drop_hook_result.and(drop_slots(old, |value_id| moved_ids.contains(&value_id)))
    };
    *allocation = partial.into_storage();
    resume(drop_result);
    Ok(())
}

/// For each slot of `to` that keeps a value: its index, and the slot of `from` that has the value.
fn match_kept_slots(
    from: &'static Layout,
    to: &'static Layout,
) -> Result<Vec<(usize, &'static LayoutSlot)>, Error> {
    let mut kept_slots = Vec::new();
    for (slot_index, slot) in to.slots.iter().enumerate() {
        let has_new_slot = |id| to.find_by_slot_id(id).is_some();
        let source = find_source_slot(MatchRule::ChangeClass, from, &slot.def, has_new_slot);
        let source = source.map_err(|old| {
            let (name, old_type, new_type) = (slot.name(), old.ty.name(), slot.ty.name());
            let message = format!(
                "slot `{name}` holds `{old_type}` in class `{}`, but `{new_type}` in class `{}`",
                from.class, to.class
            );
            Error::new(ErrorKind::WrongType, message)
        })?;
        kept_slots.extend(source.map(|old| (slot_index, old)));
    }
    Ok(kept_slots)
}

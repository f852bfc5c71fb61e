//! Moves the values out of an instance.
//!
//! Invariant: a move source owns every value except those in `taken`. Once a value is taken, it runs
//! no user code that could read that value.
#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::ptr::NonNull;

use super::given_values::InputTracer;
use super::partial_ref::PartialRef;
use super::{PartialInstance, Storage, drop_slots, run_drop_hooks};
use crate::Error;
use crate::class::matching::{MatchRule, find_source_slot};
use crate::class::{Class, Layout, LayoutSlot, ValueId};
use crate::support::unwind::resume;
use crate::value::ErasedBox;

pub(crate) struct MoveSource<S: Storage> {
    storage: S,
    pub(crate) live: &'static Layout,
    taken: BTreeSet<ValueId>,
}

impl<S: Storage> MoveSource<S> {
    /// Runs the `Drop` of the classes that `should_drop` accepts, and migrates the instance.
    ///
    /// # Safety
    /// `storage` holds a complete instance, which the caller gives up.
    pub(crate) unsafe fn new(
        mut storage: S,
        should_drop: impl Fn(Class) -> bool,
    ) -> Result<Self, Error> {
        // SAFETY: the caller guarantees that `storage` holds a complete instance.
        let live = unsafe { storage.instance().as_ref() }.get_live_layout();
        let mut move_source = Self {
            storage,
            live,
            taken: BTreeSet::new(),
        };
        let instance = move_source.storage.instance();
        // SAFETY: `move_source` owns the complete instance, whose values are then only moved or
        // dropped.
        resume(unsafe { run_drop_hooks(instance, &should_drop) });
        // SAFETY: the instance is still complete, and the hooks' borrows have ended.
        if let Err(error) = unsafe { instance.as_ref() }.migrate_in_place(live) {
            // SAFETY: `move_source` owns the complete instance, and only drops it afterwards. No
            // value is moved out, so the remaining classes are dropped too.
            resume(unsafe { run_drop_hooks(instance, |class| !should_drop(class)) });
            return Err(error);
        }
        // SAFETY: the instance is still complete, because no value has been taken.
        unsafe { instance.as_ref() }.compute_retained_values(live);
        Ok(move_source)
    }

    fn find_source_slot(&self, slot: &LayoutSlot) -> Option<&'static LayoutSlot> {
        find_source_slot(MatchRule::Base, self.live, &slot.def, |_| true).ok()?
    }

    /// Marks the value that matches `slot` as taken, and returns a pointer to it. Returns `None` if
    /// there is none, or it is already taken.
    ///
    /// The caller becomes the value's owner, and must move it out before it uses or drops `self`
    /// again: both can invalidate the pointer.
    pub(crate) fn take_value(&mut self, slot: &LayoutSlot) -> Option<NonNull<u8>> {
        let source_slot = self.find_source_slot(slot)?;
        // SAFETY: `storage` has an initialised header, and `find_value` reads only box pointers,
        // which stay valid when a value is taken.
        let value = unsafe { self.storage.instance().as_ref() }.find_value(source_slot)?;
        self.taken.insert(source_slot.value_id).then_some(value)
    }

    /// Takes back the ownership of every value that `take_value` returned.
    ///
    /// # Safety
    /// Those values have only been copied, and the copies are never used or dropped.
    pub(crate) unsafe fn reclaim_values(&mut self) {
        self.taken.clear();
    }

    /// Fills the empty slots of `partial`, except those whose values `live` has discarded.
    pub(crate) fn move_kept_values(&mut self, partial: &mut PartialRef<'_>, live: &'static Layout) {
        for (index, slot) in partial.list_empty_slots() {
            if let Some(value) = live
                .find_by_value_id(slot.value_id)
                .and_then(|slot| self.take_value(slot))
            {
                // SAFETY: slots with one slot ID or value ID have one type, and `take_value` has
                // transferred ownership of the value.
                unsafe { partial.move_in(index, value) };
            }
        }
    }

    /// Moves back the values that `move_kept_values` moved to `partial`, and runs the `Drop` of the
    /// classes that `partial` would have continued.
    fn abort_move(&mut self, partial: &mut PartialRef<'_>, live: &'static Layout) {
        let instance = self.storage.instance();
        for (index, slot) in partial.get_instance().get_layout().slots.iter().enumerate() {
            let current = live.find_by_value_id(slot.value_id);
            if let Some(source_slot) = current.and_then(|slot| self.find_source_slot(slot))
                && self.taken.remove(&source_slot.value_id)
            {
                // SAFETY: the header is initialised, and the value's memory has been vacant since
                // `move_kept_values` moved it to this slot of `partial`, which has the same type.
                unsafe {
                    partial.move_out(
                        index,
                        instance
                            .as_ref()
                            .find_value(source_slot)
                            .expect("the value was moved out of this instance"),
                    )
                };
            }
        }
        if self.taken.is_empty() {
            // SAFETY: the instance is complete again, and nothing else refers to it.
            resume(unsafe { run_drop_hooks(instance, |class| live.precedence.contains(&class)) });
        }
    }

    /// Moves the values of removed slots that `live` retains.
    ///
    /// # Safety
    /// `live` is a layout of the class of `partial`, and this is the only such call on `self`.
    pub(crate) unsafe fn move_retained_values(
        &mut self,
        partial: &mut PartialRef<'_>,
        live: &'static Layout,
    ) {
        // SAFETY: each layout is of its instance's class. Only live values have been taken, and
        // these are marked as taken too.
        let moved_ids = unsafe {
            let source = self.storage.instance().as_ref();
            source.move_retained_values(self.live, partial.get_instance(), live)
        };
        self.taken.extend(moved_ids);
    }

    /// Completes `partial`, whose layout is outdated, with the slots that its class has added since.
    /// One that a migration computes from a given value does not come from the move source.
    pub(crate) fn move_added_values<T: Storage, F: AsMut<[bool]> + AsRef<[bool]>>(
        &mut self,
        partial: PartialInstance<T, F>,
        live: &'static Layout,
    ) -> Result<PartialInstance<T>, Error> {
        // A default would silently replace the value that the move source once had.
        let mut partial =
            partial.omit_removed_slots(live, |slot| self.live.precedence.contains(&slot.owner));
        let mut partial_ref = partial.as_erased();
        // SAFETY: the header is intact, and only the values that are not taken are read.
        let move_source = unsafe { self.storage.instance().as_ref() };
        let derived = partial_ref.fill_defaults().and_then(|()| {
            InputTracer::migrate_given_values(
                (partial_ref.get_instance(), live),
                (move_source, self.live),
            )
        });
        let derived = match derived {
            Ok(derived) => derived,
            Err(error) => {
                self.abort_move(&mut partial_ref, live);
                return Err(error);
            }
        };
        // SAFETY: `live` is of the class of `partial`, and `self` completes only this instance.
        unsafe { self.move_retained_values(&mut partial_ref, live) };
        for slot in &live.slots {
            if partial_ref.get_instance().find_value(slot).is_none()
                && !derived.contains(&slot.value_id)
                && let Some(value) = self.take_value(slot)
            {
                // SAFETY: `slot` is of the class of `partial`, slots with one ID have one type, and
                // `take_value` has transferred ownership of the value.
                unsafe { partial_ref.add_value(slot, ErasedBox::read(slot.ty, value)) };
            }
        }
        Ok(partial)
    }
}

impl<S: Storage> Drop for MoveSource<S> {
    fn drop(&mut self) {
        // SAFETY: `self` owns every value except those in `taken`, which are skipped, and only frees
        // the memory afterwards.
        resume(unsafe {
            drop_slots(self.storage.instance(), |value_id| {
                self.taken.contains(&value_id)
            })
        });
    }
}

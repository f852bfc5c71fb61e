//! Drops an instance. Each step continues after a panic, and the first panic is propagated.
//!
//! Dropping a chain of instances recurses through [`destroy`]. To keep that frame small, it only
//! calls each value's drop glue, and all bookkeeping is in calls that return before it recurses.
//!
//! The `unsafe` relies on the invariants of `OwnedValues` and of `class/header.rs`.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use crate::class::{
    Class, DropCursor, Header, Instance, Layout, LayoutSlot, SlotDef, StepGlue, ValueId,
};
use crate::support::features::IS_RELOAD_ENABLED;
use crate::support::image::Image;
use crate::support::unwind::{Caught, resume};
use crate::value::DropGlue;

/// Runs the classes' `Drop`s and then drops the slots: a parent's `Drop` can downcast, so it
/// must find all of them alive.
///
/// # Safety
/// The caller owns the complete instance, and uses only its memory afterwards.
#[inline(always)]
pub(crate) unsafe fn destroy(instance: NonNull<Instance>) {
    // SAFETY: the caller owns the complete instance, which starts with its header.
    unsafe {
        if needs_drop(instance) {
            drop_contents(instance.cast());
        }
    }
}

/// [`destroy`], for a caller that is out of line already.
///
/// # Safety
/// As for [`destroy`], of the instance that starts at `header`.
#[inline(always)]
pub(super) unsafe fn destroy_inline(header: NonNull<Header>) {
    // SAFETY: the caller owns the complete instance.
    unsafe {
        if needs_drop(Header::instance(header)) {
            drop_contents_inline(header);
        }
    }
}

/// # Safety
/// The instance's header is initialised.
#[inline]
unsafe fn needs_drop(instance: NonNull<Instance>) -> bool {
    // SAFETY: the caller guarantees an initialised header, and cells may be uninitialised.
    let instance = unsafe { instance.as_ref() };
    // A reload can give the class a `Drop`.
    !instance.header.state.is_plain() || IS_RELOAD_ENABLED && instance.get_layout().is_replaced()
}

/// In both profiles, it and its callee have one stack frame together.
///
/// # Safety
/// As for [`destroy`], of the instance that starts at `header`.
#[cfg_attr(debug_assertions, inline(always))]
#[cfg_attr(not(debug_assertions), inline(never))]
unsafe fn drop_contents(header: NonNull<Header>) {
    // SAFETY: the caller owns the complete instance.
    unsafe { drop_contents_inline(header) }
}

/// # Safety
/// As for [`destroy`], of the instance that starts at `header`.
#[inline(always)]
unsafe fn drop_contents_inline(header: NonNull<Header>) {
    // SAFETY: the caller owns the complete instance.
    unsafe {
        match begin_drop(header) {
            Some(glue) => run_drop_plan(header, glue),
            None => drop_values(header),
        }
    }
}

/// # Safety
/// `glue` is the result of [`begin_drop`] for the instance that starts at `header`.
#[inline(always)]
unsafe fn run_drop_plan(header: NonNull<Header>, mut glue: &[StepGlue]) {
    let mut slots = RemainingSlots(DropCursor {
        header,
        visited_count: 0,
    });
    while let [drop_next_values, rest @ ..] = glue {
        glue = rest;
        // SAFETY: the caller gives up the values, and each function of the plan is called in order.
        unsafe { drop_next_values(&mut slots.0) };
    }
    std::mem::forget(slots);
}

/// Runs the classes' `Drop`s. Returns the layout's glue if that suffices to drop the values.
///
/// # Safety
/// As for [`destroy`], of the instance that starts at `header`.
#[inline]
unsafe fn begin_drop(header: NonNull<Header>) -> Option<&'static [StepGlue]> {
    // SAFETY: the caller owns the complete instance.
    unsafe {
        match header.as_ref().state.get_layout_if_unmodified() {
            Some(layout)
                if layout.has_plain_drop
                    && !(IS_RELOAD_ENABLED && involves_other_image(layout)) =>
            {
                Some(&layout.drop_plan.glue)
            }
            _ => begin_general_drop(header),
        }
    }
}

/// Whether a reload may have given the class a `Drop`, or another image has the glue.
#[inline]
fn involves_other_image(layout: &Layout) -> bool {
    layout.is_replaced() || layout.drop_plan.image != Some(Image::get_current())
}

/// # Safety
/// As for [`destroy`], of the instance that starts at `header`.
#[inline(never)]
unsafe fn begin_general_drop(header: NonNull<Header>) -> Option<&'static [StepGlue]> {
    // SAFETY: the caller owns the complete instance.
    unsafe {
        let layout = header.as_ref().state.layout();
        // Only a reload can add a `Drop` to a class or to its ancestors.
        if layout.has_drop_hook || IS_RELOAD_ENABLED && layout.is_replaced() {
            run_all_drop_hooks(header);
        }
        let plan = &layout.drop_plan;
        // A panic must not unwind from one image into another.
        let is_foreign = !plan.steps.is_empty() && plan.image != Some(Image::get_current());
        let is_general = plan.has_boxed_slot || header.as_ref().state.has_added() || is_foreign;
        (!is_general).then_some(&plan.glue)
    }
}

/// Drops the slots that the cursor has not visited, after a panic.
struct RemainingSlots(DropCursor);

impl Drop for RemainingSlots {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        // SAFETY: the creator of `self` owns the instance, and has dropped each slot before these.
        let mut values = unsafe { OwnedValues::new(self.0.header) };
        values.visited_count = self.0.visited_count;
    }
}

/// The general case of [`drop_contents`].
///
/// # Safety
/// The caller owns the instance that starts at `header`, and gives up its values.
#[inline(never)]
unsafe fn drop_values(header: NonNull<Header>) {
    // SAFETY: the caller owns the instance, and `values` yields each value once.
    unsafe {
        let mut values = OwnedValues::new(header);
        while let Some((drop_glue, value)) = values.advance_to_local_value() {
            drop_glue(value);
        }
        std::mem::forget(values);
    }
}

/// If it panics, it has dropped the instance's values.
///
/// # Safety
/// As for [`run_drop_hooks`], of the instance that starts at `header`.
#[inline(never)]
unsafe fn run_all_drop_hooks(header: NonNull<Header>) {
    // SAFETY: the caller guarantees that the instance is complete and unaliased.
    let outcome = unsafe { run_drop_hooks(Header::instance(header), |_| true) };
    // A redefinition can make every instance's `Drop` panic, and a second panic would abort.
    if outcome.is_err() && !std::thread::panicking() {
        // SAFETY: the caller owns the instance, and does not use it after the panic.
        let _values = unsafe { OwnedValues::new(header) };
        resume(outcome);
    }
}

/// Runs the `Drop` of each class that `should_drop` accepts, most specific first.
///
/// # Safety
/// The instance is complete, and nothing else refers to it. Afterwards the caller only moves or
/// drops its values.
pub(crate) unsafe fn run_drop_hooks(
    mut instance: NonNull<Instance>,
    should_drop: impl Fn(Class) -> bool,
) -> Caught {
    // SAFETY: the caller guarantees that the instance is complete.
    let live = unsafe { instance.as_ref() }.get_live_layout();
    let mut outcome = Ok(());
    if !live.has_drop_hook {
        return outcome;
    }
    for (&class, definition) in live.precedence.iter().zip(&live.definitions) {
        if let Some(hook) = definition.drop.filter(|_| should_drop(class)) {
            // SAFETY: nothing else refers to the instance, which is of the hook's class.
            outcome = outcome.and(unsafe {
                instance.as_mut().header.state.mark_dropping();
                hook(instance)
            });
        }
    }
    outcome
}

/// A cursor over the values of an instance that are boxed or need a drop: the slots of its physical
/// layout, then its added values. If it is dropped early, it drops the values that it has not
/// yielded.
///
/// Invariant: its creator owns the instance. The values that it has not yielded are initialised,
/// and so is the box of the value that it yielded last.
struct OwnedValues {
    header: NonNull<Header>,
    layout: &'static Layout,
    visited_count: usize,
}

impl OwnedValues {
    /// # Safety
    /// The caller owns the instance that starts at `header`, and gives up its values.
    #[inline]
    unsafe fn new(header: NonNull<Header>) -> Self {
        Self {
            header,
            // SAFETY: the caller guarantees an initialised header.
            layout: unsafe { header.as_ref() }.state.layout(),
            visited_count: 0,
        }
    }

    /// Frees the box of the previous value, which must have been dropped or moved, and yields the
    /// next value with its value ID.
    #[inline]
    fn advance(&mut self) -> Option<(ValueId, &'static SlotDef, NonNull<u8>)> {
        // SAFETY: `new` requires ownership of the instance, so nothing else refers to it.
        let instance = unsafe { Header::instance(self.header).as_mut() };
        let layout = self.layout;
        let get_slot = |rank: usize| {
            Some(&layout.slots[usize::from(layout.drop_plan.steps.get(rank)?.slot_index)])
        };
        match self.visited_count.checked_sub(1).map(get_slot) {
            // SAFETY: the previous call yielded this slot, whose box is freed only here, once.
            Some(Some(slot)) if slot.location.boxed => unsafe {
                slot.ty.free(instance.get_value_at(slot.location))
            },
            Some(None) => {
                if let Some((_, added)) = instance.header.state.pop_added() {
                    added.value.forget_value();
                }
            }
            _ => {}
        }
        self.visited_count += 1;
        match get_slot(self.visited_count - 1) {
            // SAFETY: it is a slot of the physical layout that has not been yielded.
            Some(slot) => Some((slot.value_id, &slot.def, unsafe {
                instance.get_value_at(slot.location)
            })),
            None => {
                let (value_id, added) = instance.header.state.list_added_values().next()?;
                Some((value_id, added.def, added.value.as_ptr()))
            }
        }
    }

    /// Yields the next value whose drop glue is in this image, and drops those before it.
    #[inline(never)]
    fn advance_to_local_value(&mut self) -> Option<(DropGlue, NonNull<u8>)> {
        loop {
            let (_, def, value) = self.advance()?;
            match def.ty.get_drop_glue() {
                Some(glue) if def.ty.key().image == Image::get_current() => {
                    return Some((glue, value));
                }
                // SAFETY: `advance` yields each value once, with the `def` of its type.
                Some(_) => resume(unsafe { def.ty.drop(value) }),
                None => {}
            }
        }
    }

    /// Drops each remaining value except those whose value ID `is_moved` accepts.
    fn drop_remaining(&mut self, is_moved: impl Fn(ValueId) -> bool) -> Caught {
        let mut outcome = Ok(());
        while let Some((value_id, def, value)) = self.advance() {
            if !is_moved(value_id) {
                // SAFETY: `advance` yields each value once, with the `def` of its type.
                outcome = outcome.and(unsafe { def.ty.drop(value) });
            }
        }
        outcome
    }
}

impl Drop for OwnedValues {
    /// Runs only while a panic unwinds, so later panics are discarded.
    #[cold]
    #[inline(never)]
    fn drop(&mut self) {
        let _ = self.drop_remaining(|_| false);
    }
}

/// Drops every value except those whose value ID `is_moved` accepts, and frees all their boxes.
///
/// # Safety
/// The caller owns the instance and uses only its memory afterwards. It is complete, but for the
/// moved values, whose bytes are no longer its own.
pub(crate) unsafe fn drop_slots(
    instance: NonNull<Instance>,
    is_moved: impl Fn(ValueId) -> bool,
) -> Caught {
    // SAFETY: the caller owns the instance, whose moved values `drop_remaining` skips.
    let values = unsafe { OwnedValues::new(instance.cast()) };
    std::mem::ManuallyDrop::new(values).drop_remaining(is_moved)
}

/// # Safety
/// `slot` is an initialised slot of the physical layout, which is not used again.
#[inline]
pub(crate) unsafe fn drop_slot(instance: &Instance, slot: &LayoutSlot, is_moved: bool) -> Caught {
    // SAFETY: the caller guarantees that the slot is initialised and gives up its value and box.
    unsafe {
        let value = instance.get_value_at(slot.location);
        let outcome = if is_moved {
            Ok(())
        } else {
            slot.ty.drop(value)
        };
        if slot.location.boxed {
            slot.ty.free(value);
        }
        outcome
    }
}

/// # Safety
/// The header is intact, and nothing else refers to the instance.
pub(crate) unsafe fn drop_added(mut instance: NonNull<Instance>) -> Caught {
    let mut outcome = Ok(());
    // SAFETY: the caller guarantees exclusive access to an intact header.
    while let Some((_, added)) = unsafe { instance.as_mut() }.header.state.pop_added() {
        outcome = outcome.and(added.value.destroy());
    }
    outcome
}

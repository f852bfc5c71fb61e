//! The order in which a layout's slots are dropped, and the code that drops them.
//!
//! Invariant: the `glue` of a plan, called in order with one cursor, drops each of its `steps` once.
#![allow(unsafe_code)]

use std::ptr::NonNull;
use std::sync::Arc;

use super::{Class, Definition, Header, LayoutSlot};
use crate::support::image::Image;
use crate::value::{DropGlue, ValueType};

/// One slot that is boxed or needs a drop.
pub(crate) struct DropStep {
    /// It drops the value, and not the box of a boxed slot.
    glue: DropGlue,
    offset: u32,
    pub(crate) slot_index: u16,
}

/// Drops the values of the next one or more steps.
///
/// # Safety
/// The caller owns the cursor's instance, which has no boxed slot. The function is the next in its plan.
pub(crate) type StepGlue = unsafe fn(&mut DropCursor);

/// The progress of dropping one instance.
pub struct DropCursor {
    pub(crate) header: NonNull<Header>,
    /// The steps that have started, so that the others can be dropped after a panic.
    pub(crate) visited_count: usize,
}

impl DropCursor {
    /// Starts the next step, and returns its value.
    ///
    /// # Safety
    /// `offset` is that of the step.
    #[inline(always)]
    pub(crate) unsafe fn advance(&mut self, offset: usize) -> NonNull<u8> {
        self.visited_count += 1;
        // SAFETY: the cells follow the header, and the step's offset is within them.
        unsafe { self.header.add(1).cast().add(offset) }
    }

    /// The [`StepGlue`] for one slot of any type.
    unsafe fn drop_next_value(&mut self) {
        // SAFETY: the caller owns the instance, and gives up the value of the next step.
        unsafe {
            let (glue, value) = self.take_next_value();
            glue(value);
        }
    }

    /// A dev build calls it, to keep recursive drops shallow.
    #[inline]
    unsafe fn take_next_value(&mut self) -> (DropGlue, NonNull<u8>) {
        // SAFETY: the caller guarantees a live instance, and the offset is that of the next step.
        unsafe {
            let step = &self.header.as_ref().state.layout().drop_plan.steps[self.visited_count];
            (step.glue, self.advance(step.offset as usize))
        }
    }
}

/// Code that drops the slots that one compiled class declares, with no indirect call for each.
pub(crate) struct CompiledDrop {
    pub(crate) glue: StepGlue,
    /// The offset and type of each value that `glue` drops, in order.
    pub(crate) values: Box<[(u32, ValueType)]>,
}

pub(crate) struct DropPlan {
    /// The slots of the most specific class come first.
    pub(crate) steps: Box<[DropStep]>,
    pub(crate) glue: Box<[StepGlue]>,
    pub(crate) has_boxed_slot: bool,
    /// The image of the types of all steps, if they have the same one.
    pub(crate) image: Option<Image>,
}

impl DropPlan {
    /// `definitions` are those of the classes in `precedence`.
    pub(super) fn new(
        slots: &[LayoutSlot],
        precedence: &[Class],
        definitions: &[Arc<Definition>],
    ) -> Self {
        let get_rank = |slot: &LayoutSlot| precedence.iter().position(|&class| class == slot.owner);
        let mut dropped_slots = Vec::from_iter(
            (0..)
                .zip(slots)
                .filter(|(_, slot)| slot.location.boxed || slot.ty.needs_drop()),
        );
        dropped_slots.sort_by_key(|(_, slot)| get_rank(slot));

        let mut glue = Vec::new();
        let mut remaining = &dropped_slots[..];
        while let [(_, first), ..] = remaining {
            let is_next = |compiled: &&CompiledDrop| {
                let next_slots = remaining.get(..compiled.values.len());
                next_slots.is_some_and(|next_slots| {
                    (next_slots.iter().zip(&compiled.values)).all(|((_, slot), (offset, ty))| {
                        slot.location.offset == *offset
                            && slot.ty.key().image == ty.key().image
                            && slot.ty.is_same_type(ty)
                    })
                })
            };
            let compiled = get_rank(first).and_then(|rank| definitions[rank].drop_slots.as_deref());
            let (next_glue, step_count) = match compiled.filter(is_next) {
                Some(compiled) => (compiled.glue, compiled.values.len()),
                None => (DropCursor::drop_next_value as StepGlue, 1),
            };
            glue.push(next_glue);
            remaining = &remaining[step_count..];
        }

        let mut images = dropped_slots.iter().map(|(_, slot)| slot.ty.key().image);
        let steps = dropped_slots.iter().map(|&(slot_index, slot)| DropStep {
            glue: slot.ty.get_drop_glue().unwrap_or(|_| {}),
            offset: slot.location.offset,
            slot_index,
        });
        Self {
            steps: steps.collect(),
            glue: glue.into(),
            has_boxed_slot: slots.iter().any(|slot| slot.location.boxed),
            image: images
                .next()
                .filter(|&first| images.all(|image| image == first)),
        }
    }
}

//! `write_slot`, the generic function that intercepts slot writes.
//!
//! Invariant: a `SlotWrite` has exclusive access to its `value`, which has the type of its `slot`.
#![allow(unsafe_code)]

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::sync::atomic::Ordering::Relaxed;

use crate::class::{Instance, Layout, LayoutSlot, Slot};
use crate::dispatch::Generic;
use crate::instance::SlotValue;
use crate::value::ErasedBox;
use crate::{Error, ErrorKind, generic};

/// The generic function that every write by name, key, index or writer calls last.
///
/// One method on a class intercepts the writes to all its slots, including those of its subclasses
/// and those added later. Direct accessors, constructors, and writes to private or read-only slots do
/// not call it. If a method applies, `slot_mut` returns an error, since a borrow would bypass the
/// method.
///
/// ```
/// use fixed_class::{SlotWrite, prelude::*, write_slot};
///
/// #[class]
/// pub struct Document {
///     pub title: String,
///     #[slot(default)]
///     history: Vec<String>,
/// }
///
/// #[after(write_slot)]
/// fn remember(document: &mut Document, write: &mut SlotWrite<'_>) {
///     document.history_mut().push(format!("{} was {:?}", write.slot().name(), write.value()));
/// }
///
/// let mut document = Document::new("Draft".to_owned());
/// document.set_slot("title", "Final".to_owned())?;
/// assert_eq!(document.history(), &[r#"title was "Draft""#]);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[generic(crate = crate)]
pub fn write_slot(object: &mut Instance, write: &mut SlotWrite<'_>) -> Result<(), Error> {
    write.swap_with(object)
}

/// A slot write in progress; see [`write_slot`](fn@write_slot).
///
/// It holds the new value until the primary method swaps that with the slot's. After methods, and
/// around methods after `next.call`, find the old value in it. A second `next.call` swaps the two
/// back, which undoes the write.
///
/// ```
/// use fixed_class::{Error, SlotWrite, prelude::*, write_slot};
///
/// #[class]
/// pub struct Mixer { pub bass: u8, pub treble: u8 }
///
/// #[before(write_slot)]
/// fn limit(_: &mut Mixer, write: &mut SlotWrite<'_>) {
///     if let Some(level) = write.value_mut::<u8>() {
///         *level = (*level).min(10);
///     }
/// }
///
/// let mut mixer = Mixer::new(0, 0);
/// mixer.set_slot("bass", 11_u8)?;
/// assert_eq!(mixer.bass(), &10);
/// # Ok::<(), Error>(())
/// ```
pub struct SlotWrite<'a> {
    slot: &'static LayoutSlot,
    /// Has the slot's type. `new` borrows it exclusively.
    value: &'a ErasedBox,
    is_done: bool,
}

impl<'a> SlotWrite<'a> {
    pub(super) fn new(slot: &'static LayoutSlot, value: &'a mut ErasedBox) -> Self {
        assert!(slot.ty.is_same_type(value.ty()));
        Self {
            slot,
            value,
            is_done: false,
        }
    }

    /// The slot that is written.
    pub fn slot(&self) -> Slot {
        Slot(self.slot)
    }

    /// The new value, or the old one once the write is done.
    pub fn value(&self) -> SlotValue<'_> {
        // SAFETY: `new` asserted that `value` has the slot's type. The result borrows `self`.
        unsafe { SlotValue::new(self.slot, self.value.as_ptr()) }
    }

    /// A mutable reference to [`value`](Self::value), if it has the type `T`.
    pub fn value_mut<T: Any>(&mut self) -> Option<&mut T> {
        // SAFETY: `value` has the slot's type, which is checked to be `T`. The result borrows `self`
        // exclusively.
        self.slot
            .ty
            .is::<T>()
            .then(|| unsafe { self.value.as_ptr().cast().as_mut() })
    }

    /// Whether the new value is in the slot.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    pub(super) fn swap_with(&mut self, instance: &mut Instance) -> Result<(), Error> {
        // A method may have redefined the class, or passed another instance to the next method.
        let live = instance.get_live_layout();
        let slot = live.find_by_slot_id(self.slot.def.id).ok_or_else(|| {
            let (class, name) = (live.class, self.slot.name());
            let message =
                format!("class `{class}` has no slot `{name}`, which is the target of this write");
            Error::new(ErrorKind::MissingSlot, message)
        })?;
        // SAFETY: `slot` was found in `live`, the live layout of the instance's class.
        let slot_pointer = unsafe { instance.get_value_pointer_for_write(live, slot) }?;
        // SAFETY: slots with the same ID have the same type. `instance` and `self.value` are distinct
        // exclusive borrows, so the values do not overlap.
        unsafe {
            std::ptr::swap_nonoverlapping(
                slot_pointer.as_ptr(),
                self.value.as_ptr().as_ptr(),
                slot.ty.size(),
            )
        };
        self.is_done = !self.is_done;
        Ok(())
    }
}

impl Debug for SlotWrite<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlotWrite")
            .field("slot", &self.slot.name())
            .field("value", &self.value())
            .field("is_done", &self.is_done)
            .finish()
    }
}

/// Values of `Layout::observer_status`, as `Function::has_methods_for` stores them. Zero is unknown.
const STATUS_UNOBSERVED: u8 = 1;
const STATUS_OBSERVED: u8 = 2;

impl Layout {
    /// Whether [`write_slot`](fn@write_slot) has methods for the class, whose live layout this is.
    #[inline(always)]
    pub(super) fn is_observed(&'static self) -> bool {
        !self.is_known_unobserved() && self.resolve_observer_status()
    }

    #[inline(always)]
    pub(super) fn is_known_unobserved(&self) -> bool {
        self.observer_status.load(Relaxed) == STATUS_UNOBSERVED
    }

    #[cold]
    fn resolve_observer_status(&'static self) -> bool {
        self.observer_status.load(Relaxed) == STATUS_OBSERVED
            || write_slot::statics()
                .function()
                .has_methods_for(self, &self.observer_status)
    }
}

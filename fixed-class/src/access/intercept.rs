//! Reads and writes from outside a class, which must not bypass its methods.
//!
//! A write goes through the slot's writer, if it has one. The writer's primary method, or else the
//! write itself, goes through [`write_slot()`] if that has methods for the class.
//!
//! The `unsafe` code relies on the invariants in `mod.rs` and `lookup.rs`.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::lookup::FoundSlot;
use super::observe::{SlotWrite, write_slot};
use crate::class::{Access, Instance, SlotId};
use crate::support::global::Global;
use crate::support::unwind::{drop_on_error, resume};
use crate::typed::{SlotOf, erase, erase_mut, get_binding};
use crate::value::ErasedBox;
use crate::{Error, ErrorKind};

impl FoundSlot {
    /// # Safety
    /// `self.live` is a layout of the class of `instance`.
    #[inline(always)]
    pub(super) unsafe fn read_pointer(self, instance: &Instance) -> Result<NonNull<u8>, Error> {
        if !self.slot.is_directly_readable
            && let Some(reader) = self.slot.def.wrappers.reader
        {
            // Returns a migration error here, because the reader's accessor would panic on it.
            // SAFETY: `self.slot` is in `self.live`, which the caller guarantees is of the class of `instance`.
            unsafe { instance.get_value_pointer(self.live, self.slot) }?;
            // SAFETY: the caller guarantees that the class of `instance` has the slot, so it is the
            // slot's class or a subclass.
            return Ok(resume(unsafe { reader(instance) }));
        }
        // SAFETY: `self.slot` is in `self.live`, which the caller guarantees is of the class of `instance`.
        unsafe { instance.get_value_pointer(self.live, self.slot) }
    }

    /// Whether a write is allowed, and runs no methods.
    #[inline(always)]
    pub(super) fn is_unguarded(self) -> bool {
        self.slot.is_directly_writable && !self.live.is_observed()
    }

    /// # Safety
    /// `self.live` is a layout of the class of `instance`.
    #[inline(always)]
    pub(super) unsafe fn get_mut_pointer(
        self,
        instance: &mut Instance,
    ) -> Result<NonNull<u8>, Error> {
        if !self.is_unguarded() {
            return Err(self.create_borrow_error());
        }
        // SAFETY: `self.slot` is in `self.live`, which the caller guarantees is of the class of `instance`.
        unsafe { instance.get_value_pointer_for_write(self.live, self.slot) }
    }

    #[cold]
    fn create_borrow_error(self) -> Error {
        self.slot
            .check_writable(self.live.class)
            .err()
            .unwrap_or_else(|| {
                self.create_guarded_slot_error(
                    "has write methods, which a mutable borrow would bypass; use `set_slot`",
                )
            })
    }

    fn create_guarded_slot_error(self, problem: &'static str) -> Error {
        Error::lazy(ErrorKind::GuardedSlot, move |f| {
            write!(
                f,
                "slot `{}` of class `{}` {problem}",
                self.slot.name(),
                self.live.class
            )
        })
    }

    /// Writes `value` through the slot's writer and `write_slot` methods.
    ///
    /// # Safety
    /// `self.live` is a layout of the class of `instance`, and `value` has the slot's type.
    pub(super) unsafe fn set_guarded(
        self,
        instance: &mut Instance,
        value: ErasedBox,
    ) -> Result<(), Error> {
        let (slot, value) = drop_on_error(self.slot.check_writable(self.live.class), value)?;
        match slot.def.wrappers.writer {
            Some(writer) => {
                // Returns a migration error here, because the writer's accessor would panic on it.
                // SAFETY: `slot` is in `self.live`, which the caller guarantees is of the class of `instance`.
                let (_, value) = drop_on_error(
                    unsafe { instance.get_value_pointer_for_write(self.live, slot) },
                    value,
                )?;
                // SAFETY: the caller guarantees that the class of `instance` has the slot, and that
                // `value` has the slot's type.
                resume(unsafe { writer(instance, value) })
            }
            None => self.swap_value(instance, value).map(drop),
        }
    }

    /// Like `set_guarded`, but returns the old value, which has the slot's type.
    ///
    /// # Safety
    /// `self.live` is a layout of the class of `instance`, and `value` has the slot's type.
    pub(super) unsafe fn replace_guarded(
        self,
        instance: &mut Instance,
        value: ErasedBox,
    ) -> Result<ErasedBox, Error> {
        let (slot, value) = drop_on_error(self.slot.check_writable(self.live.class), value)?;
        let old = if slot.def.wrappers.writer.is_some() {
            let request = OldValueRequest::new(instance, self.slot.def.id);
            // SAFETY: the caller guarantees the class of `instance` and the type of `value`.
            let result = unsafe { self.set_guarded(instance, value) };
            // A method can fail after the write, when `request` owns the old value.
            let ((), request) = drop_on_error(result, request)?;
            request.into_old_value()
        } else {
            self.swap_value(instance, value)?
        };
        old.ok_or_else(|| {
            self.create_guarded_slot_error(
                "was not written because a method skipped the write, so there is no old value to return",
            )
        })
    }

    /// Returns the old value, unless a method skipped the write.
    fn swap_value(
        self,
        instance: &mut Instance,
        mut value: ErasedBox,
    ) -> Result<Option<ErasedBox>, Error> {
        let mut write = SlotWrite::new(self.slot, &mut value);
        // Any code can add a `write_slot` method that reads or replaces the value, so only writable
        // public slots are dispatched.
        let result = if self.slot.def.access == Access::Writable && self.live.is_observed() {
            write_slot(instance, &mut write)
        } else {
            write.swap_with(instance)
        };
        let is_done = write.is_done();
        let ((), value) = drop_on_error(result, value)?;
        Ok(is_done.then_some(value))
    }
}

/// The primary method of the writer of slot `I` of class `D`.
///
/// # Safety
/// The caller is that method, whose function is as visible as the slot's own setter.
#[inline]
#[track_caller]
pub unsafe fn store<D: SlotOf<I> + ?Sized, const I: usize>(
    this: &mut D,
    value: D::Type,
) -> Result<(), Error> {
    #[cold]
    #[track_caller]
    fn store_through_methods<D: SlotOf<I> + ?Sized, const I: usize>(
        instance: &mut Instance,
        value: D::Type,
    ) -> Result<(), Error> {
        let (live, binding) = (instance.get_live_layout(), get_binding::<D>());
        let slot = live.find_by_slot_id(binding.slots[I]).unwrap_or_else(|| {
            crate::typed::panic_on_removed_slot(live.class, binding.get_slot(I))
        });
        let old = FoundSlot { live, slot }.swap_value(instance, ErasedBox::new(value))?;
        let requests = OLD_VALUE_REQUESTS.get();
        // SAFETY: `old` is the previous value of `slot` in `instance`.
        drop(old.and_then(|old| unsafe { requests.fulfil_request(instance, slot.def.id, old) }));
        Ok(())
    }
    if erase(this).get_live_layout().is_observed()
        || OLD_VALUE_REQUESTS.get().count.load(Relaxed) != 0
    {
        return store_through_methods::<D, I>(erase_mut(this), value);
    }
    // SAFETY: `SlotOf<I>` guarantees that slot `I` of `D` has the type of `value`, and the caller
    // guarantees that it has the setter's visibility.
    unsafe { super::set(this, crate::typed::position::Position::<I>, value) };
    Ok(())
}

/// A writer returns no old value, so `replace_slot` registers a request here, which the writer's
/// primary method fulfils. The instance is borrowed exclusively, so its address identifies the
/// request.
pub(crate) struct OldValueRequests {
    count: AtomicUsize,
    pending: Mutex<Vec<(RequestKey, Option<OldValue>)>>,
}

pub(crate) static OLD_VALUE_REQUESTS: Global<OldValueRequests> =
    Global::new(OldValueRequests::new());

type RequestKey = (usize, SlotId);

struct OldValue(ErasedBox);

// SAFETY: the value is stored by the borrower of the instance, and taken by the caller that passed it
// that borrow. It changes threads only if the instance did, in which case it is `Send`.
unsafe impl Send for OldValue {}

impl OldValueRequests {
    pub(crate) const fn new() -> Self {
        Self {
            count: AtomicUsize::new(0),
            pending: Mutex::new(Vec::new()),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(RequestKey, Option<OldValue>)>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stores `old` in the innermost request for `slot` of `instance`. Returns `old` if there is no
    /// such request, or it is already fulfilled.
    ///
    /// # Safety
    /// `old` is the previous value of `slot` in `instance`, so it has the slot's type.
    unsafe fn fulfil_request(
        &self,
        instance: &Instance,
        slot: SlotId,
        old: ErasedBox,
    ) -> Option<ErasedBox> {
        match self
            .lock()
            .iter_mut()
            .rfind(|(key, _)| *key == (ptr::from_ref(instance).addr(), slot))
        {
            Some((_, empty @ None)) => empty.replace(OldValue(old)).map(|previous| previous.0),
            _ => Some(old),
        }
    }
}

struct OldValueRequest(RequestKey);

impl OldValueRequest {
    fn new(instance: &Instance, slot: SlotId) -> Self {
        let key = (ptr::from_ref(instance).addr(), slot);
        OLD_VALUE_REQUESTS.get().count.fetch_add(1, Relaxed);
        OLD_VALUE_REQUESTS.get().lock().push((key, None));
        Self(key)
    }

    fn unregister(&self) -> Option<ErasedBox> {
        let mut pending = OLD_VALUE_REQUESTS.get().lock();
        let index = pending.iter().rposition(|(key, _)| *key == self.0)?;
        OLD_VALUE_REQUESTS.get().count.fetch_sub(1, Relaxed);
        Some(pending.remove(index).1?.0)
    }

    fn into_old_value(self) -> Option<ErasedBox> {
        std::mem::ManuallyDrop::new(self).unregister()
    }
}

impl Drop for OldValueRequest {
    fn drop(&mut self) {
        self.unregister();
    }
}

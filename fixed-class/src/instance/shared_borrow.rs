//! Access to the instance of a [`SharedCell`]: a borrow count if it is local, and otherwise its lock.
//!
//! A local instance is counted in the cell that contains it. The state of a cell that forwards is
//! `FORWARDED`, so one test covers both a conflict and a forwarded instance.
//!
//! Invariants, in addition to those of `shared_cell.rs`:
//! - A `Borrow` has begun an access on this thread, through a strong handle that outlives it.
//! - Its `header` is the instance, and its `cell` is the one whose state records the access.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::{SharedCell, relocate};
use crate::Error;
use crate::class::Header;
use crate::support::hint::mark_cold_path;
use crate::support::lock::{LockMode, Reader, abort_on_overflow};
use crate::support::unwind::Caught;

/// The `borrow_state` under a local write guard. From zero up, it is the number of read guards.
const WRITING: i32 = -1;
/// The `borrow_state` of a local cell whose instance is in another cell.
pub(super) const FORWARDED: i32 = -2;

/// One access to the instance of a cell. Its owner must call [`Borrow::end`].
pub(crate) struct Borrow {
    pub(crate) cell: SharedCell,
    pub(crate) header: NonNull<Header>,
    /// For a read under the lock, how the lock counts it.
    reader: Reader,
}

/// Each function requires a strong handle, and an `is_local` that equals the cell's flag.
impl SharedCell {
    /// Blocks while another thread has a conflicting guard. Returns `None` if this thread has one.
    #[inline(always)]
    pub(crate) unsafe fn borrow(self, mode: LockMode, is_local: bool) -> Option<Borrow> {
        // SAFETY: the caller has a strong handle, and a cell that is not local has a lock.
        unsafe {
            if is_local {
                return self.borrow_local(mode);
            }
            let reader = match mode {
                LockMode::Read => self.get_lock().begin_read(self.get_borrow_state())?,
                LockMode::Write => self.get_lock().begin_write().then_some(Reader::Owner)?,
            };
            Some(self.create_locked_borrow(reader))
        }
    }

    /// Returns `None` where `borrow` would block or fail.
    #[inline]
    pub(crate) unsafe fn try_borrow(self, mode: LockMode, is_local: bool) -> Option<Borrow> {
        // SAFETY: the caller has a strong handle, and a cell that is not local has a lock.
        unsafe {
            if is_local {
                return self.borrow_local(mode);
            }
            let reader = match mode {
                LockMode::Read => self.get_lock().try_begin_read(self.get_borrow_state())?,
                LockMode::Write => self.get_lock().try_begin_write().then_some(Reader::Owner)?,
            };
            Some(self.create_locked_borrow(reader))
        }
    }

    /// The mode of this thread's guard, after `borrow` has returned `None`.
    pub(crate) unsafe fn get_held_mode(self) -> LockMode {
        // SAFETY: the caller has a strong handle. A cell that is not local has a lock, and one that is
        // `FORWARDED` has a target.
        unsafe {
            if !self.is_local() {
                return self.get_lock().get_held_mode();
            }
            match self.get_borrow_state().get() {
                FORWARDED => self.get_target().get_held_mode(),
                WRITING => LockMode::Write,
                i32::MAX => abort_on_overflow(),
                _ => LockMode::Read,
            }
        }
    }

    #[inline(always)]
    unsafe fn create_locked_borrow(self, reader: Reader) -> Borrow {
        Borrow {
            cell: self,
            // SAFETY: the caller holds the lock, which excludes the writer that changes the header.
            header: unsafe { self.get_header() },
            reader,
        }
    }

    #[inline(always)]
    unsafe fn borrow_local(self, mode: LockMode) -> Option<Borrow> {
        #[inline(always)]
        fn is_available(state: i32, mode: LockMode) -> bool {
            match mode {
                LockMode::Read => (state as u32) < i32::MAX as u32,
                LockMode::Write => state == 0,
            }
        }
        // SAFETY: this thread has all the handles. A cell that is `FORWARDED` owns a target, which never
        // forwards, and any other cell contains its instance.
        unsafe {
            let (mut cell, mut state) = (self, self.get_borrow_state().get());
            if !is_available(state, mode) {
                mark_cold_path();
                if state != FORWARDED {
                    return None;
                }
                cell = self.get_target();
                state = cell.get_borrow_state().get();
                if !is_available(state, mode) {
                    return None;
                }
            }
            cell.get_borrow_state().set(match mode {
                LockMode::Read => state + 1,
                LockMode::Write => WRITING,
            });
            Some(Borrow {
                cell,
                header: cell.get_inline_header(),
                reader: Reader::Owner,
            })
        }
    }

    /// Moves the instance to a cell for its live layout, and updates `borrow`, a write access to it. The
    /// caller must not use an earlier pointer to the instance afterwards.
    pub(crate) unsafe fn migrate(self, borrow: &mut Borrow) -> Result<Caught, Error> {
        // SAFETY: `borrow` gives exclusive access to the complete instance, and `target` has a header for
        // a later layout of its class. After `relocate`, only `target` has values.
        unsafe {
            let instance = Header::instance(borrow.header);
            let Some(live) = instance.as_ref().find_newer_layout() else {
                return Ok(Ok(()));
            };
            let target = Self::allocate(Header::new(live), true);
            let header = target.get_inline_header();
            let dropped = relocate(instance, Header::instance(header))
                .inspect_err(|_| target.deallocate())?;
            self.free_target();
            self.forward_to(target);
            borrow.header = header;
            if self.is_local() {
                target.get_borrow_state().set(WRITING);
                borrow.cell = target;
            }
            Ok(dropped)
        }
    }
}

impl Borrow {
    /// # Safety
    /// It is called once, on the thread that began the access. `mode` is that of the access, as a constant,
    /// and `is_local` is the cell's flag.
    #[inline(always)]
    pub(crate) unsafe fn end(&self, mode: LockMode, is_local: bool) {
        // SAFETY: the handle that the access began through keeps `cell` allocated.
        let state = unsafe { self.cell.get_borrow_state() };
        match (mode, is_local) {
            (LockMode::Read, true) => state.set(state.get() - 1),
            (LockMode::Write, true) => state.set(0),
            // SAFETY: a cell that is not local has a lock.
            (LockMode::Read, false) => unsafe { self.cell.get_lock() }.end_read(self.reader, state),
            // SAFETY: a cell that is not local has a lock.
            (LockMode::Write, false) => unsafe { self.cell.get_lock() }.end_write(),
        }
    }
}

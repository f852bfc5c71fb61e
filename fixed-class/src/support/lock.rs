//! A read-write lock whose uncontended use costs one atomic read-modify-write, and which reports a
//! conflict with the calling thread's own guards as an error.
//!
//! The first thread to arrive becomes the *owner*. Only it changes `owner` until it leaves, so it
//! counts its nested reads and unlocks with plain stores. A thread that reads while another is the
//! owner is a *secondary* reader, and is counted in `secondary_count`.
//!
//! Invariants:
//! - `owner` is zero, or the owner's thread token with `WRITE` if it writes or is about to.
//! - A writer sets `WRITE` and then sees `secondary_count` at zero. A secondary reader increments
//!   that count and then sees no `WRITE`, unless its thread is counted already. All four accesses are
//!   `SeqCst`, so the two cannot both succeed.

use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::thread_state::{get_thread_token, has_secondary_guard, record_guard, remove_guard};
use super::wait_queue::Waiters;

const WRITE: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LockMode {
    Read,
    Write,
}

/// How a read holds the lock.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Owner,
    Secondary,
}

/// It protects no data of its own, and is never poisoned. A thread must end each access that it began.
#[derive(Default)]
#[repr(align(8))]
pub(crate) struct Lock {
    owner: AtomicU64,
    secondary_count: AtomicU32,
    waiters: Waiters,
}

/// The number of reads that the owner has begun and not ended. The caller stores it beside the lock.
pub(crate) type ReadDepth = std::cell::Cell<i32>;

impl Lock {
    /// Blocks while another thread writes. Returns `None` if this thread writes.
    #[inline(always)]
    pub(crate) fn begin_read(&self, depth: &ReadDepth) -> Option<Reader> {
        if self.try_begin_owned_read(depth) {
            return Some(Reader::Owner);
        }
        self.begin_contended_read(depth)
    }

    pub(crate) fn try_begin_read(&self, depth: &ReadDepth) -> Option<Reader> {
        match self.try_begin_owned_read(depth) {
            true => Some(Reader::Owner),
            false => self.try_begin_secondary_read().then_some(Reader::Secondary),
        }
    }

    #[inline(always)]
    pub(crate) fn end_read(&self, reader: Reader, depth: &ReadDepth) {
        match reader {
            Reader::Owner => {
                depth.set(depth.get() - 1);
                if depth.get() == 0 {
                    self.release_ownership();
                }
            }
            Reader::Secondary => self.end_secondary_read(),
        }
    }

    #[inline(always)]
    pub(crate) fn end_write(&self) {
        self.release_ownership();
    }

    /// Blocks while another thread has a guard. Returns `false` if this thread has one.
    #[inline(always)]
    pub(crate) fn begin_write(&self) -> bool {
        self.try_begin_write() || self.begin_contended_write()
    }

    /// The mode of this thread's guard, if it has one.
    pub(crate) fn get_held_mode(&self) -> LockMode {
        match self.owner.load(Relaxed) == get_thread_token() | WRITE {
            true => LockMode::Write,
            false => LockMode::Read,
        }
    }

    #[inline(always)]
    pub(crate) fn try_begin_write(&self) -> bool {
        // The first test keeps a hopeless attempt from making another thread's `try_begin_read` fail.
        if self.has_secondary_readers() || !self.try_acquire_ownership(get_thread_token() | WRITE) {
            return false;
        }
        let is_exclusive = !self.has_secondary_readers();
        if !is_exclusive {
            self.release_ownership();
        }
        is_exclusive
    }

    /// If this is true when the lock is dropped, a guard was forgotten. Its thread still records the
    /// lock's address, so the caller must not free the memory.
    #[inline(always)]
    pub(crate) fn has_secondary_readers(&self) -> bool {
        self.secondary_count.load(SeqCst) != 0
    }

    #[inline(always)]
    fn try_acquire_ownership(&self, owner: u64) -> bool {
        (self.owner.compare_exchange(0, owner, SeqCst, Relaxed)).is_ok()
    }

    #[inline(always)]
    fn release_ownership(&self) {
        self.owner.store(0, Release);
        self.waiters.notify();
    }

    #[inline(always)]
    fn try_begin_owned_read(&self, depth: &ReadDepth) -> bool {
        let token = get_thread_token();
        let is_owner = self.owner.load(Relaxed) == token
            || !self.waiters.has_writer() && self.try_acquire_ownership(token);
        if is_owner {
            depth.set(
                depth
                    .get()
                    .checked_add(1)
                    .unwrap_or_else(|| abort_on_overflow()),
            );
        }
        is_owner
    }

    /// A thread that is counted already never waits, since a writer would be waiting for it.
    fn try_begin_secondary_read(&self) -> bool {
        let is_nested = has_secondary_guard(self);
        if !is_nested && (self.waiters.has_writer() || self.owner.load(Relaxed) & WRITE != 0) {
            return false;
        }
        if self.secondary_count.fetch_add(1, SeqCst) > i32::MAX as u32 {
            abort_on_overflow();
        }
        record_guard(self);
        let is_acquired = is_nested || self.owner.load(SeqCst) & WRITE == 0;
        if !is_acquired {
            self.end_secondary_read();
        }
        is_acquired
    }

    #[cold]
    fn end_secondary_read(&self) {
        remove_guard(self);
        if self.secondary_count.fetch_sub(1, SeqCst) == 1 {
            self.waiters.notify();
        }
    }

    #[cold]
    fn begin_contended_read(&self, depth: &ReadDepth) -> Option<Reader> {
        if self.get_held_mode() == LockMode::Write {
            return None;
        }
        loop {
            if let Some(reader) = self.try_begin_read(depth) {
                return Some(reader);
            }
            self.waiters.wait_while(LockMode::Read, || {
                self.waiters.has_writer() || self.owner.load(SeqCst) & WRITE != 0
            });
        }
    }

    #[cold]
    fn begin_contended_write(&self) -> bool {
        let (token, owner) = (get_thread_token(), self.owner.load(Relaxed));
        if owner & !WRITE == token || has_secondary_guard(self) {
            return false;
        }
        self.waiters.wait_while(LockMode::Write, || {
            self.owner.load(Relaxed) != 0 || !self.try_acquire_ownership(token | WRITE)
        });
        self.waiters
            .wait_while(LockMode::Write, || self.has_secondary_readers());
        true
    }
}

/// As for `Rc`, a count can overflow only if a program forgets billions of handles or guards.
#[cold]
pub(crate) fn abort_on_overflow() -> ! {
    std::process::abort()
}

//! A reference count that uses atomic instructions only for instances that threads can share.
//!
//! Invariant: a count is accessed with `is_local` only while one thread has all the handles to it.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::support::lock::abort_on_overflow;

/// It leaves a margin for the increments of other threads before the abort.
const MAX_COUNT: u32 = i32::MAX as u32;

/// It counts in steps of `UNIT`, a power of two. The bits below that are flags.
pub(super) struct Count<const UNIT: u32>(pub(super) AtomicU32);

impl<const UNIT: u32> Count<UNIT> {
    /// # Safety
    /// If `is_local`, no other thread can reach the count.
    #[inline(always)]
    pub(super) unsafe fn increment(&self, is_local: bool) {
        let has_overflowed = if is_local {
            // SAFETY: the caller guarantees that no other thread accesses the count.
            let count = unsafe { &mut *self.0.as_ptr() };
            *count = count.wrapping_add(UNIT);
            *count < UNIT
        } else {
            self.0.fetch_add(UNIT, Relaxed) > MAX_COUNT
        };
        if has_overflowed {
            abort_on_overflow();
        }
    }

    /// Increments the count unless it is zero, and returns whether it did.
    ///
    /// # Safety
    /// If `is_local`, no other thread can reach the count.
    #[inline(always)]
    pub(super) unsafe fn try_increment(&self, is_local: bool) -> bool {
        let get_next = |count| match count {
            _ if count < UNIT => None,
            ..=MAX_COUNT => Some(count + UNIT),
            _ => abort_on_overflow(),
        };
        if !is_local {
            return self.0.fetch_update(Acquire, Relaxed, get_next).is_ok();
        }
        // SAFETY: the caller guarantees that no other thread accesses the count.
        let count = unsafe { &mut *self.0.as_ptr() };
        get_next(*count).map(|next| *count = next).is_some()
    }

    /// Returns whether the count has reached zero. If so, every earlier decrement happens before that.
    ///
    /// # Safety
    /// If `is_local`, no other thread can reach the count.
    #[inline(always)]
    pub(super) unsafe fn decrement(&self, is_local: bool) -> bool {
        if is_local {
            // SAFETY: the caller guarantees that no other thread accesses the count.
            let count = unsafe { &mut *self.0.as_ptr() };
            *count -= UNIT;
            return if UNIT == 1 {
                *count == 0
            } else {
                *count < UNIT
            };
        }
        // A load in place of a fence, which ThreadSanitizer does not model.
        self.0.fetch_sub(UNIT, Release) / UNIT == 1 && self.0.load(Acquire) < UNIT
    }
}

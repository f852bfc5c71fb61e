//! Where threads sleep until a lock changes.
//!
//! An unlock has no fence between its store and its test for waiters, so it can miss a thread that
//! registers at that moment. Every sleep therefore has a timeout, which starts short and doubles.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::global::Global;
use super::lock::LockMode;

const SPIN_COUNT: u32 = 100;
const FIRST_TIMEOUT: Duration = Duration::from_micros(100);
const MAX_TIMEOUT: Duration = Duration::from_secs(1);
/// Locks share the queues by address. A prime spreads aligned addresses over all of them.
const QUEUE_COUNT: usize = 31;

pub(crate) type WaitQueues = [(Mutex<()>, Condvar); QUEUE_COUNT];

pub(crate) static WAIT_QUEUES: Global<WaitQueues> =
    Global::new([const { (Mutex::new(()), Condvar::new()) }; QUEUE_COUNT]);

/// The threads that wait for one lock. If a count wraps, the timeouts end the sleeps.
#[derive(Default)]
pub(super) struct Waiters {
    thread_count: AtomicU16,
    writer_count: AtomicU16,
}

impl Waiters {
    /// New readers yield to a waiting writer, so that it cannot starve.
    #[inline(always)]
    pub(super) fn has_writer(&self) -> bool {
        self.writer_count.load(Relaxed) != 0
    }

    #[inline(always)]
    pub(super) fn notify(&self) {
        if self.thread_count.load(Relaxed) != 0 {
            self.wake_all();
        }
    }

    /// Returns once `is_blocked` has returned `false`, and does not call it again.
    pub(super) fn wait_while(&self, mode: LockMode, is_blocked: impl Fn() -> bool) {
        for _ in 0..SPIN_COUNT {
            if !is_blocked() {
                return;
            }
            std::hint::spin_loop();
        }
        let writer_count = u16::from(mode == LockMode::Write);
        self.writer_count.fetch_add(writer_count, SeqCst);
        self.thread_count.fetch_add(1, SeqCst);
        let (mutex, condvar) = self.get_queue();
        let mut guard = mutex.lock().unwrap_or_else(PoisonError::into_inner);
        let mut timeout = FIRST_TIMEOUT;
        while is_blocked() {
            let woken = condvar.wait_timeout(guard, timeout);
            guard = woken.unwrap_or_else(PoisonError::into_inner).0;
            timeout = MAX_TIMEOUT.min(2 * timeout);
        }
        drop(guard);
        self.thread_count.fetch_sub(1, SeqCst);
        self.writer_count.fetch_sub(writer_count, SeqCst);
    }

    #[cold]
    fn wake_all(&self) {
        let (mutex, condvar) = self.get_queue();
        // A thread that has evaluated `is_blocked` holds the mutex until it sleeps.
        drop(mutex.lock());
        condvar.notify_all();
    }

    fn get_queue(&self) -> &'static (Mutex<()>, Condvar) {
        &WAIT_QUEUES.get()[std::ptr::from_ref(self).addr() % QUEUE_COUNT]
    }
}

//! Synchronization for tests, which fails where `std`'s would block forever.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// Only a deadlock takes this long, even under valgrind.
const TIMEOUT: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(
            Instant::now() < deadline,
            "timed out waiting until {description}"
        );
        thread::yield_now();
    }
}

/// Runs `test` on a detached thread, so that a deadlock in it fails the test.
#[track_caller]
pub fn run_with_timeout(test: impl FnOnce() + Send + 'static) {
    if cfg!(target_family = "wasm") {
        // There are no threads, and the runner has a timeout.
        return test();
    }
    let thread = thread::spawn(test);
    wait_until("the test thread finishes", || thread.is_finished());
    if let Err(payload) = thread.join() {
        resume_unwind(payload);
    }
}

/// A reusable barrier that panics after `TIMEOUT`.
pub struct TimeoutBarrier {
    thread_count: usize,
    arrival_count: AtomicUsize,
}

impl TimeoutBarrier {
    pub fn new(thread_count: usize) -> Self {
        Self {
            thread_count,
            arrival_count: AtomicUsize::new(0),
        }
    }

    /// Returns `true` in exactly one of the threads.
    #[track_caller]
    pub fn wait(&self) -> bool {
        let arrival = self.arrival_count.fetch_add(1, Ordering::AcqRel) + 1;
        let last_arrival = arrival.next_multiple_of(self.thread_count);
        wait_until("every thread reaches the barrier", || {
            self.arrival_count.load(Ordering::Acquire) >= last_arrival
        });
        arrival == last_arrival
    }
}

/// Calls `write` for each round, while a thread for each of `readers` calls it in a loop.
///
/// Every reader completes a call in every round. The counters are relaxed, so that they add no
/// synchronization that would hide a data race.
pub fn run_with_readers<const N: usize>(
    readers: [impl FnMut() + Send; N],
    round_count: usize,
    mut write: impl FnMut(usize),
) {
    struct SetOnDrop<'a>(&'a AtomicBool);
    impl Drop for SetOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_stopped = &AtomicBool::new(false);
    let call_counts = [const { AtomicUsize::new(0) }; N];
    let get_call_count = |index: usize| call_counts[index].load(Ordering::Relaxed);
    thread::scope(|scope| {
        // A panic on any thread stops the others, and the scope then propagates it.
        let _stop = SetOnDrop(is_stopped);
        for (mut read, call_count) in readers.into_iter().zip(&call_counts) {
            scope.spawn(move || {
                let _stop = SetOnDrop(is_stopped);
                while !is_stopped.load(Ordering::Relaxed) {
                    read();
                    call_count.fetch_add(1, Ordering::Relaxed);
                    thread::yield_now();
                }
            });
        }
        for round in 0..round_count {
            let counts_before: [usize; N] = std::array::from_fn(get_call_count);
            write(round);
            wait_until("every reader completes a call", || {
                is_stopped.load(Ordering::Relaxed)
                    || (0..N).all(|index| get_call_count(index) > counts_before[index])
            });
        }
    });
}

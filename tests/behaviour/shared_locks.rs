//! Several guards of one `Shared` on one thread, with and without other threads.

use std::cell::RefCell;
use std::fmt;
use std::mem::forget;
use std::panic::{self, AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind};
use std::sync::Once;
use std::thread::{self, JoinHandle};

use fixed_class::prelude::*;
use fixed_class::{Graph, ReadGuard};

use crate::concurrency::{TimeoutBarrier, run_with_timeout, wait_until};

#[class]
#[derive(Debug, serde::Serialize)]
pub struct Tally {
    pub count: u32,
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.count().fmt(f)
    }
}

/// More guards than the crate records without allocating.
const MANY: usize = 100;

fn create_tally() -> Shared<Tally> {
    Shared::new(Tally::new(0))
}

fn create_tallies(count: usize) -> Vec<Shared<Tally>> {
    (0..count).map(|_| create_tally()).collect()
}

/// Read guards that this thread acquires while another thread is the first reader.
fn read_as_secondary(tallies: &[Shared<Tally>]) -> Vec<ReadGuard<'_, Tally>> {
    let barrier = TimeoutBarrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| {
            let _guards = Vec::from_iter(tallies.iter().map(Shared::read));
            barrier.wait();
            barrier.wait();
        });
        barrier.wait();
        let guards = tallies.iter().map(Shared::read).collect();
        barrier.wait();
        guards
    })
}

type Read = fn(&Shared<Tally>) -> ReadGuard<'_, Tally>;

/// The two ways in which a thread can come to hold its first read guard.
const FIRST_READS: [Read; 2] = [Shared::read, |tally| {
    read_as_secondary(std::slice::from_ref(tally)).remove(0)
}];

/// Runs `test` on a thread without other guards, and on one that holds `MANY`.
fn run_with_few_and_many_guards(test: fn()) {
    for guard_count in [0, MANY] {
        run_with_timeout(move || {
            let tallies = create_tallies(guard_count);
            let _guards = read_as_secondary(&tallies);
            test();
        });
    }
}

/// Returns the message and the `file:line` of the panic in `operation`.
#[track_caller]
fn catch_panic<T>(operation: impl FnOnce() -> T) -> (String, String) {
    thread_local!(static LOCATION: RefCell<String> = const { RefCell::new(String::new()) });
    static INSTALL_HOOK: Once = Once::new();
    INSTALL_HOOK.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let location = info.location().unwrap();
            let location = format!("{}:{}", location.file(), location.line());
            let _ = LOCATION.try_with(|last| last.replace(location));
            previous_hook(info);
        }));
    });
    let payload = catch_unwind(AssertUnwindSafe(|| drop(operation()))).unwrap_err();
    (*payload.downcast().unwrap(), LOCATION.take())
}

fn format_conflict(operation: &str, guard_type: &str) -> String {
    format!(
        "cannot lock a `Shared` instance of `Tally` for {operation}: this thread holds a `{guard_type}` of it; drop that guard first"
    )
}

/// `lock` must be written on the line of the call.
#[track_caller]
fn assert_conflict<T>(operation: &str, guard_type: &str, lock: impl FnOnce() -> T) {
    let caller = panic::Location::caller();
    let location = format!("{}:{}", caller.file(), caller.line());
    let expected = (format_conflict(operation, guard_type), location);
    assert_eq!(catch_panic(lock), expected);
}

/// Starts a thread that increments `tally`, and returns once it is blocked by the caller's read
/// guard. From then on, the lock admits no new reader.
fn spawn_blocked_writer(tally: &Shared<Tally>) -> JoinHandle<()> {
    let handle = tally.clone();
    let writer = thread::spawn(move || *handle.write().count_mut() += 1);
    let probe = || wait_until("the writer is queued", || tally.try_read().is_none());
    thread::scope(|scope| scope.spawn(probe).join().unwrap());
    writer
}

#[test]
fn conflicting_lock_panics_at_caller() {
    run_with_few_and_many_guards(|| {
        let tally = create_tally();
        let alias: Shared<Object> = tally.clone().upcast();
        let mut guard = tally.write();
        assert_conflict("writing", "WriteGuard", || alias.write());
        assert_conflict("reading", "WriteGuard", || alias.read());
        assert_conflict("writing", "WriteGuard", || Shared::migrate(&tally));
        assert!(tally.try_read().is_none() && tally.try_write().is_none());
        guard.set_count(1);
        drop(guard);

        let guard = tally.read();
        assert_conflict("writing", "ReadGuard", || alias.write());
        assert_conflict("writing", "ReadGuard", || Shared::migrate(&tally));
        drop(guard);
        assert_eq!(tally.write().count(), &1);
    });
}

#[test]
fn guard_from_try_method_conflicts() {
    run_with_timeout(|| {
        let tally = create_tally();
        let guard = tally.try_write().unwrap();
        assert_conflict("reading", "WriteGuard", || tally.read());
        drop(guard);
        let _guard = tally.try_read().unwrap();
        assert_conflict("writing", "ReadGuard", || tally.write());
    });
}

#[test]
fn display_and_save_panic_under_write_guard_and_succeed_under_read_guard() {
    run_with_timeout(|| {
        let tally = create_tally();
        let save = || serde_json::to_string(&Graph(&tally)).unwrap();
        let expected_json = save();
        let guard = tally.write();
        let expected_message = format_conflict("reading", "WriteGuard");
        assert_eq!(catch_panic(|| tally.to_string()).0, expected_message);
        assert_eq!(catch_panic(save).0, expected_message);
        assert_eq!(format!("{tally:?}"), "Tally { <locked> }");
        drop(guard);

        let guard = tally.read();
        let writer = spawn_blocked_writer(&tally);
        assert_eq!((tally.to_string(), save()), ("0".into(), expected_json));
        drop(guard);
        writer.join().unwrap();
    });
}

#[test]
fn nested_reads_bypass_blocked_writer_and_exclude_it_in_any_drop_order() {
    run_with_few_and_many_guards(|| {
        for (last_index, read_first) in
            (0..3).flat_map(|index| FIRST_READS.map(|read| (index, read)))
        {
            let tally = create_tally();
            let first = read_first(&tally);
            let writer = spawn_blocked_writer(&tally);
            let mut guards = vec![first, tally.read(), tally.try_read().unwrap()];
            let last = guards.swap_remove(last_index);
            drop(guards);
            for _ in 0..100 {
                thread::yield_now();
                assert_eq!((last.count(), tally.read().count()), (&0, &0));
            }
            assert!(tally.try_write().is_none() && !writer.is_finished());
            assert_conflict("writing", "ReadGuard", || tally.write());
            drop(last);
            writer.join().unwrap();
            assert_eq!(tally.write().count(), &1);
        }
    });
}

/// Checks that a read of `tally` waits for another thread's write, and does not panic.
fn assert_read_blocks(tally: &Shared<Tally>) {
    let barrier = TimeoutBarrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| {
            let mut guard = tally.write();
            barrier.wait();
            barrier.wait();
            (0..10).for_each(|_| thread::yield_now());
            guard.set_count(7);
        });
        barrier.wait();
        let is_readable = tally.try_read().is_some();
        barrier.wait();
        assert_eq!((is_readable, tally.read().count()), (false, &7));
    });
}

#[test]
fn only_remaining_guards_conflict_after_drops_in_random_order() {
    run_with_timeout(|| {
        let tallies = create_tallies(40);
        let (owned, secondary) = tallies.split_at(10);
        let guards = owned
            .iter()
            .map(Shared::read)
            .chain(read_as_secondary(secondary));
        let mut guards = Vec::from_iter(tallies.iter().zip(guards));
        fastrand::Rng::with_seed(1).shuffle(&mut guards);
        while let Some((tally, guard)) = guards.pop() {
            assert_conflict("writing", "ReadGuard", || tally.write());
            drop(guard);
            assert_read_blocks(tally);
        }
    });
}

#[test]
fn forgotten_guard_does_not_affect_instance_that_reuses_its_address() {
    run_with_timeout(|| {
        let forget_guards: [fn(&Shared<Tally>); 2] =
            [|tally| forget(tally.read()), |tally| forget(tally.write())];
        for forget_guard in forget_guards {
            let tally = create_tally();
            forget_guard(&tally);
            drop(tally);
            assert_read_blocks(&create_tally());
        }
    });
}

#[test]
fn locks_work_in_thread_local_destructor() {
    struct LockOnDrop(Shared<Tally>, Option<ReadGuard<'static, Tally>>);
    impl Drop for LockOnDrop {
        fn drop(&mut self) {
            let has_conflict = catch_unwind(|| drop(self.0.write())).is_err();
            self.1 = None;
            self.0.write().set_count(has_conflict.into());
        }
    }
    thread_local!(static STATE: RefCell<Option<LockOnDrop>> = const { RefCell::new(None) });
    run_with_timeout(|| {
        let tally: &'static _ = crate::leak(create_tally());
        let store_guard = || STATE.set(Some(LockOnDrop(tally.clone(), Some(tally.read()))));
        thread::spawn(store_guard).join().unwrap();
        assert_eq!(tally.read().count(), &1);
    });
}

#[test]
fn contended_writes_and_nested_reads_lose_no_update() {
    run_with_timeout(|| {
        let tally = create_tally();
        let update = || {
            for _ in 0..200 {
                *tally.write().count_mut() += 1;
                let outer = tally.read();
                let expected = *outer.count();
                thread::yield_now();
                let inner = tally.read();
                drop(outer);
                thread::yield_now();
                assert_eq!(*inner.count(), expected);
            }
        };
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(update)));
        assert_eq!(tally.read().count(), &600);
    });
}

const _: () = {
    const fn assert_unwind_safe<T: UnwindSafe + RefUnwindSafe>() {}
    assert_unwind_safe::<(Shared<Tally>, fixed_class::WriteGuard<'_, Tally>)>();
};

#[test]
fn guards_exclude_writers_under_contention() {
    #[class]
    pub struct Pair {
        pub left: u64,
        pub right: u64,
    }

    run_with_timeout(|| {
        let pair = Shared::new(Pair::new(0, 0));
        let update = |seed| {
            let (mut random, mut write_count) = (fastrand::Rng::with_seed(seed), 0);
            for _ in 0..5_000 {
                let pair = Shared::downgrade(&pair).upgrade().unwrap();
                let guard = match random.u8(..8) {
                    0 => Some(pair.write()),
                    1 => pair.try_write(),
                    _ => None,
                };
                if let Some(mut guard) = guard {
                    *guard.left_mut() += 1;
                    if random.u8(..16) == 0 {
                        thread::yield_now();
                    }
                    *guard.right_mut() += 1;
                    write_count += 1;
                } else {
                    let (outer, left) = (pair.read(), *pair.read().left());
                    if random.u8(..16) == 0 {
                        thread::yield_now();
                    }
                    assert_eq!((*outer.right(), *pair.read().left()), (left, left));
                }
            }
            write_count
        };
        let write_count: u64 = thread::scope(|scope| {
            let threads = [1, 2, 3, 4].map(|seed| scope.spawn(move || update(seed)));
            threads.map(|thread| thread.join().unwrap()).iter().sum()
        });
        assert_eq!(pair.read().right(), &write_count);
    });
}

#[test]
fn local_guards_conflict_through_typed_and_erased_handles() {
    #[class(local)]
    pub struct Tally {
        pub count: u32,
    }

    let tally = Shared::from(Tally::inline(0));
    let erased: Shared<Instance> = tally.clone().upcast();
    let guard = tally.write();
    assert_conflict("reading", "WriteGuard", || erased.read());
    assert_conflict("writing", "WriteGuard", || tally.write());
    drop(guard);
    let guards = (erased.read(), tally.try_read().unwrap());
    assert_conflict("writing", "ReadGuard", || tally.write());
    assert!(erased.try_write().is_none());
    drop(guards);
    erased.write().set_slot("count", 3_u32).unwrap();
    drop(erased);
    assert_eq!(Shared::try_unwrap(tally).ok().unwrap().count(), &3);
}

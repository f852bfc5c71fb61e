//! Calls that race with changes.

use std::sync::Arc;
use std::thread;

use fixed_class::write_slot;

use super::*;
use crate::concurrency::{TimeoutBarrier, run_with_readers};

#[test]
fn a_removed_closure_is_dropped_when_the_last_call_leaves_it() {
    #[generic]
    fn wait(_: &Body) {}
    let barrier = Arc::new(TimeoutBarrier::new(2));
    let held = Arc::clone(&barrier);
    let method = wait::add_before([Class::of::<Ship>()], move |_| {
        _ = (held.wait(), held.wait())
    });
    let caller = thread::spawn(|| wait(&Ship::new()));
    barrier.wait();
    wait::remove_method(method.unwrap()).unwrap();
    wait(&Ship::new());
    assert_eq!(Arc::strong_count(&barrier), 2);
    barrier.wait();
    caller.join().unwrap();
    assert_eq!(Arc::strong_count(&barrier), 1);
}

#[test]
fn a_call_sees_a_set_of_methods_that_existed() {
    #[generic]
    fn launch(_: &Body, log: &mut Log) {
        log.push("p");
        thread::yield_now();
    }
    let (class, captured) = ([Class::of::<Ship>()], Arc::new(()));
    let call = |ship: &Obj<Ship>| {
        let mut log = Log::new();
        launch(ship, &mut log);
        log.concat()
    };
    // The after method exists only while the before method does.
    let read = || assert!(["p", "bp", "bpa"].contains(&&*call(&Ship::new())));
    run_with_readers([read; 2], 300, |_| {
        let held = Arc::clone(&captured);
        let before = launch::add_before(class, move |_, log| log.push((&held, "b").1));
        let after = launch::add_after(class, |_, log| log.push("a"));
        assert_eq!(call(&Ship::new()), "bpa");
        launch::remove_method(after.unwrap()).unwrap();
        launch::remove_method(before.unwrap()).unwrap();
    });
    assert_eq!(Arc::strong_count(&captured), 1);
}

#[test]
fn each_thread_sees_its_own_changes_while_others_grow_the_table() {
    #[generic]
    fn number(_: &Body) -> usize {
        0
    }
    thread::scope(|scope| {
        for thread in 1..=4 {
            scope.spawn(move || {
                for round in 0..100 {
                    let class = subclass(&format!("Racer{thread}x{round}"), [Class::of::<Rock>()]);
                    let body = body_of(class);
                    let mut bound = number::bind(&body);
                    assert_eq!([number(&body), bound.call()], [0, 0]);
                    let guard = number::add_primary([class], move |_, _| thread)
                        .unwrap()
                        .scoped();
                    assert_eq!([bound.call(), number(&body)], [thread, thread]);
                    drop(guard);
                    assert_eq!([bound.call(), number(&body)], [0, 0]);
                }
            });
        }
    });
}

#[test]
fn a_warm_key_never_skips_a_method_that_its_thread_has_added() {
    static NAME: SlotKey<String> = SlotKey::new("name");
    thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || {
                let class = subclass(&format!("Locked{thread}"), [Class::of::<Rock>()]);
                let mut body = body_of(class);
                for _ in 0..300 {
                    NAME.set(&mut body, String::new()).unwrap();
                    let refuse =
                        write_slot::add_around([class], |_, _, _| Err(Error::custom("locked")));
                    let _guard = refuse.unwrap().scoped();
                    refusal(NAME.set(&mut body, String::new()), ErrorKind::Custom);
                }
            });
        }
    });
}

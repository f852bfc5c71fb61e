use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use fixed_class::{Namespace, Watch};

use crate::tracking::{OnDrop, holding};

/// A watch, and a function that gives its number of calls.
fn counting(space: &Namespace, path: &str) -> (Watch, impl Fn() -> usize + use<>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let watch = space.watch(path, move || _ = counter.fetch_add(1, Ordering::Relaxed));
    (watch.unwrap(), move || calls.load(Ordering::Relaxed))
}

#[test]
fn each_change_of_the_name_is_one_call_until_the_guard_is_dropped() {
    let space = holding("x", 0);
    let (watch, calls) = counting(&space, "x");
    space.bind("other", 1).unwrap();
    assert_eq!(calls(), 0);
    space.bind("x", 1).unwrap();
    space.unbind("x").unwrap();
    space.unbind("x").unwrap_err();
    space.bind("x", "text").unwrap();
    assert_eq!(calls(), 3);
    drop(watch);
    space.bind("x", 2).unwrap();
    assert_eq!(calls(), 3);
}

#[test]
fn a_watch_follows_a_path_as_it_is_built_and_replaced() {
    let (root, first) = (Namespace::new(), Namespace::new());
    let (_watch, calls) = counting(&root, "a.b.c");
    root.bind("a", Namespace::new()).unwrap();
    root.bind("a.b", first.clone()).unwrap();
    first.bind("c", 1).unwrap();
    assert_eq!(calls(), 3);

    root.bind("a", holding("b", holding("c", 2))).unwrap();
    first.bind("c", 3).unwrap();
    assert_eq!(calls(), 4);
    root.bind("a.b.c", 4).unwrap();
    assert_eq!(calls(), 5);
}

#[test]
fn a_name_that_is_on_the_path_twice_gives_one_call() {
    let space = Namespace::new();
    space.bind("me", space.clone()).unwrap();
    let (_watch, calls) = counting(&space, "me.me.x");
    space.unbind("me").unwrap();
    assert_eq!(calls(), 1);
}

#[test]
fn a_callback_sees_the_change_and_may_make_another() {
    let space = holding("volume", 0);
    let volume = Mutex::new(space.track::<i32>("volume").unwrap());
    let target = space.clone();
    let clamp = move || {
        if *volume.lock().unwrap().get().unwrap() > 10 {
            target.bind("volume", 10).unwrap();
        }
    };
    let _watch = space.watch("volume", clamp).unwrap();
    space.bind("volume", 11).unwrap();
    assert_eq!(*space.lookup::<i32>("volume").unwrap(), 10);
}

#[test]
fn a_callback_may_end_its_own_watch_and_one_still_to_be_called() {
    let (space, guards) = (Namespace::new(), Arc::new(Mutex::new(Vec::new())));
    let shared = Arc::clone(&guards);
    let first = space.watch("x", move || shared.lock().unwrap().clear());
    let (second, calls) = counting(&space, "x");
    guards.lock().unwrap().extend([first.unwrap(), second]);
    space.bind("x", 1).unwrap();
    assert_eq!(calls(), 0);
    assert_eq!(Arc::strong_count(&guards), 1);
}

#[test]
fn a_callback_that_ends_its_watch_is_not_called_for_its_own_change() {
    let (space, guard) = (Namespace::new(), Arc::new(Mutex::new(None)));
    let (target, shared) = (space.clone(), Arc::clone(&guard));
    let increment_once = move || {
        drop(shared.lock().unwrap().take());
        let x = *target.lookup::<i32>("x").unwrap();
        target.bind("x", x + 1).unwrap();
    };
    *guard.lock().unwrap() = Some(space.watch("x", increment_once).unwrap());
    space.bind("x", 1).unwrap();
    assert_eq!(*space.lookup::<i32>("x").unwrap(), 2);
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn a_panicking_callback_stops_neither_the_others_nor_the_change() {
    let root = holding("a", Namespace::new());
    let (_before, calls_before) = counting(&root, "a.x");
    let _panics = root.watch("a.x", || panic!("in a callback")).unwrap();
    let (_after, calls_after) = counting(&root, "a.x");
    root.bind("a.x", 1).unwrap();
    root.bind("a.x", 2).unwrap();
    assert_eq!((calls_before(), calls_after()), (2, 2));
    assert_eq!(*root.lookup::<i32>("a.x").unwrap(), 2);
}

#[test]
fn callbacks_run_even_if_the_replaced_value_panics_as_it_is_dropped() {
    let space = holding("x", OnDrop(|| panic!("in drop")));
    let (_watch, calls) = counting(&space, "x");
    catch_unwind(AssertUnwindSafe(|| space.bind("x", 1))).unwrap_err();
    assert_eq!(calls(), 1);
}

#[test]
fn a_namespace_that_holds_its_own_watches_is_still_dropped() {
    let value = Arc::new(());
    let root = holding("a", holding("x", Arc::clone(&value)));
    let watches = ["a", "a.x"].map(|path| root.watch(path, || ()).unwrap());
    root.bind("watches", watches).unwrap();
    drop(root);
    assert_eq!(Arc::strong_count(&value), 1);
}

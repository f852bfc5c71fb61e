use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use loom::thread::{self, JoinHandle};

use crate::source::tracking::Namespace;
use crate::sync::{AtomicBool, Ordering};

fn holding<T: Send + Sync + 'static>(name: &str, value: T) -> Namespace {
    let space = Namespace::new();
    space.bind(name, value).unwrap();
    space
}

fn spawn_with(space: &Namespace, work: impl FnOnce(Namespace) + 'static) -> JoinHandle<()> {
    let space = space.clone();
    thread::spawn(move || work(space))
}

#[test]
fn a_get_after_a_finished_bind_never_sees_the_old_value() {
    loom::model(|| {
        let space = holding("x", 0);
        let finished = Arc::new(AtomicBool::new(false));
        let writer = spawn_with(&space, {
            let finished = Arc::clone(&finished);
            move |space| {
                space.bind("x", 1).unwrap();
                finished.store(true, Ordering::Release);
                space.bind("x", 2).unwrap();
            }
        });
        let mut x = space.track::<i32>("x").unwrap();
        let least = i32::from(finished.load(Ordering::Acquire));
        assert!(*x.get().unwrap() >= least);
        writer.join().unwrap();
        assert_eq!(*x.get().unwrap(), 2);
    });
}

#[test]
fn a_get_is_never_behind_an_earlier_lookup() {
    loom::model(|| {
        let space = holding("x", 0);
        let mut x = space.track::<i32>("x").unwrap();
        let writer = spawn_with(&space, |space| space.bind("x", 1).unwrap());
        let looked_up = *space.lookup::<i32>("x").unwrap();
        assert!(*x.get().unwrap() >= looked_up);
        writer.join().unwrap();
    });
}

#[test]
fn a_tracker_follows_a_path_whose_steps_both_change() {
    loom::model(|| {
        let root = holding("inner", holding("x", 0));
        let mut x = root.track::<i32>("inner.x").unwrap();
        let writer = spawn_with(&root, |root| {
            let new = holding("x", 1);
            root.bind("inner", new.clone()).unwrap();
            new.bind("x", 2).unwrap();
        });
        let first = *x.get().unwrap();
        assert!(*x.get().unwrap() >= first);
        writer.join().unwrap();
        assert_eq!(*x.get().unwrap(), 2);
    });
}

#[test]
fn a_path_never_shows_what_happens_to_a_namespace_after_its_replacement() {
    loom::model(|| {
        let old = holding("x", 0);
        let root = holding("inner", old.clone());
        let writer = spawn_with(&root, move |root| {
            root.bind("inner", holding("x", 1)).unwrap();
            old.unbind("x").unwrap();
        });
        assert!(root.lookup::<i32>("inner.x").is_ok());
        writer.join().unwrap();
    });
}

#[test]
fn a_watch_ends_up_on_the_namespace_that_was_bound_last() {
    let mut model = loom::model::Builder::new();
    // Two whole re-subscriptions have too many interleavings to try them all.
    model.preemption_bound = Some(3);
    model.check(|| {
        let (root, calls) = (Namespace::new(), Arc::new(AtomicU32::new(0)));
        let counter = Arc::clone(&calls);
        let count = move || _ = counter.fetch_add(1, Ordering::Relaxed);
        let _watch = root.watch("inner.x", count).unwrap();
        let other = spawn_with(&root, |root| root.bind("inner", Namespace::new()).unwrap());
        root.bind("inner", Namespace::new()).unwrap();
        other.join().unwrap();
        assert_eq!(calls.load(Ordering::Relaxed), 2);
        root.bind("inner.x", 1).unwrap();
        assert_eq!(calls.load(Ordering::Relaxed), 3);
    });
}

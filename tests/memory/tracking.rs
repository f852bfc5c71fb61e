use fixed_class::{Namespace, track};

use crate::counting::{allocations, assert_flat, bytes_kept};

const MILLION: u32 = 1_000_000;

fn holding(value: u32) -> Namespace {
    let space = Namespace::new();
    space.bind("value", value).unwrap();
    space
}

#[test_fork::test]
fn a_million_trackers_come_and_go() {
    let space = holding(0);
    assert_flat(MILLION, |_| drop(space.track::<u32>("value").unwrap()));
}

#[test_fork::test]
fn a_million_rebindings_pass_a_busy_and_an_idle_tracker() {
    let space = holding(0);
    let mut busy = space.track::<u32>("value").unwrap();
    let _idle = space.track::<u32>("value").unwrap();
    assert_flat(MILLION, |cycle| {
        space.bind("value", cycle).unwrap();
        assert_eq!(*busy.get().unwrap(), cycle);
    });
}

#[test_fork::test]
fn replacing_a_nested_namespace_leaves_nothing_of_it() {
    let root = Namespace::new();
    root.bind("inner", holding(0)).unwrap();
    let mut value = root.track::<u32>("inner.value").unwrap();
    let _watch = root.watch("inner.value", || ()).unwrap();
    assert_flat(20_000, |cycle| {
        root.bind("inner", holding(cycle)).unwrap();
        assert_eq!(*value.get().unwrap(), cycle);
    });
}

#[test_fork::test]
fn names_that_were_tracked_or_watched_once_are_forgotten() {
    let space = Namespace::new();
    assert_flat(20_000, |cycle| {
        let name = format!("name{cycle}");
        let _watch = space.watch(&name, || ()).unwrap();
        space.track::<u32>(&format!("never{cycle}")).unwrap_err();
        space.bind(&name, cycle).unwrap();
        space.track::<u32>(&name).unwrap();
        space.unbind(&name).unwrap();
    });
}

#[test_fork::test]
fn an_emptied_namespace_gives_its_room_back() {
    let space = Namespace::new();
    let kept = bytes_kept(|| {
        let names = || (0..10_000).map(|number| format!("name{number}"));
        names().for_each(|name| space.bind(&name, ()).unwrap());
        names().for_each(|name| space.unbind(&name).unwrap());
    });
    assert!(kept < 2048, "{kept} bytes");
}

#[test_fork::test]
fn a_namespace_that_contained_itself_is_freed_once_the_cycle_is_cut() {
    let kept = bytes_kept(|| {
        let space = holding(0);
        space.bind("me", space.clone()).unwrap();
        space.track::<u32>("me.me.value").unwrap();
        space.unbind("me").unwrap();
    });
    assert_eq!(kept, 0);
}

// Resolving a path allocates, so these two also show that it is not resolved again.

#[test_fork::test]
fn changing_other_names_does_not_disturb_a_tracker() {
    let root = Namespace::new();
    root.bind("inner", holding(1)).unwrap();
    let mut value = root.track::<u32>("inner.value").unwrap();
    root.bind("other", holding(2)).unwrap();
    root.unbind("other").unwrap();
    root.bind("inner.other", 3).unwrap();
    assert_eq!(allocations(|| assert_eq!(*value.get().unwrap(), 1)), 0);

    root.bind("inner.value", 4_u32).unwrap();
    assert_ne!(allocations(|| assert_eq!(*value.get().unwrap(), 4)), 0);
}

#[test_fork::test]
fn a_call_site_resolves_once_even_when_it_recurses() {
    fn sum(depth: u32) -> u32 {
        let mut value = track!(u32, "once.value").unwrap();
        let below = if depth > 1 { sum(depth - 1) } else { 0 };
        below + value.get().unwrap()
    }
    Namespace::global().bind("once", holding(2)).unwrap();
    assert_ne!(allocations(|| assert_eq!(sum(1), 2)), 0);
    assert_eq!(allocations(|| assert_eq!(sum(100), 200)), 0);
}

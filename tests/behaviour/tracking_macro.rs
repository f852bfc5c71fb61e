//! Each test has global names of its own.

#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::sync::Arc;
use std::thread;

use fixed_class::{Error, ErrorKind, Namespace, track};

use crate::concurrency::TimeoutBarrier;
use crate::tracking::OnDrop;

fn bind<T: Send + Sync + 'static>(name: &str, value: T) {
    Namespace::global().bind(name, value).unwrap();
}

#[test]
fn a_call_site_recovers_from_being_unbound() {
    const PATH: &str = "recovers";
    let read = || track!(i32, PATH)?.get().copied();
    assert_eq!(read().unwrap_err().kind(), ErrorKind::Unbound);
    bind(PATH, 1);
    assert_eq!(read().unwrap(), 1);
    Namespace::global().unbind(PATH).unwrap();
    assert_eq!(read().unwrap_err().kind(), ErrorKind::Unbound);
    bind(PATH, 2);
    assert_eq!(read().unwrap(), 2);
}

#[test]
fn a_malformed_path_is_an_error() {
    assert_eq!(
        track!(i32, "a..b").unwrap_err().kind(),
        ErrorKind::InvalidName
    );
}

#[test]
fn every_frame_of_a_recursion_sees_a_rebinding() {
    fn descend(depth: u32, seen: &mut Vec<i32>) {
        let mut value = track!(i32, "recursive").unwrap();
        seen.push(*value.get().unwrap());
        match depth {
            0 => bind("recursive", 2),
            _ => descend(depth - 1, seen),
        }
        seen.push(*value.get().unwrap());
    }
    bind("recursive", 1);
    let mut seen = Vec::new();
    descend(2, &mut seen);
    assert_eq!(seen, [1, 1, 1, 2, 2, 2]);
}

#[test]
fn each_instantiation_of_a_generic_function_checks_its_own_type() {
    fn read<T: Copy + Send + Sync + 'static>() -> Result<T, Error> {
        track!(T, "generic")?.get().copied()
    }
    bind("generic", 1_u8);
    assert_eq!(read::<u8>().unwrap(), 1);
    assert_eq!(read::<char>().unwrap_err().kind(), ErrorKind::WrongType);
    bind("generic", 'x');
    assert_eq!(read::<u8>().unwrap_err().kind(), ErrorKind::WrongType);
    assert_eq!(read::<char>().unwrap(), 'x');
}

#[test]
fn every_thread_sees_a_rebinding() {
    let read = || *track!(i32, "threads").unwrap().get().unwrap();
    let barrier = TimeoutBarrier::new(3);
    let before_and_after = || {
        let before = read();
        if barrier.wait() {
            bind("threads", 2);
        }
        barrier.wait();
        (before, read())
    };
    bind("threads", 1);
    thread::scope(|scope| {
        for reader in [(); 3].map(|()| scope.spawn(before_and_after)) {
            assert_eq!(reader.join().unwrap(), (1, 2));
        }
    });
}

#[test]
fn a_handle_outlives_the_thread_that_made_it() {
    bind("outlives", 1);
    let maker = thread::spawn(|| track!(i32, "outlives").unwrap());
    let mut value = maker.join().unwrap();
    bind("outlives", 2);
    assert_eq!(*value.get().unwrap(), 2);
}

#[test]
fn an_idle_call_site_keeps_no_value_alive() {
    let value = Arc::new(());
    bind("idle", Arc::clone(&value));
    track!(Arc<()>, "idle").unwrap();
    bind("idle", ());
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn it_works_while_a_thread_exits() {
    type Hook = OnDrop<fn()>;
    thread_local!(static AT_EXIT: RefCell<Option<Hook>> = const { RefCell::new(None) });
    fn increment() {
        bind("exits", track!(i32, "exits").unwrap().get().unwrap() + 1);
    }
    bind("exits", 0);
    let exiting = thread::spawn(|| {
        AT_EXIT.set(Some(OnDrop(increment)));
        increment();
    });
    exiting.join().unwrap();
    assert_eq!(*Namespace::global().lookup::<i32>("exits").unwrap(), 2);
}

#[no_implicit_prelude]
mod without_a_prelude {
    #[test]
    fn the_macro_needs_no_names_in_scope() {
        super::bind("bare", true);
        ::std::assert!(::fixed_class::track!(bool, "bare").unwrap().get().unwrap());
    }
}

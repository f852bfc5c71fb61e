//! Panics whose payloads panic again when they are dropped.

use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fixed_class::prelude::*;
use fixed_class::{NewSlot, Pool};

/// Dropping it panics with another.
struct Payload;

impl Drop for Payload {
    fn drop(&mut self) {
        resume_unwind(Box::new(Self));
    }
}

/// Counts its drops, and panics in the first two of all that share the count.
struct Mine(&'static AtomicU32);

impl Drop for Mine {
    fn drop(&mut self) {
        if self.0.fetch_add(1, Relaxed) < 2 {
            resume_unwind(Box::new(Payload));
        }
    }
}

fn mined(drops: &'static AtomicU32) -> Class {
    let mine = |name| NewSlot::new(name).default_with(move || Mine(drops));
    let class = Class::define("Mined").add(mine("a")).add(mine("b"));
    class.commit().unwrap()
}

fn remove_mines(class: Class) {
    class.redefine().remove("a").remove("b").commit().unwrap();
}

#[track_caller]
fn expect_payload<T>(action: impl FnOnce() -> T) {
    let payload = catch_unwind(AssertUnwindSafe(action)).err().unwrap();
    let is_ours = payload.is::<Payload>();
    forget(payload);
    assert!(is_ours);
}

#[test]
fn a_migration_drops_each_removed_value_once() {
    static DROPS: AtomicU32 = AtomicU32::new(0);
    let class = mined(&DROPS);
    let mut object = class.make().unwrap();
    remove_mines(class);
    expect_payload(|| Obj::migrate(&mut object));
    drop(object);
    assert_eq!(DROPS.load(Relaxed), 2);
}

#[test]
fn a_pools_migration_drops_each_removed_value_once() {
    static DROPS: AtomicU32 = AtomicU32::new(0);
    let class = mined(&DROPS);
    let mut pool = Pool::<Object>::from_iter([class.make().unwrap()]);
    remove_mines(class);
    expect_payload(|| pool.migrate());
    drop(pool);
    assert_eq!(DROPS.load(Relaxed), 2);
}

#[test]
fn a_change_of_class_drops_each_lost_value_once() {
    static DROPS: AtomicU32 = AtomicU32::new(0);
    let mut object = mined(&DROPS).make().unwrap();
    let cleared = Class::define("Cleared").commit().unwrap();
    expect_payload(|| Obj::change_class(&mut object, cleared));
    drop(object);
    assert_eq!(DROPS.load(Relaxed), 2);
}

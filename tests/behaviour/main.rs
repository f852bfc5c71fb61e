//! What a user of the crate sees, one module per topic.
#![cfg_attr(
    target_family = "wasm",
    feature(custom_test_frameworks, test),
    test_runner(wasm_harness::run_selected_test)
)]

mod acceptance;
mod classes;
mod concurrency;
mod fields;
mod generics;
mod pools;
mod redefinition;
mod shared_locks;
mod soundness;
mod stored;
mod tracking;
mod tracking_macro;
mod tracking_watch;
#[cfg(target_family = "wasm")]
mod wasm_harness;

/// Never drops the value, as `mem::forget`, but leaves it where a leak checker finds it.
fn leak<'a, T>(value: T) -> &'a T {
    use std::sync::{Mutex, atomic::AtomicPtr};
    static KEPT: Mutex<Vec<AtomicPtr<()>>> = Mutex::new(Vec::new());
    let value = &*Box::leak(Box::new(value));
    let address = std::ptr::from_ref(value).cast_mut().cast();
    KEPT.lock().unwrap().push(AtomicPtr::new(address));
    value
}

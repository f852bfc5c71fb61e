//! The thread-local state of a save or load. Serde's traits have no parameter to pass it through.

use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::mem::ManuallyDrop;

use super::graph::Table;
use crate::support::global::Global;
use crate::support::unwind::Panic;
use crate::{Error, ErrorKind};

/// The limit on nested instances. A level takes about 14 KB of stack in a debug build.
const MAX_DEPTH: u32 = 128;
/// The limit on nesting through `Shared` handles too. Those load iteratively, but drop recursively.
const MAX_OWNERSHIP_DEPTH: u32 = 1024;

#[derive(Default)]
pub(crate) struct Scope {
    depth: Cell<u32>,
    /// The greatest ownership depth in the current measurement.
    max_depth: Cell<u32>,
    pub(super) table: RefCell<Option<Table>>,
    /// The panic of a slot's `Serialize`, stored while it propagates as an error.
    pub(super) panic: Cell<Option<Panic>>,
    is_explaining: Cell<bool>,
    is_loading: Cell<bool>,
    is_loading_format_1: Cell<bool>,
    /// The propagating error was created from this crate's `Error`, and not by the format.
    is_own_error: Cell<bool>,
    /// The propagating error, stored only within `explain`.
    cause: Cell<Option<Error>>,
    /// The slots and entries that a save error has propagated through, outermost first, and that are
    /// not yet in its message.
    error_path: Cell<String>,
}

thread_local! {
    /// It owns no memory between uses. It has no destructor, so other thread-locals' destructors can
    /// use it.
    static SCOPE: ManuallyDrop<Scope> = ManuallyDrop::default();
}

pub(crate) type ScopeKey = &'static std::thread::LocalKey<ManuallyDrop<Scope>>;

pub(crate) static SCOPE_KEY: Global<ScopeKey> = Global::new(&SCOPE);

/// Calls `operation` with this thread's scope. A plugin uses the host's thread-local.
pub(super) fn with_scope<R>(operation: impl FnOnce(&Scope) -> R) -> R {
    SCOPE_KEY.get().with(|scope| operation(scope))
}

/// Calls its closure on drop, to restore a part of the scope even after a panic.
pub(super) struct RestoreGuard<F: FnMut(&Scope)>(pub(super) F);

impl<F: FnMut(&Scope)> Drop for RestoreGuard<F> {
    fn drop(&mut self) {
        with_scope(&mut self.0);
    }
}

/// Increments the nesting depth until the returned guard is dropped. Fails beyond `MAX_DEPTH`.
pub(super) fn enter_instance() -> Result<impl Drop, Error> {
    let depth = with_scope(|scope| scope.depth.get());
    if depth == MAX_DEPTH {
        let message = format!("instances are nested more than {MAX_DEPTH} deep");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    record_depth(1)?;
    with_scope(|scope| {
        scope.depth.set(depth + 1);
        scope.error_path.take();
    });
    clear_cause();
    Ok(RestoreGuard(move |scope| {
        scope.depth.set(depth);
        if depth == 0 {
            scope.error_path.take();
        }
    }))
}

/// Returns a guard for the duration of a load, unless this thread is within one already.
pub(super) fn enter_outermost_load() -> Option<impl Drop> {
    let was_loading = with_scope(|scope| scope.is_loading.replace(true));
    (!was_loading).then(|| RestoreGuard(|scope| scope.is_loading.set(false)))
}

/// Records `levels` more levels of instances below the current depth. Fails beyond
/// `MAX_OWNERSHIP_DEPTH`.
pub(super) fn record_depth(levels: u32) -> Result<(), Error> {
    let depth = with_scope(|scope| scope.depth.get()) + levels;
    if depth > MAX_OWNERSHIP_DEPTH {
        let message =
            format!("a chain of more than {MAX_OWNERSHIP_DEPTH} instances own one another");
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    with_scope(|scope| scope.max_depth.set(scope.max_depth.get().max(depth)));
    Ok(())
}

/// Runs `operation`, and returns its result and the number of levels of instances that it reached.
pub(super) fn measure_depth<R>(operation: impl FnOnce() -> R) -> (R, u32) {
    let depth = with_scope(|scope| scope.depth.get());
    let outer_max_depth = with_scope(|scope| scope.max_depth.replace(depth));
    let result = operation();
    let inner_max_depth = with_scope(|scope| {
        scope
            .max_depth
            .replace(scope.max_depth.get().max(outer_max_depth))
    });
    (result, inner_max_depth - depth)
}

/// Returns the message of `error`, and stores `error` for `explain`, as a format may discard
/// messages.
pub(super) fn report_error(error: Error) -> String {
    let text = error.to_string();
    with_scope(|scope| {
        scope.is_own_error.set(true);
        scope.cause.set(scope.is_explaining.get().then_some(error));
    });
    text
}

/// Reports the format's `error` with `context` as a prefix, and returns the message.
pub(super) fn report_with_context(context: impl Display, error: impl Display) -> String {
    let cause = take_cause(error);
    report_error(Error::new(cause.kind(), context.to_string()).caused_by(cause))
}

/// Adds `context` to a serializer's `error`. The format's own errors are returned unchanged, except
/// within `explain`.
pub(super) fn add_save_context<E: serde::ser::Error>(context: impl Display, error: E) -> E {
    if !is_explaining() && !with_scope(|scope| scope.is_own_error.get()) {
        return error;
    }
    let error_path = format!("{context}{}", with_scope(|scope| scope.error_path.take()));
    // An erased serializer's error is a placeholder whose `Display` panics. The real error is
    // returned by the call that erased the serializer.
    if !type_name::<E>().starts_with("erased_serde::") {
        return E::custom(report_with_context(error_path, error));
    }
    if with_scope(|scope| scope.depth.get()) > 0 {
        with_scope(|scope| scope.error_path.set(format!(": {error_path}")));
    }
    error
}

/// Takes the stored cause of the format's `error`, or converts `error` if none is stored.
pub(super) fn take_cause(error: impl Display) -> Error {
    let cause = with_scope(|scope| scope.cause.take());
    cause.unwrap_or_else(|| Error::new(ErrorKind::Serde, error.to_string()))
}

/// Keeps the first error of a failure for `explain`.
pub(super) fn record_cause(error: impl Display) {
    if is_explaining() {
        report_error(take_cause(error));
    }
}

/// Discards the stored error, which has been handled.
pub(super) fn clear_cause() {
    with_scope(|scope| {
        scope.is_own_error.set(false);
        scope.cause.take();
    });
}

fn is_explaining() -> bool {
    with_scope(|scope| scope.is_explaining.get())
}

/// Runs a save or a load, and returns its failure as an [`Error`] that names the class and slot.
/// This is for formats such as postcard, whose own errors carry no message.
///
/// ```
/// use fixed_class::{ErrorKind, explain, prelude::*};
///
/// let bytes = b"\x01\x05Ghost\x00";
/// let error = explain(|| postcard::from_bytes::<Obj<Object>>(bytes)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::MissingClass);
/// assert!(error.to_string().contains("`Ghost`"));
/// ```
pub fn explain<T, E: Display>(operation: impl FnOnce() -> Result<T, E>) -> Result<T, Error> {
    let was_explaining = with_scope(|scope| scope.is_explaining.replace(true));
    let _restore = RestoreGuard(|scope| {
        scope.is_explaining.set(was_explaining);
        scope.cause.take();
    });
    operation().map_err(take_cause)
}

pub(super) fn is_loading_format_1() -> bool {
    with_scope(|scope| scope.is_loading_format_1.get())
}

/// Runs a load of a format 1 file that was saved after the program's redefinitions.
///
/// Format 1 does not record that a slot's value was replaced under the same name. In a text format
/// such a file can look like one from before the redefinition, and would be migrated again.
///
/// ```
/// use fixed_class::{load_format_1, prelude::*};
///
/// let lap = Class::define("Lap").derive_serde().slot("length", 0_u32).commit()?;
/// lap.redefine().migrate("length", |old| Ok(old.slot::<u32>("length")? * 1000)).commit()?;
///
/// let load = || serde_json::from_str::<Obj<Object>>(r#"{"Lap": {"length": 5}}"#);
/// assert_eq!(load()?.slot::<u32>("length")?, &5000);
/// assert_eq!(load_format_1(load)?.slot::<u32>("length")?, &5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load_format_1<R>(load: impl FnOnce() -> R) -> R {
    let was_set = with_scope(|scope| scope.is_loading_format_1.replace(true));
    let _restore = RestoreGuard(|scope| scope.is_loading_format_1.set(was_set));
    load()
}

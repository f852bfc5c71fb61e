//! Gives the thunk of a compiled method a symbol that contains the method's name.
//!
//! A symbol omits its function's type arguments, so a thunk that is only generic over the method
//! body has the same name for every method. Each method therefore declares a type under its own
//! name, and the thunk is inlined into that type's [`MethodSymbol`] functions.
//!
//! Invariant: `F` is always a zero-sized `Copy` closure, which [`name_thunk`] checks.
#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, transmute_copy};
use std::ptr;

use super::{Batch, Link, ThinRef};

/// # Safety
/// `run` must call the zero-sized closure `F` with its arguments and do nothing else. An override
/// of `run_all` must only pass `run` to [`Batch::run_method`]. An override of `call_body` must only
/// call the method's body.
pub unsafe trait MethodSymbol: 'static {
    /// Whether the method has `#[track_caller]`, and so overrides `call_body`.
    const TRACKS_CALLER: bool = false;

    /// Calls the body by its name, because the `Fn` traits do not pass the caller's location.
    ///
    /// # Safety
    /// `A` is the tuple of the body's parameter types, and `R` is its result type.
    #[track_caller]
    unsafe fn call_body<A, R>(_arguments: A) -> R {
        unreachable!("this method does not have `#[track_caller]`")
    }

    /// # Safety
    /// `F` is a zero-sized `Copy` closure, and the arguments meet its preconditions.
    unsafe fn run<F, D, P, Q, T, R>(link: *const Link, d: D, p: P, q: Q, t: T) -> R
    where
        F: FnOnce(*const Link, D, P, Q, T) -> R;

    /// Only primary methods without `Next` have a loop, so the others do not override this.
    ///
    /// # Safety
    /// `F` is a zero-sized `Copy` closure, and is the thunk of the link that `batch` targets.
    unsafe fn run_all<F, P, Q, T, R>(_batch: Batch<'_>)
    where
        F: FnOnce(*const Link, (ThinRef,), P, Q, T) -> R,
    {
        unreachable!("this method has no loop over a pool")
    }
}

/// The symbol argument of a tracked thunk whose body is a closure.
pub enum ClosureSymbol {}

// SAFETY: `run` only calls `F`, and nothing is overridden.
unsafe impl MethodSymbol for ClosureSymbol {
    unsafe fn run<F, D, P, Q, T, R>(link: *const Link, d: D, p: P, q: Q, t: T) -> R
    where
        F: FnOnce(*const Link, D, P, Q, T) -> R,
    {
        // SAFETY: the caller guarantees that `F` is a zero-sized `Copy` closure.
        (unsafe { std::mem::zeroed::<F>() })(link, d, p, q, t)
    }
}

/// # Safety
/// `Source` and `Target` must be the same type, up to lifetimes for which `value` is valid.
#[inline(always)]
pub unsafe fn cast_same_type<Source, Target>(value: Source) -> Target {
    // SAFETY: the caller guarantees that `value` is a valid `Target`. The original is not dropped or used.
    unsafe { transmute_copy(&ManuallyDrop::new(value)) }
}

/// Returns the `code` and the null `batch_loop` of a `MethodDescriptor` that runs `thunk` under the name `S`.
pub const fn name_thunk<S: MethodSymbol, F, D, P, Q, T, R>(_thunk: F) -> (*const (), *const ())
where
    F: FnOnce(*const Link, D, P, Q, T) -> R + Copy,
{
    assert!(size_of::<F>() == 0, "`thunk` must not capture variables");
    (S::run::<F, D, P, Q, T, R> as *const (), ptr::null())
}

/// As [`name_thunk`], but `batch_loop` is the method's loop over a pool.
pub const fn name_pool_thunk<S: MethodSymbol, F, P, Q, T, R>(thunk: F) -> (*const (), *const ())
where
    F: FnOnce(*const Link, (ThinRef,), P, Q, T) -> R + Copy,
{
    let (code, _) = name_thunk::<S, F, _, P, Q, T, R>(thunk);
    (code, S::run_all::<F, P, Q, T, R> as *const ())
}

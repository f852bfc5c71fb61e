//! Calls one generic function on every instance of a pool.
//!
//! A compiled primary method without `Next` has a second entry point, its *batch loop*: a loop over the
//! instances of one layout, with the method's body inlined. Any other effective method is called from a
//! loop in [`call_all`].
//!
//! The `unsafe` code relies on the invariants of [`Batch`] and those in `dispatch/mod.rs`.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::mem::{ManuallyDrop, transmute};
use std::ptr;

use super::argument::Dispatched;
use super::call::{Code, call_entry, call_through_table};
use super::chain_guard::ChainGuard;
use super::table::Entry;
use super::{Generic, ThinRef};
use crate::pool::{Cursor, Run, Values, ValuesMut};
use crate::typed::ClassType;

/// The remaining instances of a pool iterator, with their class type erased as in [`ThinRef`].
pub struct PoolCursor<'a>(Cursor<'a>);

impl<'a> PoolCursor<'a> {
    #[inline(always)]
    pub fn shared<C: ClassType + ?Sized>(values: Values<'a, C>) -> Self {
        Self(values.into_cursor())
    }

    #[inline(always)]
    pub fn exclusive<C: ClassType + ?Sized>(values: ValuesMut<'a, C>) -> Self {
        Self(values.into_cursor())
    }
}

/// The pending calls on a run of instances that have one layout.
///
/// Invariants:
/// - `run` is initially non-empty, `entry` is the function's table entry for its layout, and `target`
///   was loaded from `entry`.
/// - `arguments` points to the function's `(P, Q, T)`, which may be copied for each call.
/// - `results` points to a `Vec<R>` with spare capacity for `run.len()` elements.
pub struct Batch<'pool> {
    run: Run<'pool>,
    entry: &'static Entry,
    target: *const (),
    arguments: *const (),
    results: *mut (),
}

/// The type of a method's batch loop.
type BatchLoop = unsafe fn(Batch<'_>);

impl Batch<'_> {
    /// The body of a method's batch loop. A dev build shares one copy among a function's methods.
    ///
    /// # Safety
    /// `self.target` must point to a link whose code is `code`, and `P`, `Q`, `T` and `R` must be the
    /// generic function's types.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn run_method<P, Q, T, R>(self, code: Code<(ThinRef,), P, Q, T, R>) {
        let link = self.target.cast();
        // SAFETY: the caller guarantees the types, and that `code` is the code of `link`. `link` was
        // loaded from the entry for the run's layout, so its chain applies to each instance.
        unsafe { self.call_each(|instance, p, q, t| code(link, (instance,), p, q, t)) }
    }

    /// Calls `call` on the first instance, and continues until the run ends or the entry's target
    /// changes. It is inlined into every batch loop, so it owns nothing that needs drop code.
    ///
    /// # Safety
    /// `P`, `Q`, `T` and `R` must be the generic function's types.
    #[inline(always)]
    unsafe fn call_each<P, Q, T, R>(self, call: impl Fn(ThinRef, P, Q, T) -> R) {
        // SAFETY: the caller guarantees the types, so by the invariants of `Batch`, `arguments` is a
        // copyable `(P, Q, T)` and `results` is a `Vec<R>` with capacity for the run. Each result is
        // written before `set_len` includes it.
        unsafe {
            let results = &mut *self.results.cast::<Vec<R>>();
            let (buffer, mut len) = (results.as_mut_ptr(), results.len());
            let arguments = self.arguments.cast::<ManuallyDrop<(P, Q, T)>>().read();
            for (_, instance) in self.run {
                let (p, q, t) = ptr::read(&*arguments);
                buffer
                    .add(len)
                    .write(call(ThinRef::from_instance(instance), p, q, t));
                len += 1;
                results.set_len(len);
                if self.entry.target() != self.target {
                    break;
                }
            }
        }
    }
}

/// # Safety
/// `P`, `Q`, `T` and `R` must be `G`'s types. `instances` must be of `G`'s declared class, and borrowed
/// exclusively if `G` takes `&mut`. Each of `p`, `q` and `t` must consist of `Copy` values or
/// references that no call retains.
#[track_caller]
pub unsafe fn call_all<G, P, Q, T, R>(instances: PoolCursor<'_>, p: P, q: Q, t: T) -> Vec<R>
where
    G: Generic<Dispatched = (ThinRef,)>,
{
    let arguments = ManuallyDrop::new((p, q, t));
    let mut results = Vec::with_capacity(instances.0.size_hint().0);
    for mut remaining in instances.0.into_runs() {
        results.reserve(remaining.len());
        while let Some((_, instance)) = remaining.clone().next() {
            let dispatched = (ThinRef::from_instance(instance),);
            // SAFETY: the caller guarantees the types and borrows, and that `arguments` may be copied.
            // A run's instances share one layout, and the cursor yields each once. `reserve` provided
            // the capacity that `Batch` requires. A compiled chain is never freed, and its non-null
            // `batch_loop` is a `BatchLoop`, as `MethodDescriptor::new` requires.
            unsafe {
                let entry = G::statics().table.find(dispatched.get_key());
                let cached = entry.map(|entry| (entry, entry.target()));
                let Some((entry, target)) = cached.filter(|(_, target)| !target.is_null()) else {
                    remaining.next();
                    let (p, q, t) = ptr::read(&*arguments);
                    results.push(call_through_table::<G, P, Q, T, R>(dispatched, p, q, t));
                    continue;
                };
                let previous_len = results.len();
                let batch = Batch {
                    run: remaining.clone(),
                    entry,
                    target,
                    arguments: ptr::from_ref::<(P, Q, T)>(&arguments).cast(),
                    results: (&raw mut results).cast(),
                };
                match ChainGuard::get_compiled_link(target)
                    .map(|first_link| (*first_link).batch_loop)
                {
                    Some(code) if !code.is_null() => transmute::<*const (), BatchLoop>(code)(batch),
                    _ => batch.call_each(|instance, p: P, q: Q, t: T| -> R {
                        call_entry(entry, (instance,), p, q, t)
                    }),
                }
                remaining.split_off_front(results.len() - previous_len);
            }
        }
    }
    results
}

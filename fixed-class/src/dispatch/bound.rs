//! A generic function bound to an instance.
//!
//! Invariant: `RawBound::instance` stays borrowed while the `RawBound` exists, so it is alive and its
//! physical layout cannot change. `entry` is `VACANT` or `G`'s table entry for that layout.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::argument::Dispatched;
use super::call::{call_link, call_through_table};
use super::chain_guard::ChainGuard;
use super::table::{Entry, VACANT};
use super::{Generic, ThinRef};

/// The generic function `G`, bound to an instance by `bind`. Its `call` takes the other arguments.
///
/// It caches a reference to the function's table entry, so a call needs no lookup and still observes
/// method changes and redefinitions.
///
/// ```
/// use fixed_class::{Bound, prelude::*};
///
/// #[class]
/// pub struct Log { pub lines: Vec<u32> }
///
/// #[generic]
/// fn append(log: &mut Log, line: u32) { log.lines_mut().push(line) }
///
/// let mut log = Log::new(Vec::new());
/// let mut bound: Bound<'_, append> = append::bind(&mut log);
/// (0..3).for_each(|line| bound.call(line));
/// assert_eq!(log.lines(), &[0, 1, 2]);
/// ```
pub type Bound<'instance, G> = <G as Generic>::Bound<'instance>;

/// The state of a [`Bound`]. `Borrow` is the type of the reference that `instance` was created from.
pub struct RawBound<G, Borrow> {
    instance: ThinRef,
    /// The entry for the instance's layout, or an entry with a null target.
    entry: &'static Entry,
    function: PhantomData<fn(G) -> G>,
    borrow: PhantomData<Borrow>,
}

// SAFETY: `instance` is equivalent to a `Borrow`, which is `Send`, and `entry` contains only atomics.
unsafe impl<G, Borrow: Send> Send for RawBound<G, Borrow> {}

#[allow(missing_docs)]
impl<G: Generic<Dispatched = (ThinRef,)>, Borrow> RawBound<G, Borrow> {
    /// # Safety
    /// `instance` must come from a `Borrow` of `G`'s declared class, which must stay borrowed while the
    /// result exists.
    #[inline(always)]
    pub unsafe fn new(instance: ThinRef) -> Self {
        Self {
            instance,
            entry: &VACANT,
            function: PhantomData,
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    pub fn instance(&self) -> ThinRef {
        self.instance
    }

    /// # Safety
    /// `P`, `Q`, `T` and `R` must be `G`'s types, and the result must not borrow the instance for
    /// longer than `self` is borrowed.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn call<P, Q, T, R>(&mut self, p: P, q: Q, t: T) -> R {
        // SAFETY: the caller guarantees the types, and the caller of `new` that the instance is alive.
        // A non-null target is for the instance's layout, which cannot change while it is borrowed.
        unsafe {
            if let Some(link) = ChainGuard::get_compiled_link(self.entry.target()) {
                return call_link(link, (self.instance,), p, q, t);
            }
            self.entry = Self::find_entry(self.instance);
            call_through_table::<G, P, Q, T, R>((self.instance,), p, q, t)
        }
    }

    /// # Safety
    /// `instance` must point to a live instance.
    #[cold]
    unsafe fn find_entry(instance: ThinRef) -> &'static Entry {
        // SAFETY: the caller guarantees that `instance` is alive, so its header is readable.
        G::statics()
            .table
            .find(unsafe { (instance,).get_key() })
            .unwrap_or(&VACANT)
    }
}

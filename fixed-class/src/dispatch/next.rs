//! `Next`, through which a method calls the remainder of its chain.
//!
//! Invariant: `RawNext::link` points into a chain that outlives the `RawNext`, and that was selected
//! for the layouts `RawNext::layout_ids`.
#![allow(unsafe_code)]

use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::ops::Deref;

use super::argument::Dispatched;
use super::checked_chain::CheckedChain;
use super::select::format_class_names;
use super::{Form, Generic, GenericStatics, Link};
use crate::class::{Class, LayoutId};
use crate::{Error, ErrorKind};

/// The next most specific method. An around or primary method may take it as its last parameter,
/// written `next: Next`.
///
/// `next.call(..)` takes the generic function's arguments. The ordinary ones may differ from those
/// that the method was given. The dispatched ones must be of the same classes, or it panics; it
/// also panics if there is no next method.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Ship {}
///
/// #[generic]
/// fn speed(ship: &Ship, wind: u32) -> u32;
///
/// #[method(speed)]
/// fn sail(ship: &Ship, wind: u32, next: Next) -> u32 {
///     if next.exists() { next.call(ship, wind + 1) } else { wind }
/// }
/// assert_eq!(speed(&Ship::new(), 3), 3);
/// ```
///
/// For an `async` function, `next.call(..)` returns a future, and `Next` is `Send` and `Sync`.
///
/// In a closure that is added to a function that is `async` or has lifetime bounds, `Bounds` is an
/// inferred type that implies the bounds between its lifetimes.
pub struct Next<'call, G: Generic, Bounds = ()>(RawNext<G>, PhantomData<(&'call Link, Bounds)>);

/// A [`Next`] without its lifetime. It is exposed only by reference, and cannot be copied.
pub struct RawNext<G: Generic> {
    link: *const Link,
    /// The layouts that the chain was selected for.
    layout_ids: <G::Dispatched as Dispatched>::Ids,
}

// SAFETY: `link` is equivalent to a `&Link`, which is `Send` because `Link` is `Sync`.
unsafe impl<G, const BORROW: char> Send for RawNext<G> where
    G: Generic<Form = Form<BORROW, true, false, false>>
{
}
// SAFETY: a `RawNext` is immutable, and `Link` is `Sync`.
unsafe impl<G, const BORROW: char> Sync for RawNext<G> where
    G: Generic<Form = Form<BORROW, true, false, false>>
{
}

impl<G: Generic, Bounds> Next<'_, G, Bounds> {
    /// # Safety
    /// `link` and `arguments` must be those passed to a non-leaf method of `G`, and the result must not
    /// outlive that call.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn after(link: *const Link, arguments: G::Dispatched) -> Self {
        // SAFETY: the caller guarantees that `link` is a method's link, so at least the end link
        // follows it, and that `arguments` are those of the current call, so they are alive.
        unsafe {
            Self(
                RawNext {
                    link: link.add(1),
                    layout_ids: arguments.get_layout_ids(),
                },
                PhantomData,
            )
        }
    }

    /// Whether there is a next method. There always is for an around method.
    #[inline(always)]
    pub fn exists(&self) -> bool {
        self.0.exists()
    }
}

impl<G: Generic, Bounds> Debug for Next<'_, G, Bounds> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Next")
            .field("exists", &self.exists())
            .finish()
    }
}

impl<G: Generic, Bounds> Deref for Next<'_, G, Bounds> {
    type Target = G::Next;

    #[inline(always)]
    fn deref(&self) -> &G::Next {
        // SAFETY: the `unsafe` trait `Generic` requires `G::Next` to be a transparent wrapper of
        // `RawNext<G>`.
        unsafe { &*(&raw const self.0).cast() }
    }
}

impl<G: Generic> RawNext<G> {
    #[inline(always)]
    fn exists(&self) -> bool {
        // SAFETY: the caller of `Next::after` guarantees that the chain of `self.link` outlives `self`.
        !unsafe { &*self.link }.code.is_null()
    }

    /// Returns the next link. Panics if there is no next method, or if `arguments` have other classes.
    ///
    /// # Safety
    /// `arguments` must be live references, and the `Next` that contains `self` must be alive.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn link_for(&self, arguments: G::Dispatched) -> *const Link {
        // SAFETY: the caller guarantees that `arguments` are live references.
        let actual = unsafe { arguments.get_layout_ids() };
        if actual != self.layout_ids || !self.exists() {
            // SAFETY: the caller guarantees that the `Next` is alive, so the call that owns the chain
            // of `self.link` is still running.
            unsafe { check_next_call(G::statics(), &*self.link, self.layout_ids, actual) };
        }
        self.link
    }
}

/// Panics if `link` is an end link, or if `original` and `actual` are layouts of different classes.
///
/// # Safety
/// `link` must belong to the chain of a call that is running.
#[cold]
#[track_caller]
unsafe fn check_next_call<Ids: AsRef<[LayoutId]>>(
    statics: &'static GenericStatics,
    link: &Link,
    original: Ids,
    actual: Ids,
) {
    let function = statics.function();
    let [original, actual]: [Vec<Class>; 2] = [original, actual].map(|ids| {
        ids.as_ref()
            .iter()
            .map(|&id| id.get_layout().class)
            .collect()
    });
    let format_call = || {
        format!(
            "`{}({})`",
            function.get_name(),
            format_class_names(original.iter().copied())
        )
    };
    if link.code.is_null() {
        let mut message = format!(
            "no next method for {}; test `next.exists()` first",
            format_call()
        );
        if let Ok(explanation) = function.explain(&original) {
            message = format!("{message}. The methods are:\n{explanation}");
        }
        if link.may_lack_next {
            // SAFETY: `link` is an end link with `may_lack_next`, and the caller guarantees that its
            // chain is alive.
            unsafe {
                CheckedChain::unwind_with_error(link, Error::new(ErrorKind::NoNextMethod, message))
            }
        }
        panic!("{message}");
    }
    assert!(
        original == actual,
        "the next method of {} was called with other classes: ({})",
        format_call(),
        format_class_names(actual)
    );
}

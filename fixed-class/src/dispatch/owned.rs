//! Owned arguments that more than one method or call receives.
//!
//! A type such as `Cow<str>` hides a lifetime, which a `where` clause does not allow. An expression
//! and a function pointer type do, so a bound reads `fn(T): CloneArgument<{ <Owned<T>>::__IS_CLONE }>`.
#![allow(missing_docs)]

use std::marker::PhantomData;

/// A trait probe. Its inherent items exist if `T` implements the trait; otherwise their names resolve
/// to [`OwnedFallback`]. The `__` prefix avoids collisions with a user's blanket traits.
pub struct Owned<T>(PhantomData<T>);

impl<T: Clone> Owned<T> {
    pub const __IS_CLONE: bool = true;

    #[inline(always)]
    pub fn __shared_argument(value: &T) -> T {
        value.clone()
    }
}

impl<T: Copy> Owned<T> {
    pub const __IS_COPY: bool = true;

    pub fn __repeated_argument(value: &T) -> T {
        *value
    }
}

impl<T: Send> Owned<T> {
    pub const __IS_SEND: bool = true;
}

/// The functions are referenced only by code that an unsatisfied bound makes uncallable.
pub trait OwnedFallback<T> {
    const __IS_CLONE: bool = false;
    const __IS_COPY: bool = false;
    const __IS_SEND: bool = false;

    fn __shared_argument(_: &T) -> T {
        unreachable!()
    }

    fn __repeated_argument(_: &T) -> T {
        unreachable!()
    }
}

impl<T> OwnedFallback<T> for Owned<T> {}

/// The bound of a before or after method.
#[diagnostic::on_unimplemented(
    message = "several methods would need the one argument of `{Self}`, which is not `Clone`",
    note = "make the type `Clone`, pass it by reference, or use an around method, which passes it to the next method"
)]
pub trait CloneArgument<const IS_CLONE: bool> {}

#[diagnostic::do_not_recommend]
impl<F> CloneArgument<true> for F {}

/// The same bound, for a combination.
#[inline(always)]
pub fn must_share<F: CloneArgument<IS_CLONE>, const IS_CLONE: bool>() {}

/// The bound of `call_all`. The orphan rule prevents other crates from implementing it for an `fn(T)`.
#[diagnostic::on_unimplemented(
    message = "every instance would need the one argument of `{Self}`, which is not `Copy`",
    note = "make the type `Copy`, pass it by reference, or call the function in a loop"
)]
pub trait CopyArgument<const IS_COPY: bool> {}

#[diagnostic::do_not_recommend]
impl<F> CopyArgument<true> for F {}

//! Ways to fold the results of all primary methods into one.
//!
//! `#[generic(combination = sum)]` names [`Sum`], and so on for the others here. Any other path
//! names a [`Combination`] of your own.

use std::ops::Add;

/// Folds the results of the applicable primary methods into the generic function's `Output`.
///
/// ```
/// use fixed_class::{combination::Combination, prelude::*};
///
/// /// The most specific result that is `Some`.
/// pub struct FirstSome;
///
/// impl<T> Combination<Option<T>> for FirstSome {
///     type Item = Option<T>;
///
///     fn combine(results: impl Iterator<Item = Option<T>>) -> Option<T> {
///         results.flatten().next()
///     }
/// }
///
/// #[class]
/// pub struct Door {}
///
/// #[generic(combination = FirstSome)]
/// fn colour(_: &Object) -> Option<&'static str> { Some("grey") }
///
/// #[method(colour)]
/// fn unpainted(_: &Door) -> Option<&'static str> { None }
///
/// assert_eq!(colour(&Door::new()), Some("grey"));
/// ```
#[diagnostic::on_unimplemented(
    message = "the combination `{Self}` cannot give a result of type `{Output}`",
    note = "`sum` needs `Add`, `min` and `max` need `PartialOrd`, `and` and `or` give `bool`, `list` a `Vec`, and `append` a `Vec` or `String`"
)]
pub trait Combination<Output> {
    /// What each primary method returns. Around methods return the `Output`.
    type Item;

    /// Each call of `results.next()` runs one method, most specific first, and there is at least one.
    /// Methods whose results are not consumed do not run.
    fn combine(results: impl Iterator<Item = Self::Item>) -> Output;

    /// Whether the methods after the one that returned `item` are skipped in an `async` or `#[track_caller]`
    /// function. Such a function runs its methods first, and then passes their results to `combine`.
    fn is_final(item: &Self::Item) -> bool {
        let _ = item;
        false
    }
}

const NOT_EMPTY: &str = "a call has a primary method";

macro_rules! combinations {
    ($($(#[$docs:meta])* $name:ident $(<$param:ident $(: $bound:path)?>)? : $item:ty => $output:ty = |$results:ident| $body:expr $(, until $final_item:literal)?;)*) => {$(
        $(#[$docs])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl $(<$param $(: $bound)?>)? Combination<$output> for $name {
            type Item = $item;

            #[inline(always)]
            fn combine(#[allow(unused_mut)] mut $results: impl Iterator<Item = $item>) -> $output {
                $body
            }

            $(fn is_final(item: &bool) -> bool {
                *item == $final_item
            })?
        }
    )*};
}

combinations! {
    /// Adds the results.
    Sum<T: Add<Output = T>>: T => T = |results| results.reduce(T::add).expect(NOT_EMPTY);
    /// The least result; of equal or incomparable ones, the most specific.
    Min<T: PartialOrd>: T => T = |results| results.reduce(|minimum, next| if next < minimum { next } else { minimum }).expect(NOT_EMPTY);
    /// The greatest result; of equal or incomparable ones, the most specific.
    Max<T: PartialOrd>: T => T = |results| results.reduce(|maximum, next| if next > maximum { next } else { maximum }).expect(NOT_EMPTY);
    /// Whether all are true. It stops at the first that is not.
    And: bool => bool = |results| results.all(|result| result), until false;
    /// Whether any is true. It stops at the first that is.
    Or: bool => bool = |results| results.any(|result| result), until true;
    /// The results in a `Vec`, most specific first.
    List<T>: T => Vec<T> = |results| results.collect();
    /// The results, which are `Vec`s or `String`s, joined most specific first.
    Append<T>: Vec<T> => Vec<T> = |results| results.flatten().collect();
    /// Runs all, and keeps the result of the last, which is the least specific.
    Progn<T>: T => T = |results| results.last().expect(NOT_EMPTY);
}

impl Combination<String> for Append {
    type Item = String;

    fn combine(results: impl Iterator<Item = String>) -> String {
        results.collect()
    }
}

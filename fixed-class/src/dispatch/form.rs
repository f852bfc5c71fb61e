//! Compares a method's signature with its generic function's, for the mismatches that deserve their own
//! message. Nothing unsafe relies on it: the adapters check the whole signature.
#![allow(missing_docs)]

use super::Generic;

/// `BORROW` describes the first parameter: `'&'` for `&T`, `'m'` for `&mut T`, and `'_'` for any other
/// syntax, which may be an alias of either.
pub struct Form<
    const BORROW: char,
    const IS_ASYNC: bool,
    const HAS_BOUNDS: bool,
    const TRACKS_CALLER: bool,
>;

/// Returns `function`. The const arguments are those of the method's [`Form`]. After a mismatch the
/// result has no type, which suppresses the adapter's error.
#[inline(always)]
pub const fn check_form<
    const BORROW: char,
    const IS_ASYNC: bool,
    const HAS_BOUNDS: bool,
    const TRACKS_CALLER: bool,
    G: Generic,
    AfterBorrow,
    AfterAsync,
    Checked: Generic,
>(
    function: G,
) -> Checked
where
    G::Form: AcceptsBorrow<BORROW, G, Function = AfterBorrow>,
    G::Form: AcceptsAsync<IS_ASYNC, AfterBorrow, Function = AfterAsync>,
    G::Form: AcceptsBounds<HAS_BOUNDS, AfterAsync, Function = Checked>,
    G::Form: AcceptsTrackCaller<TRACKS_CALLER, G>,
{
    std::mem::forget(function);
    Checked::HANDLE
}

/// Declares a trait for one argument of a method's form, and implements it for the forms that accept it.
macro_rules! declare_check {
    ($name:ident<$argument:ty>, $message:literal, $label:literal; $([$($params:tt)*] $form:ty => $value:tt;)*) => {
        #[diagnostic::on_unimplemented(message = $message, label = $label)]
        pub trait $name<const METHOD: $argument, G> {
            /// Always `G`.
            type Function;
        }
        $(
            #[diagnostic::do_not_recommend]
            impl<G, const X: bool, const Y: bool, $($params)*> $name<$value, G> for $form {
                type Function = G;
            }
        )*
    };
}

declare_check! {
    AcceptsBorrow<char>,
    "only one of this method and its generic function borrows its first argument mutably",
    "write `&self` in both, or `&mut self` in both";
    [const Z: bool, const BORROW: char] Form<'_', X, Y, Z> => BORROW;
    [const Z: bool] Form<'&', X, Y, Z> => '&';
    [const Z: bool] Form<'&', X, Y, Z> => '_';
    [const Z: bool] Form<'m', X, Y, Z> => 'm';
    [const Z: bool] Form<'m', X, Y, Z> => '_';
}

declare_check! {
    AcceptsAsync<bool>,
    "only one of this method and its generic function is `async`",
    "write `async fn` in both, or in neither";
    [const BORROW: char, const IS_ASYNC: bool] Form<BORROW, IS_ASYNC, X, Y> => IS_ASYNC;
}

declare_check! {
    AcceptsBounds<bool>,
    "only one of this method and its generic function has lifetime bounds",
    "write the same lifetime parameters and bounds in both";
    [const BORROW: char, const HAS_BOUNDS: bool] Form<BORROW, X, HAS_BOUNDS, Y> => HAS_BOUNDS;
}

declare_check! {
    AcceptsTrackCaller<bool>,
    "this method has `#[track_caller]`, but its generic function does not",
    "add `#[track_caller]` to the generic function";
    [const BORROW: char, const TRACKS_CALLER: bool] Form<BORROW, X, Y, TRACKS_CALLER> => false;
    [const BORROW: char] Form<BORROW, X, Y, true> => true;
}

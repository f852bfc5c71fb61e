//! Helps the macros to reject `Square::area(self)` in a method of `area`, as `generic/recursion.rs` in
//! the macro crate explains. Nothing unsafe relies on it.

use crate::typed::ClassType;

/// Implemented for every class if `CONDITION` is true.
pub trait ClassIf<const CONDITION: bool> {}

impl<C: ClassType + ?Sized> ClassIf<true> for C {}

/// Tells a constant which of two methods `probe` calls, by their result types.
pub const fn is_zero_sized_result<C: ?Sized, R>(_probe: fn(&C) -> R) -> bool {
    size_of::<R>() == 0
}

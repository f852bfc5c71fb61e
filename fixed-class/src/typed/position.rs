//! How generated code names a slot.
//!
//! The compiler checks and evaluates each constant argument, as in `get::<Foo, 3>(foo)`, as a
//! separate body. `get(foo, P3)` is equivalent, and is much cheaper to compile.
#![allow(missing_docs)]

/// The slot that a class declares in position `I`.
pub struct Position<const I: usize>;

macro_rules! define_positions {
    ($($name:ident $position:literal)*) => {$(
        pub type $name = Position<$position>;
        pub const $name: $name = Position;
    )*};
}

// The macro crate depends on the number of these constants.
define_positions! {
    P0 0 P1 1 P2 2 P3 3 P4 4 P5 5 P6 6 P7 7 P8 8 P9 9 P10 10 P11 11 P12 12 P13 13 P14 14 P15 15
    P16 16 P17 17 P18 18 P19 19 P20 20 P21 21 P22 22 P23 23
}

/// Calls `$callback` with the index and type of each element, for every length of tuple in which
/// generated code lists slots. The macro crate depends on the maximum length.
macro_rules! for_each_tuple {
    ($callback:ident) => {
        $crate::typed::position::for_each_tuple! {
            $callback [] 0 T0 1 T1 2 T2 3 T3 4 T4 5 T5 6 T6 7 T7 8 T8 9 T9 10 T10 11 T11
        }
    };
    ($callback:ident [$($done:tt)*]) => {};
    ($callback:ident [$($done:tt)*] $index:tt $element:ident $($rest:tt)*) => {
        $callback!($($done)* $index $element);
        $crate::typed::position::for_each_tuple!($callback [$($done)* $index $element] $($rest)*);
    };
}

pub(crate) use for_each_tuple;

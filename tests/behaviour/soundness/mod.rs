//! Safe code that aims at undefined behaviour or at another class's private slots.
//!
//! The attempts that must not compile are the `soundness_` files of `compile_fail`.

mod auto_traits;
mod hand_written;
mod panics;
mod privacy;
mod reentry;

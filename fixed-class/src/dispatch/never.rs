//! A name for the result of a diverging generic function.

/// The type `!`, which stable Rust allows only as the result of a function.
pub type Never = <fn() -> ! as FunctionPointer>::Output;

pub trait FunctionPointer {
    type Output;
}

impl<R> FunctionPointer for fn() -> R {
    type Output = R;
}

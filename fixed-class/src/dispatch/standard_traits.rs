//! The generic functions behind `implements(Display)` and `implements(Error)`.
//!
//! The only `unsafe` is in the code that `#[methods]` generates, which states its own invariants.
#![allow(unsafe_code, missing_docs)]

use std::error::Error;
use std::fmt::{self, Debug, Display, Formatter};

use crate::class::Instance;
use crate::methods;
use crate::typed::{AsClass, ClassTrait, ClassType, Implementor, erase};

#[methods(group = DisplayFunctions, crate = crate)]
impl Instance {
    #[generic]
    pub fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result;
}

#[methods(group = ErrorFunctions, crate = crate)]
impl Instance {
    #[generic]
    pub fn source(&self) -> Option<&(dyn Error + 'static)> {
        None
    }
}

impl ClassTrait for dyn Display {
    type Functions = DisplayFunctions;
}

impl ClassTrait for dyn Error {
    type Functions = ErrorFunctions;
}

/// `Display::fmt` for a class that declares or inherits the trait.
#[inline]
pub fn format_instance<C: ClassType + ?Sized>(
    instance: &C,
    formatter: &mut Formatter<'_>,
) -> fmt::Result {
    DisplayFunctionsMethods::fmt(erase(instance), formatter)
}

/// `Error::source` for a class that declares or inherits the trait.
#[inline]
pub fn get_error_source<C: ClassType + ?Sized>(instance: &C) -> Option<&(dyn Error + 'static)> {
    ErrorFunctionsMethods::source(erase(instance))
}

// A user's trait can have these as supertraits.

impl<C: ClassType + ?Sized> Debug for Implementor<C> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        Debug::fmt(erase(Self::as_class(self)), formatter)
    }
}

impl<C: ClassType + ?Sized> Display for Implementor<C> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        format_instance(Self::as_class(self), formatter)
    }
}

impl<C: ClassType + ?Sized> Error for Implementor<C> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        get_error_source(Self::as_class(self))
    }
}

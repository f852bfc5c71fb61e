//! The traits that a class declares in `implements(..)`, and that its subclasses inherit.
//!
//! A trait is named by its `dyn` type. Its methods are generic functions, which `#[methods]` declares.
//!
//! Invariant: `Implementor<C>` is a transparent wrapper of `C`.
#![allow(unsafe_code)]

use super::{AsClass, AsClassMut, ClassType, Inline, InlineClass, Obj, ReadGuard, WriteGuard};

/// The `dyn` type of a trait that subclasses can inherit and override: `Display`, `Error`, or a trait
/// that is declared with [`methods`](crate::methods).
///
/// ```
/// use fixed_class::{ClassTrait, prelude::*};
/// use std::fmt::Display;
///
/// #[class(implements(Display))]
/// pub struct Job {}
///
/// let function = <dyn Display as ClassTrait>::Functions::FMT;
/// function.add_primary([Class::of::<Job>()], |_job, formatter, _next| formatter.write_str("job"))?;
/// assert_eq!(Job::new().to_string(), "job");
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "subclasses cannot inherit or override `{Self}`",
    note = "put `#[methods]` on the trait's declaration, or write a plain `impl` that calls a generic function"
)]
pub trait ClassTrait {
    /// Has a constant for the generic function of each method, named in upper case.
    type Functions;
}

/// The type whose constants are the generic functions of the trait `T`.
pub type FunctionsOf<T> = <T as ClassTrait>::Functions;

/// `Self` is or holds a class that declares or inherits the trait `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not declare that it implements `{T}`",
    note = "add the trait to `#[class(implements(..))]`, on the class or on an ancestor"
)]
pub trait Implements<T: ?Sized> {}

/// Fails to compile unless `C` declares or inherits the trait `T`.
pub const fn require_declaration<C: Implements<T> + ?Sized, T: ?Sized>() {}

/// Fails to compile unless `implements(..)` can name the trait `T`.
pub const fn require_class_trait<T: ClassTrait + ?Sized>() {}

/// Lets the subclass `S` name the trait of `Self` whose name hashes to `HASH`.
///
/// Coherence resolves a bound only if it mentions a type of the current crate, which is why `S` is a
/// parameter. Otherwise two traits that are inherited from another crate would seem to overlap.
pub trait NamedTrait<const HASH: u64, S: ?Sized> {
    #[allow(missing_docs)]
    type Trait: ?Sized;
}

/// Like [`Same`](super::Same), with the parameter `S` of [`NamedTrait`].
pub trait SameTrait<S: ?Sized> {
    #[allow(missing_docs)]
    type Trait: ?Sized;
}

impl<T: ?Sized, S: ?Sized> SameTrait<S> for T {
    type Trait = T;
}

/// `Self` inherits the class with the key `K`, but not through its first parent, so `Deref` does not
/// lead to that class.
pub trait InheritsMixin<K> {}

macro_rules! forward_declarations {
    ($($holder:ty $(: $bound:ident)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized, C: $($bound +)? Implements<T> + ?Sized> Implements<T> for $holder {}
    )*};
}

forward_declarations!(&C, &mut C, Obj<C>: ClassType, Inline<C>: InlineClass, ReadGuard<'_, C>: ClassType, WriteGuard<'_, C>: ClassType);

/// An instance of the root class `C` that implements every class trait by dispatch. It is the `Self`
/// of a trait's provided method, which a generic function calls without knowing the class.
#[repr(transparent)]
pub struct Implementor<C: ?Sized>(C);

#[allow(missing_docs)]
impl<C: ClassType + ?Sized> Implementor<C> {
    #[inline(always)]
    pub fn from_ref(instance: &C) -> &Self {
        // SAFETY: `Self` is a transparent wrapper of `C`, and the lifetime is unchanged.
        unsafe { &*(&raw const *instance as *const Self) }
    }

    #[inline(always)]
    pub fn from_mut(instance: &mut C) -> &mut Self {
        // SAFETY: `Self` is a transparent wrapper of `C`, and the exclusive borrow is transferred.
        unsafe { &mut *(&raw mut *instance as *mut Self) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, C: ?Sized> Implements<T> for Implementor<C> {}

impl<C: ClassType + ?Sized> AsClass for Implementor<C> {
    type Class = C;

    #[inline(always)]
    fn as_class(this: &Self) -> &C {
        &this.0
    }
}

impl<C: ClassType + ?Sized> AsClassMut for Implementor<C> {
    #[inline(always)]
    fn as_class_mut(this: &mut Self) -> &mut C {
        &mut this.0
    }
}

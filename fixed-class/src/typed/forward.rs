//! The formatting, comparison and conversion traits that owners and guards forward to the instance,
//! as `Box` does.

use std::borrow::{Borrow, BorrowMut};
use std::cmp::Ordering;
use std::fmt::{self, Formatter};
use std::hash::{Hash, Hasher};
use std::panic::UnwindSafe;

use super::{ClassType, Inline, InlineClass, Obj, ReadGuard, WriteGuard};

/// A class, or anything that holds an instance of one: an owner, a guard or a reference.
/// A generic function takes any of them.
///
/// ```
/// use fixed_class::{AsClass, prelude::*};
///
/// #[class]
/// pub struct Lamp { pub watts: u32 }
///
/// fn watts(lamp: &(impl AsClass<Class = Lamp> + ?Sized)) -> u32 {
///     *AsClass::as_class(lamp).watts()
/// }
/// assert_eq!(watts(&Lamp::new(40)) + watts(&Shared::new(Lamp::new(2)).read()), 42);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class, nor an owner of an instance",
    note = "for a `Shared`, lock it first with `read` or `write`"
)]
pub trait AsClass {
    /// The class, as far as it is known at compile time.
    type Class: ClassType + ?Sized;

    /// The instance.
    fn as_class(this: &Self) -> &Self::Class;
}

/// An [`AsClass`] through which the instance can be changed.
///
/// ```
/// # use fixed_class::{AsClassMut, prelude::*};
/// # #[class] pub struct Lamp { pub watts: u32 }
/// let mut lamp = Lamp::inline(40);
/// AsClassMut::as_class_mut(&mut lamp).set_watts(60);
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` gives no mutable access to an instance")]
pub trait AsClassMut: AsClass {
    /// The instance.
    fn as_class_mut(this: &mut Self) -> &mut Self::Class;
}

macro_rules! impl_as_class {
    ($(<$param:ident: $bound:path> $holder:ty $(, $mutable:path)?;)*) => {$(
        impl<$param: $bound + ?Sized> AsClass for $holder {
            type Class = $param::Class;

            #[inline(always)]
            fn as_class(this: &Self) -> &Self::Class {
                $param::as_class(&**this)
            }
        }
        $(impl<$param: $mutable + ?Sized> AsClassMut for $holder {
            #[inline(always)]
            fn as_class_mut(this: &mut Self) -> &mut Self::Class {
                $param::as_class_mut(&mut **this)
            }
        })?
    )*};
}

impl_as_class! {
    <T: AsClass> &T;
    <T: AsClass> &mut T, AsClassMut;
    <T: AsClass> Box<T>, AsClassMut;
    <T: AsClass> std::rc::Rc<T>;
    <T: AsClass> std::sync::Arc<T>;
    <T: AsClass> std::cell::Ref<'_, T>;
    <T: AsClass> std::cell::RefMut<'_, T>, AsClassMut;
    <T: AsClass> std::sync::MutexGuard<'_, T>, AsClassMut;
    <T: AsClass> std::sync::RwLockReadGuard<'_, T>;
    <T: AsClass> std::sync::RwLockWriteGuard<'_, T>, AsClassMut;
}

macro_rules! forward_shared_traits {
    ($($holder:ty: $bound:ident),*) => {$(
        forward_shared_traits!(@format $holder: $bound: Debug Display);

        impl<C: $bound + ?Sized> AsClass for $holder {
            type Class = C;

            #[inline(always)]
            fn as_class(this: &Self) -> &C {
                this
            }
        }
    )*};
    (@format $holder:ty: $bound:ident: $($format:ident)*) => {$(
        impl<C: $bound + fmt::$format + ?Sized> fmt::$format for $holder {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                C::fmt(self, f)
            }
        }
    )*};
}

forward_shared_traits!(Obj<C>: ClassType, Inline<C>: InlineClass, ReadGuard<'_, C>: ClassType, WriteGuard<'_, C>: ClassType);

macro_rules! forward_mutable_traits {
    ($($holder:ty: $bound:ident),*) => {$(
        impl<C: $bound + ?Sized> AsClassMut for $holder {
            #[inline(always)]
            fn as_class_mut(this: &mut Self) -> &mut C {
                this
            }
        }
    )*};
}

forward_mutable_traits!(Obj<C>: ClassType, Inline<C>: InlineClass, WriteGuard<'_, C>: ClassType);

macro_rules! forward_owner_traits {
    ($($owner:ident: $bound:ident),*) => {$(
        impl<C: $bound + PartialEq + ?Sized> PartialEq for $owner<C> {
            fn eq(&self, other: &Self) -> bool {
                C::eq(self, other)
            }
        }

        impl<C: $bound + Eq + ?Sized> Eq for $owner<C> {}

        impl<C: $bound + PartialOrd + ?Sized> PartialOrd for $owner<C> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                C::partial_cmp(self, other)
            }
        }

        impl<C: $bound + Ord + ?Sized> Ord for $owner<C> {
            fn cmp(&self, other: &Self) -> Ordering {
                C::cmp(self, other)
            }
        }

        impl<C: $bound + Hash + ?Sized> Hash for $owner<C> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                C::hash(self, state);
            }
        }

        impl<C: $bound + ?Sized> AsRef<C> for $owner<C> {
            fn as_ref(&self) -> &C {
                self
            }
        }

        impl<C: $bound + ?Sized> AsMut<C> for $owner<C> {
            fn as_mut(&mut self) -> &mut C {
                self
            }
        }

        impl<C: $bound + ?Sized> Borrow<C> for $owner<C> {
            fn borrow(&self) -> &C {
                self
            }
        }

        impl<C: $bound + ?Sized> BorrowMut<C> for $owner<C> {
            fn borrow_mut(&mut self) -> &mut C {
                self
            }
        }

        impl<C: $bound + std::error::Error + ?Sized> std::error::Error for $owner<C> {
            fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
                C::source(self)
            }
        }

        impl<C: $bound + ?Sized> UnwindSafe for $owner<C> {}
    )*};
}

forward_owner_traits!(Obj: ClassType, Inline: InlineClass);

impl<C: ClassType + ?Sized> fmt::Pointer for Obj<C> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&(&raw const **self).cast::<()>(), f)
    }
}

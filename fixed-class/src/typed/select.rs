//! Run-time support for `match_class!`.
#![allow(missing_docs)]

use super::{AsClass, AsClassMut, ClassType, Obj, erase, erase_mut};

/// A value whose class `match_class!` tests.
pub trait Scrutinee {
    type Class: ClassType + ?Sized;
    /// The same kind of reference or owner, for the class `D`.
    type Downcast<D: ClassType + ?Sized>;

    fn get_instance(&self) -> &Self::Class;

    fn try_downcast<D: ClassType + ?Sized>(self) -> Option<Self::Downcast<D>>;
}

impl<'a, C: ClassType + ?Sized> Scrutinee for &'a C {
    type Class = C;
    type Downcast<D: ClassType + ?Sized> = &'a D;

    #[inline(always)]
    fn get_instance(&self) -> &C {
        self
    }

    #[inline(always)]
    fn try_downcast<D: ClassType + ?Sized>(self) -> Option<&'a D> {
        erase(self).downcast_ref()
    }
}

impl<'a, C: ClassType + ?Sized> Scrutinee for &'a mut C {
    type Class = C;
    type Downcast<D: ClassType + ?Sized> = &'a mut D;

    #[inline(always)]
    fn get_instance(&self) -> &C {
        self
    }

    #[inline(always)]
    fn try_downcast<D: ClassType + ?Sized>(self) -> Option<&'a mut D> {
        erase_mut(self).downcast_mut()
    }
}

impl<C: ClassType + ?Sized> Scrutinee for Obj<C> {
    type Class = C;
    type Downcast<D: ClassType + ?Sized> = Obj<D>;

    #[inline(always)]
    fn get_instance(&self) -> &C {
        self
    }

    #[inline(always)]
    fn try_downcast<D: ClassType + ?Sized>(self) -> Option<Obj<D>> {
        self.downcast().ok()
    }
}

/// The macro calls this as a method, so that a `&mut` variable is reborrowed and not moved.
pub trait IntoScrutinee {
    type Output: Scrutinee;

    fn __into_scrutinee(self) -> Self::Output;
}

impl<'a, T: AsClass + ?Sized> IntoScrutinee for &'a T {
    type Output = &'a T::Class;

    #[inline(always)]
    fn __into_scrutinee(self) -> Self::Output {
        T::as_class(self)
    }
}

impl<'a, T: AsClassMut + ?Sized> IntoScrutinee for &'a mut T {
    type Output = &'a mut T::Class;

    #[inline(always)]
    fn __into_scrutinee(self) -> Self::Output {
        T::as_class_mut(self)
    }
}

impl<C: ClassType + ?Sized> IntoScrutinee for Obj<C> {
    type Output = Self;

    #[inline(always)]
    fn __into_scrutinee(self) -> Self {
        self
    }
}

/// Tests an arm. A guard sees the instance through the result.
#[inline(always)]
pub fn test_arm<D: ClassType + ?Sized, S: Scrutinee>(scrutinee: &S) -> Option<&D> {
    erase(scrutinee.get_instance()).downcast_ref()
}

/// Converts the scrutinee for the body of an arm that `test_arm` has selected.
#[inline(always)]
pub fn bind_arm<D: ClassType + ?Sized, S: Scrutinee>(scrutinee: S) -> S::Downcast<D> {
    scrutinee
        .try_downcast()
        .expect("the arm's class was tested")
}

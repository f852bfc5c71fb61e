//! Testing and casting an instance against a class type.
//!
//! Invariant: no redefinition removes a compiled ancestor, so a successful `is::<C>()` holds for as
//! long as the instance is borrowed.
#![allow(unsafe_code)]

use super::ClassType;
use crate::class::{Class, Instance, LayoutId};

impl Instance {
    /// Whether this is an instance of `C` or of a subclass. It takes constant time at any inheritance
    /// depth.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp {}
    /// # #[class] pub struct Door {}
    /// let lamp = Lamp::new();
    /// assert!(lamp.is::<Object>() && !lamp.is::<Door>());
    /// ```
    #[inline]
    pub fn is<C: ClassType + ?Sized>(&self) -> bool {
        self.get_layout_id().is::<C>()
    }

    /// This instance as a `C`, if it is one.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub lit: bool }
    /// let object: Obj<Object> = Lamp::new(true).upcast();
    /// assert_eq!(object.downcast_ref::<Lamp>().unwrap().lit(), &true);
    /// ```
    #[inline]
    pub fn downcast_ref<C: ClassType + ?Sized>(&self) -> Option<&C> {
        // SAFETY: `is` checked that the instance is a `C`, and no redefinition removes a compiled
        // ancestor.
        self.is::<C>()
            .then(|| unsafe { &*C::from_erased((&raw const *self).cast_mut()) })
    }

    /// The mutable form of [`downcast_ref`](Self::downcast_ref).
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { pub lit: bool }
    /// let mut object: Obj<Object> = Lamp::new(true).upcast();
    /// object.downcast_mut::<Lamp>().unwrap().set_lit(false);
    /// ```
    #[inline]
    pub fn downcast_mut<C: ClassType + ?Sized>(&mut self) -> Option<&mut C> {
        // SAFETY: `is` checked that the instance is a `C`, and no redefinition removes a compiled
        // ancestor. `self` is borrowed exclusively.
        self.is::<C>()
            .then(|| unsafe { &mut *C::from_erased(self) })
    }
}

impl LayoutId {
    /// Whether the layout's class is `C` or a subclass.
    #[inline]
    pub(crate) fn is<C: ClassType + ?Sized>(self) -> bool {
        let members = match const { C::SHAPE.is_generic } {
            true => &Class::of::<C>().0.members,
            false => &C::statics().members,
        };
        match members.get_at_first_probe(self) {
            Some(answer) => answer != 0,
            None => self.resolve_membership(members, Class::of::<C>),
        }
    }
}

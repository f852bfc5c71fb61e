//! The root classes, `Instance` and `Object`.
//!
//! Invariant: a reference to an `Object` only refers to an instance of a class that is not local.
#![allow(unsafe_code)]

use std::ops::{Deref, DerefMut};

use super::{AsClass, ClassType, Description, Inherits, Key, ObjectKey, Shape, Statics};
use crate::class::{ClassId, InlineCache, Instance};

/// The ancestor of every class that is not `local`. Unlike [`Instance`], it is `Send` and `Sync`.
///
/// ```
/// use fixed_class::prelude::*;
///
/// # #[class] pub struct Lamp {}
/// # #[class] pub struct Door {}
/// let things: Vec<Obj<Object>> = vec![Lamp::new().upcast(), Door::new().upcast()];
/// std::thread::spawn(move || assert!(things[1].is::<Door>())).join().unwrap();
/// ```
#[repr(transparent)]
pub struct Object {
    instance: Instance,
}

// SAFETY: the class is not local, so its slot types are `Send`. The header is atomic or constant.
unsafe impl Send for Object {}
// SAFETY: the class is not local, so its slot types are `Sync`. The header is atomic or constant.
unsafe impl Sync for Object {}

impl Deref for Object {
    type Target = Instance;

    #[inline(always)]
    fn deref(&self) -> &Instance {
        &self.instance
    }
}

impl DerefMut for Object {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Instance {
        &mut self.instance
    }
}

macro_rules! impl_root_class {
    ($class:ident, $key:literal, $precedence:expr, $id:expr) => {
        // SAFETY: the type is `Instance` or wraps it, and the registry's root has no slots.
        unsafe impl ClassType for $class {
            type Key = Key<$key>;
            type Lineage = ();
            type Names = ();
            type Markers<Kind: 'static> = ();
            type SlotChain = ();
            type OwnSlots<Next> = Next;
            type VisibleSlots = ();
            type Flags = [bool; 0];
            const SHAPE: Shape = Shape {
                key: $key,
                precedence: &$precedence,
                required: &[],
                specs: &[],
                locations: &[],
                own_slots: 0,
                cells: 0,
                is_generic: false,
                is_local: $key == 0,
            };

            #[inline(always)]
            fn statics() -> &'static Statics {
                static STATICS: Statics<[InlineCache; 0]> = Statics::new();
                &STATICS
            }

            fn describe(description: &mut Description) {
                description.root = Some($id);
            }

            #[inline(always)]
            fn from_erased(instance: *mut Instance) -> *mut Self {
                instance as _
            }

            #[inline(always)]
            fn to_erased(this: *mut Self) -> *mut Instance {
                this as _
            }
        }

        impl AsClass for $class {
            type Class = Self;

            #[inline(always)]
            fn as_class(this: &Self) -> &Self {
                this
            }
        }

        impl super::AsClassMut for $class {
            #[inline(always)]
            fn as_class_mut(this: &mut Self) -> &mut Self {
                this
            }
        }
    };
}

impl_root_class!(Instance, 0, [0], ClassId::INSTANCE);
impl_root_class!(Object, 1, [1, 0], ClassId::OBJECT);

// SAFETY: every class is `Instance` or has it as a compiled ancestor.
unsafe impl<C: ClassType + ?Sized> Inherits<Key<0>> for C {
    type Class = Instance;
}

// SAFETY: `Inherits` allows `Class` to be `Self`.
unsafe impl Inherits<ObjectKey> for Object {
    type Class = Self;
}

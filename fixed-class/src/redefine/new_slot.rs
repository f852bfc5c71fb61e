//! A slot declared at run time.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Range;

use crate::class::{SlotDef, SlotDefault};
use crate::placement::{AccessFrequency, IndexConstraint};
use crate::value::{Ops, OpsOf, Supplier};

/// A public slot of type `T`, for [`Define::add`](crate::Define::add) and
/// [`Redefine::add`](crate::Redefine::add). It has options that the short forms `slot` and `slot_with`
/// lack: a fixed index, no default, or other traits.
///
/// Each slot must implement the traits that its class derives. Generic code cannot detect which
/// traits `T` implements, so the `with_` methods declare them. The primitives and `String` need none
/// of these calls.
///
/// ```
/// use fixed_class::{NewSlot, prelude::*};
///
/// let chest = Class::define("Chest")
///     .add(NewSlot::<u64>::new("id").fixed_index(0).docs("Unique in a world."))
///     .add(NewSlot::<[f32; 3]>::new("at").fixed_range(1..3).default([0.0; 3]).with_partial_ord())
///     .add(NewSlot::new("items").default_with(Vec::<String>::new).with_debug().with_hash().cold())
///     .add(NewSlot::new("tag").default(Some('c')).with_clone().with_ord().hot())
///     .commit()?;
/// assert!(chest.make().is_err() && chest.instantiate().set("id", 7_u64).finish().is_ok());
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[must_use = "pass it to `add`"]
pub struct NewSlot<T: ?Sized>(pub(crate) SlotDef, PhantomData<fn(&T) -> &T>);

impl<T: Any> NewSlot<T> {
    /// An unfixed slot with no default.
    pub fn new(name: impl Into<String>) -> Self
    where
        T: Send + Sync,
    {
        let mut slot = Self::local(name);
        slot.0.is_thread_safe = true;
        slot
    }

    /// Like [`new`](Self::new), for a type that is not `Send + Sync`. Only a local class accepts it.
    ///
    /// ```
    /// # use fixed_class::{NewSlot, prelude::*};
    /// let count = || NewSlot::local("count").default_with(|| std::rc::Rc::new(0));
    /// assert!(Class::define("Tally").add(count()).commit().is_err());
    /// assert!(Class::define("Tally").local().add(count()).commit().is_ok());
    /// ```
    pub fn local(name: impl Into<String>) -> Self {
        let def = SlotDef::new::<T>(name.into().into());
        Self(
            SlotDef {
                ops: Ops::from_common_type(TypeId::of::<T>()),
                ..def
            },
            PhantomData,
        )
    }

    /// Each instance starts with a clone of `value`.
    pub fn default(self, value: T) -> Self
    where
        T: Clone + Send + Sync,
    {
        self.with_clone().default_with(move || value.clone())
    }

    /// Each instance starts with a value from `create_default`.
    pub fn default_with(mut self, create_default: impl Fn() -> T + Send + Sync + 'static) -> Self {
        self.0.default = Some(SlotDefault::Independent(Supplier::new(create_default)));
        self
    }

    /// As `#[fixed_index(n)]`. Only a new class can have a new fixed slot.
    pub fn fixed_index(mut self, index: usize) -> Self {
        self.0.index_constraint = IndexConstraint::Cell(index);
        self
    }

    /// As `#[fixed_index(a..b)]`.
    pub fn fixed_range(mut self, cells: Range<usize>) -> Self {
        self.0.index_constraint = IndexConstraint::Range(cells.start, cells.end);
        self
    }

    /// As `#[slot(hot)]`.
    pub fn hot(mut self) -> Self {
        self.0.frequency = AccessFrequency::Hot;
        self
    }

    /// As `#[slot(cold)]`.
    pub fn cold(mut self) -> Self {
        self.0.frequency = AccessFrequency::Cold;
        self
    }

    /// As `#[slot(was = "..")]`: an earlier name, accepted when the slot is deserialized.
    ///
    /// ```
    /// # use fixed_class::{NewSlot, prelude::*};
    /// Class::define("Imp").add(NewSlot::<u32>::new("gold").was("coins")).commit()?;
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn was(mut self, name: impl Into<String>) -> Self {
        self.0.former_names.push(name.into());
        self
    }

    /// Sets the text that [`Slot::docs`](crate::Slot::docs) returns.
    pub fn docs(mut self, docs: impl Into<String>) -> Self {
        self.0.docs = docs.into().into();
        self
    }

    /// Erases the slot's type, for code that chooses types at run time.
    ///
    /// ```
    /// # use fixed_class::{NewSlot, prelude::*};
    /// let slot = |name: &str, text: &str| match text.parse::<i64>() {
    ///     Ok(number) => NewSlot::new(name).default(number).into_any(),
    ///     Err(_) => NewSlot::new(name).default(text.to_owned()).into_any(),
    /// };
    /// let imp = Class::define("Imp").add(slot("gold", "3")).add(slot("name", "Ix")).commit()?;
    /// assert_eq!(format!("{:?}", imp.make()?), r#"Imp { gold: 3, name: "Ix" }"#);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn into_any(self) -> NewSlot<dyn Any> {
        NewSlot(self.0, PhantomData)
    }
}

macro_rules! define_trait_methods {
    ($($method:ident: $derive:ident),*) => {
        impl<T: Any> NewSlot<T> {$(
            #[doc = concat!("Enables `", stringify!($derive), "` and its supertraits.")]
            pub fn $method(mut self) -> Self
            where
                T: $derive,
            {
// SAFETY: the slot has the type `T`.
                unsafe { OpsOf::<T>::new(&mut self.0.ops) }.$derive();
                self
            }
        )*}
    };
}

define_trait_methods!(
    with_debug: Debug,
    with_clone: Clone,
    with_partial_eq: PartialEq,
    with_eq: Eq,
    with_hash: Hash,
    with_partial_ord: PartialOrd,
    with_ord: Ord
);

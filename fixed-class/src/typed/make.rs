//! Run-time support for `make!`.
//!
//! Invariant: a `Make<O>` exists only where the safety conditions of [`Builder::new`] hold.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{Builder, ClassType, IsA, Owner, Position, Shape, SlotOf, finish_construction};
use crate::Error;
use crate::instance::MoveSource;
use crate::placement::{Message, SlotSpec};

/// A token that permits initialising the slot at position `P` of class `D`. The only values are the fields of a
/// class's `Names`, which have the visibility of their slots.
pub struct SlotName<D: ?Sized, P>(PhantomData<fn(&D) -> &D>, PhantomData<P>);

/// A value for slot `I` of class `D`, from code to which the slot is visible.
pub struct SlotArgument<D: SlotOf<I> + ?Sized, const I: usize>(D::Type);

impl<D: SlotOf<I> + ?Sized, const I: usize> SlotName<D, Position<I>> {
    /// Returns `earlier` unchanged. After a misspelt slot name its type is unknown, so the compiler
    /// does not also report a missing slot.
    #[inline(always)]
    pub fn give<E>(&self, value: D::Type, earlier: E) -> (SlotArgument<D, I>, E) {
        (SlotArgument(value), earlier)
    }
}

#[inline(always)]
pub fn slot_names<C: ClassType + ?Sized>() -> &'static C::Names {
    const { assert!(size_of::<C::Names>() == 0) };
    // SAFETY: `ClassType` guarantees that `Names` is a struct of `SlotName` fields, which are
    // inhabited. It is zero-sized, so a dangling pointer is valid.
    unsafe { NonNull::dangling().as_ref() }
}

/// The slot names in one `make!`. An incorrect impl of this or of [`Gives`] causes an `Err`, but no
/// undefined behaviour.
pub trait Given {
    const NAMES: &'static [&'static str];
}

/// The `make!` has a value for the slot whose name hashes to `HASH`. `Name` appears in the compile
/// error.
#[diagnostic::on_unimplemented(
    message = "`make!` is missing a value for `{Name}`",
    label = "that slot has no default",
    note = "give the slot a value, or build on a parent's instance with `..parent`"
)]
pub trait Gives<const HASH: u64, Name> {}

/// `G` has a value for every slot of the class that has no default.
pub trait Complete<G> {}

/// Has no impls, so that `make!` on an abstract class fails to compile with this message.
#[diagnostic::on_unimplemented(
    message = "an abstract class has no instances of its own",
    note = "create an instance of one of its subclasses"
)]
pub trait NotAbstract {}

/// A token that permits constructing an `O`.
pub struct Make<O>(PhantomData<fn(O) -> O>);

impl<O: Owner> Make<O> {
    /// # Safety
    /// `O::Class` is not abstract, and the caller is one of its constructors.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn names(&self) -> &'static <O::Class as ClassType>::Names {
        slot_names::<O::Class>()
    }

    #[track_caller]
    pub fn default(&self) -> O
    where
        O: Default,
    {
        O::default()
    }

    #[inline(always)]
    pub fn begin(self) -> Maker<O> {
        // SAFETY: the caller of `Make::new` guaranteed that it is a constructor of a concrete class.
        Maker(unsafe { Builder::new() })
    }
}

/// A [`Builder`] that sets only the slots that are visible to its caller.
pub struct Maker<O: Owner>(Builder<O>);

impl<O: Owner> Maker<O> {
    #[inline(always)]
    pub fn set<D: SlotOf<I> + ?Sized, const I: usize>(&mut self, argument: SlotArgument<D, I>)
    where
        O::Class: IsA<D>,
    {
        self.0.put::<D, I, D::Type>(argument.0);
    }

    #[inline(always)]
    pub fn finish<G>(self, _: G) -> Result<O, Error>
    where
        O::Class: Complete<G>,
    {
        self.0.finish()
    }

    /// Moves the values of the remaining slots from `base`, an instance of an ancestor.
    pub fn finish_on<B: Owner, G: Given>(mut self, base: B, _: G) -> Result<O, Error>
    where
        O::Class: IsA<B::Class>,
    {
        // No trait bound can express "in `G` or in `base`", so this check runs after type checking.
        const {
            if let Some(message) =
                check_required_slots(<O::Class>::SHAPE, <B::Class>::SHAPE, G::NAMES)
            {
                panic!("{}", message.as_str());
            }
        };
        let layout = self.0.get_partial_mut().layout();
        let is_removed_ancestor = |class| !layout.get_live().precedence.contains(&class);
        // SAFETY: `Owner::into_storage` returns a fully initialised instance and its ownership.
        let mut move_source =
            unsafe { MoveSource::new(B::into_storage(base), is_removed_ancestor) }?;
        let live = layout.get_live();
        move_source.move_kept_values(&mut self.0.get_partial_mut().as_erased(), live);
        if live.id == layout.id {
            drop(move_source);
            return self.0.finish();
        }
        let partial = move_source.move_added_values(self.0.into_partial(), live)?;
        drop(move_source);
        // SAFETY: `move_added_values` keeps the class of the builder's layout, which is `O::Class`.
        unsafe { finish_construction(partial) }
    }
}

const fn check_required_slots(class: Shape, base: Shape, given_names: &[&str]) -> Option<Message> {
    let mut index = 0;
    while index < class.required.len() {
        let spec = &class.specs[class.required[index]];
        if !contains_slots_of(base.specs, spec.group) && !contains_name(given_names, spec.name) {
            let message = Message::new("`make!` is missing a value for the slot `").text(spec.name);
            return Some(
                message.text("`, which has no default and is not in the instance after `..`"),
            );
        }
        index += 1;
    }
    None
}

const fn contains_slots_of(mut specs: &[SlotSpec<'_>], class_key: u64) -> bool {
    while let [first, rest @ ..] = specs {
        if first.group == class_key {
            return true;
        }
        specs = rest;
    }
    false
}

const fn contains_name(mut names: &[&str], expected: &str) -> bool {
    while let [first, rest @ ..] = names {
        let (mut name_bytes, mut expected_bytes) = (first.as_bytes(), expected.as_bytes());
        while let ([x, name_rest @ ..], [y, expected_rest @ ..]) = (name_bytes, expected_bytes)
            && *x == *y
        {
            (name_bytes, expected_bytes) = (name_rest, expected_rest);
        }
        if name_bytes.is_empty() && expected_bytes.is_empty() {
            return true;
        }
        names = rest;
    }
    false
}

//! The bodies of the generated constructors, which pass their parameters as one tuple.
//!
//! The `unsafe` relies on the invariant of `builder.rs`, and on `Shape::required` listing each slot
//! at most once.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Builder, ClassType, Owner};
use crate::Error;

/// The body of `try_new` and `try_inline`.
///
/// The caller creates `builder` before the tuple. That can panic, and a tuple that must be dropped on
/// a panic would be built in memory.
///
/// # Safety
/// `builder` is empty. `arguments` has a value for each slot in `Shape::required`, in that order and
/// of that slot's type.
#[inline(always)]
pub unsafe fn try_construct<O: Owner, A: Arguments>(
    mut builder: Builder<O>,
    arguments: A,
) -> Result<O, Error> {
    // SAFETY: the caller guarantees that the required slots are empty, and have the types of
    // `arguments`.
    unsafe { arguments.write_slots::<O, First>(&mut builder) };
    builder.finish()
}

/// The body of `new` and `inline`.
///
/// # Safety
/// As for [`try_construct`].
#[inline(always)]
#[track_caller]
pub unsafe fn construct<O: Owner, A: Arguments>(builder: Builder<O>, arguments: A) -> O {
    // SAFETY: the caller guarantees an empty builder, and a value for each required slot.
    Builder::expect(unsafe { try_construct(builder, arguments) })
}

/// An index into `Shape::required`, as a type, so that the slot's location is a constant.
pub trait ArgumentIndex {
    const VALUE: usize;
}

struct First;

impl ArgumentIndex for First {
    const VALUE: usize = 0;
}

/// The index that follows the values in `A`, which begin at `Start`.
struct After<Start, A>(PhantomData<(Start, A)>);

impl<Start: ArgumentIndex, A: Arguments> ArgumentIndex for After<Start, A> {
    const VALUE: usize = Start::VALUE + A::COUNT;
}

/// A tuple of slot values, or a [`Concat`]. The trait is not exported, so it has no other impl.
pub trait Arguments {
    const COUNT: usize;

    /// # Safety
    /// The required slots from `Start` on are empty, and have the types of these values.
    unsafe fn write_slots<O: Owner, Start: ArgumentIndex>(self, builder: &mut Builder<O>);
}

/// Joins two lists, for more values than the longest supported tuple has.
pub struct Concat<A, B>(pub A, pub B);

impl<A: Arguments, B: Arguments> Arguments for Concat<A, B> {
    const COUNT: usize = A::COUNT + B::COUNT;

    #[inline(always)]
    unsafe fn write_slots<O: Owner, Start: ArgumentIndex>(self, builder: &mut Builder<O>) {
        // SAFETY: the caller guarantees the slots of both lists, which do not overlap.
        unsafe {
            self.0.write_slots::<O, Start>(builder);
            self.1.write_slots::<O, After<Start, A>>(builder);
        }
    }
}

impl Arguments for () {
    const COUNT: usize = 0;

    #[inline(always)]
    unsafe fn write_slots<O: Owner, Start: ArgumentIndex>(self, _: &mut Builder<O>) {}
}

macro_rules! impl_arguments {
    ($($index:tt $element:ident)+) => {
        impl<$($element),+> Arguments for ($($element,)+) {
            const COUNT: usize = [$($index),+].len();

            #[inline(always)]
            unsafe fn write_slots<O: Owner, Start: ArgumentIndex>(self, builder: &mut Builder<O>) {
                $(
                    let (slot_index, location) = const {
                        let shape = <O::Class>::SHAPE;
                        let slot_index = shape.required[Start::VALUE + $index];
                        (slot_index, shape.locations[slot_index])
                    };
                    // SAFETY: registration checked that the layout has the slots of `SHAPE`, at the
                    // same locations. The caller guarantees that this one is empty, and its type.
                    unsafe { builder.partial.write_slot(slot_index, location, self.$index) };
                )+
            }
        }
    };
}

super::position::for_each_tuple!(impl_arguments);

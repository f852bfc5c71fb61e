//! Lists of slots as types. A class names its slots once, and the code for each of them is
//! instantiated only if the program uses it.
//!
//! The `unsafe` relies on the contracts of `ClassType::VisibleSlots` and `OwnSlotTypes`.
#![allow(unsafe_code, missing_docs)]

use std::marker::PhantomData;

use super::position::for_each_tuple;
use super::{ClassType, Position, SlotOf};

/// An operation on each slot of a [`SlotList`].
pub trait SlotVisitor {
    /// Visits slot `I` of `D`.
    ///
    /// # Safety
    /// The calls follow the order of the list that the visitor was created for.
    unsafe fn visit<D: ClassType + ?Sized, const I: usize, const IS_WRITABLE: bool>(&mut self);
}

/// One slot, or a tuple of lists. A [`Position`] is a slot of the class `C`.
///
/// The trait is not exported, so it has no other impl.
pub trait SlotList {
    const COUNT: usize;

    /// # Safety
    /// `visitor` was created for this list of `C`'s slots, or for a list in which it comes next.
    unsafe fn visit_all<C: ClassType + ?Sized, V: SlotVisitor>(visitor: &mut V);
}

/// The slot at position `P` of the ancestor `D`.
pub struct Inherited<D: ?Sized, P, const IS_WRITABLE: bool>(PhantomData<P>, PhantomData<D>);

impl<const I: usize> SlotList for Position<I> {
    const COUNT: usize = 1;

    #[inline(always)]
    #[track_caller]
    unsafe fn visit_all<C: ClassType + ?Sized, V: SlotVisitor>(visitor: &mut V) {
        // SAFETY: the caller guarantees that this slot is the visitor's next.
        unsafe { visitor.visit::<C, I, true>() }
    }
}

impl<D: ClassType + ?Sized, const I: usize, const IS_WRITABLE: bool> SlotList
    for Inherited<D, Position<I>, IS_WRITABLE>
{
    const COUNT: usize = 1;

    #[inline(always)]
    #[track_caller]
    unsafe fn visit_all<C: ClassType + ?Sized, V: SlotVisitor>(visitor: &mut V) {
        // SAFETY: the caller guarantees that this slot is the visitor's next.
        unsafe { visitor.visit::<D, I, IS_WRITABLE>() }
    }
}

impl SlotList for () {
    const COUNT: usize = 0;

    #[inline(always)]
    unsafe fn visit_all<C: ClassType + ?Sized, V: SlotVisitor>(_: &mut V) {}
}

macro_rules! impl_slot_list {
    ($($index:tt $element:ident)+) => {
        impl<$($element: SlotList),+> SlotList for ($($element,)+) {
            const COUNT: usize = 0 $(+ $element::COUNT)+;

            #[inline(always)]
            #[track_caller]
            unsafe fn visit_all<C: ClassType + ?Sized, V: SlotVisitor>(visitor: &mut V) {
                // SAFETY: the caller guarantees that this list is the visitor's next, and its
                // elements are visited in order.
                unsafe { $($element::visit_all::<C, V>(visitor);)+ }
            }
        }
    };
}

for_each_tuple!(impl_slot_list);

/// Provides [`SlotOf`] for the first slots of a class, with one impl in place of one for each.
///
/// # Safety
/// `Types` is a tuple of the types of the first slots that the class declares, in order.
pub unsafe trait OwnSlotTypes: ClassType {
    type Types;
}

/// A tuple with an element at index `I`. The trait is not exported, so it has no other impl.
pub trait HasElement<const I: usize> {
    type Element: 'static;
}

macro_rules! impl_has_element {
    ($($index:tt $element:ident)+) => { impl_has_element!([$($element)+] $($index $element)+); };
    ([$($all:ident)+]) => {};
    ([$($all:ident)+] $index:tt $element:ident $($rest:tt)*) => {
        impl<$($all),+> HasElement<$index> for ($($all,)+) where $element: 'static {
            type Element = $element;
        }
        impl_has_element!([$($all)+] $($rest)*);
    };
}

for_each_tuple!(impl_has_element);

/// Implements [`SlotOf`] for the last index of a tuple.
macro_rules! impl_slot_of {
    ($index:tt $element:ident) => {
        // SAFETY: `OwnSlotTypes` guarantees that this element is the type of the slot at that position.
        unsafe impl<C: OwnSlotTypes<Types: HasElement<$index>> + ?Sized> SlotOf<$index> for C {
            type Type = <C::Types as HasElement<$index>>::Element;
        }
    };
    ($index:tt $element:ident $($rest:tt)+) => { impl_slot_of!($($rest)+); };
}

for_each_tuple!(impl_slot_of);

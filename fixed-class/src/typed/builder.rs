//! Run-time support for the generated constructors.
//!
//! Invariant: a `Builder<O>` has the compiled layout of `O::Class`, whose slots registration checked
//! against `SHAPE`. Each slot that is flagged as filled holds a value of its type.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::{ClassType, IsA, Owner, SlotOf, finish_construction, get_binding};
use crate::Error;
use crate::class::{Header, Layout};
use crate::instance::{PartialInstance, Storage, panic_on_construction_error};
use crate::support::unwind::resume;

/// Builds an instance of exactly `O::Class`, in the layout computed at compile time. Offsets and
/// flags are constants, so filling every slot compiles to only the stores.
pub struct Builder<O: Owner> {
    pub(super) partial: Partial<O>,
    route: Route,
}

type Partial<O> = PartialInstance<<O as Owner>::Storage, <<O as Owner>::Class as ClassType>::Flags>;

/// What completes an instance once it has its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// Only the compiled defaults.
    Plain,
    /// The compiled defaults, and then the slots of a superset or the initialiser hooks.
    Extended,
    /// The defaults of the live layout, the hooks and a migration.
    General,
}

/// The layout to allocate for a constructor of `layout`, which has no plain constructor.
#[cold]
fn select_route(layout: &'static Layout, is_resizable: bool) -> (&'static Layout, Route) {
    if !layout.is_replaced() && !layout.overrides_defaults {
        return (layout, Route::Extended);
    }
    match is_resizable.then(|| layout.find_superset()).flatten() {
        Some(superset) => (superset, Route::Extended),
        None => (layout, Route::General),
    }
}

/// The index, among the slots of `C`, of the first slot that `D` declares.
struct FirstSlot<C: ?Sized, D: ?Sized>(PhantomData<C>, PhantomData<D>);

impl<C: ClassType + ?Sized, D: ClassType + ?Sized> FirstSlot<C, D> {
    const POSITION: usize = {
        let mut slot_index = 0;
        while C::SHAPE.specs[slot_index].group != D::SHAPE.key {
            slot_index += 1;
        }
        slot_index
    };
}

impl<O: Owner> Builder<O> {
    /// # Safety
    /// The class is not abstract, and the caller is one of its constructors.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        let layout = get_binding::<O::Class>().layout;
        let (allocated_layout, route) = match layout.has_plain_constructor() {
            true => (layout, Route::Plain),
            false => select_route(layout, O::Storage::IS_RESIZABLE),
        };
        // SAFETY: registration checked that the compiled layout has the slots and cells of `SHAPE`. A
        // storage that is not resizable has that layout, and each use of `partial` but a slot's write or
        // read follows `fill_superset` or `discard_superset`.
        let partial = unsafe {
            let header = match O::Storage::IS_RESIZABLE {
                true => Header::new(allocated_layout),
                false => Header::with_cell_count(layout, const { <O::Class>::SHAPE.cells as u32 }),
            };
            PartialInstance::with_header(header, layout, <O::Class>::NO_FLAGS)
        };
        Self { partial, route }
    }

    /// The instance in its compiled layout, for the untyped operations.
    pub(super) fn get_partial_mut(&mut self) -> &mut Partial<O> {
        if self.partial.layout().is_replaced() {
            self.route = Route::General;
            self.partial.discard_superset();
        }
        &mut self.partial
    }

    pub(super) fn into_partial(mut self) -> Partial<O> {
        self.get_partial_mut();
        self.partial
    }

    /// Initialises slot `I` of the ancestor `D` with `value`. `T` is a parameter so that a subclass
    /// need not be able to name it.
    #[inline(always)]
    pub fn put<D: SlotOf<I, Type = T> + ?Sized, const I: usize, T>(&mut self, value: T)
    where
        O::Class: IsA<D>,
    {
        // SAFETY: `IsA<D>` guarantees that `D` is the class or an ancestor, and `SlotOf` that its
        // slot `I` has the type `T`.
        unsafe { self.put_unchecked::<D, I, T>(value) };
    }

    /// # Safety
    /// `D` is the class or an ancestor, and declares a slot of type `T` in position `I`.
    #[inline(always)]
    unsafe fn put_unchecked<D: ClassType + ?Sized, const I: usize, T>(&mut self, value: T) {
        let slot_index = const { FirstSlot::<O::Class, D>::POSITION + I };
        let location =
            const { <O::Class>::SHAPE.locations[FirstSlot::<O::Class, D>::POSITION + I] };
        assert!(
            !self.partial.is_filled(slot_index),
            "a slot was given two values"
        );
        // SAFETY: registration checked that the layout has the slots of `SHAPE`, in the same order
        // and at the same locations. The caller guarantees that this slot has the type `T`.
        unsafe { self.partial.write_slot(slot_index, location, value) };
    }

    /// # Safety
    /// `D` is the class or an ancestor, and declares a slot of type `T` in position `I`.
    #[inline(always)]
    pub unsafe fn put_default<D: ClassType + ?Sized, const I: usize, T>(
        &mut self,
        default: impl FnOnce() -> T,
    ) {
        if !self
            .partial
            .is_filled(const { FirstSlot::<O::Class, D>::POSITION + I })
        {
            // SAFETY: the caller guarantees that `D` is the class or an ancestor, and that its slot
            // `I` has the type `T`.
            unsafe { self.put_unchecked::<D, I, T>(default()) };
        }
    }

    /// Like [`put_default`](Self::put_default), for a default that reads other slots. If `default`
    /// returns `None`, the slot stays empty, and `finish` reports the missing input.
    ///
    /// # Safety
    /// `D` is the class or an ancestor, and declares a slot of type `T` in position `I`.
    #[inline(always)]
    pub unsafe fn put_dependent_default<D: ClassType + ?Sized, const I: usize, T>(
        &mut self,
        default: impl FnOnce(&Self) -> Option<T>,
    ) {
        if !self
            .partial
            .is_filled(const { FirstSlot::<O::Class, D>::POSITION + I })
            && let Some(value) = default(self)
        {
            // SAFETY: the caller guarantees that `D` is the class or an ancestor, and that its slot
            // `I` has the type `T`.
            unsafe { self.put_unchecked::<D, I, T>(value) };
        }
    }

    /// The value of slot `I` of `D`, if it has one.
    ///
    /// # Safety
    /// `D` is the class or an ancestor.
    #[inline(always)]
    pub unsafe fn get_input<D: SlotOf<I> + ?Sized, const I: usize>(&self) -> Option<&D::Type> {
        let slot_index = const { FirstSlot::<O::Class, D>::POSITION + I };
        let location =
            const { <O::Class>::SHAPE.locations[FirstSlot::<O::Class, D>::POSITION + I] };
        // SAFETY: registration checked that the layout has the slots of `SHAPE`, in the same order
        // and at the same locations. `SlotOf<I>` guarantees that this one has the type `D::Type`.
        unsafe { self.partial.find_slot_value(slot_index, location) }
    }

    #[inline(always)]
    pub fn finish(mut self) -> Result<O, Error> {
        if self.route != Route::General {
            // SAFETY: both functions require a builder of `O::Class` or a subclass, which `self` is.
            unsafe {
                <O::Class>::put_inherited_defaults(&mut self);
                <O::Class>::put_own_defaults(&mut self);
            }
        }
        if self.route == Route::Plain && self.partial.is_full() {
            // SAFETY: `is_full` checked that every slot is initialised, and the layout is of
            // `O::Class`.
            Ok(unsafe { O::from_storage(self.partial.into_storage()) })
        } else {
            // The builder and the result are copied, so that the fast path can keep an inline
            // instance in registers.
            let mut copy = ManuallyDrop::new(self);
            // SAFETY: `copy` is not used again.
            let owner = unsafe { Self::finish_slow_path(&mut copy) }?;
            // SAFETY: `into_storage` returns the initialised instance of `O::Class` that `owner`
            // held.
            Ok(unsafe { O::from_storage(O::into_storage(owner)) })
        }
    }

    /// # Safety
    /// The caller does not use or drop `this` afterwards.
    #[cold]
    #[inline(never)]
    unsafe fn finish_slow_path(this: &mut ManuallyDrop<Self>) -> Result<O, Error> {
        let is_complete = this.partial.fill_superset();
        // SAFETY: the caller guarantees that `this` is not used or dropped afterwards. `new` chose a
        // layout of `O::Class`, and `fill_superset` initialises all its slots.
        unsafe {
            match is_complete {
                true => Ok(O::from_storage(
                    ManuallyDrop::take(this).partial.into_storage(),
                )),
                false => finish_construction(ManuallyDrop::take(this).into_partial()),
            }
        }
    }

    /// Unwraps the result of `try_new`, for `new`.
    #[inline(always)]
    #[track_caller]
    pub fn expect(result: Result<O, Error>) -> O {
        match result {
            Ok(owner) => owner,
            Err(error) => panic_on_construction_error(std::any::type_name::<O::Class>(), error),
        }
    }

    /// `#[derive(Default)]`: a slot's own default, or else that of its type.
    #[track_caller]
    pub(super) fn default() -> O {
        let layout = get_binding::<O::Class>().layout;
        let derives_default = layout
            .get_definition()
            .derives
            .contains(crate::value::Derives::Default);
        assert!(
            derives_default && !layout.class.is_abstract(),
            "class `{}` does not derive `Default`",
            layout.class
        );
        // SAFETY: the assertion checked that the class is not abstract and derives `Default`, which
        // makes this function one of its constructors.
        let mut builder = unsafe { Self::new() };
        let mut partial = builder.get_partial_mut().as_erased();
        for (slot_index, slot) in layout.slots.iter().enumerate() {
            let live_slot = layout
                .get_live()
                .find_by_value_id(slot.value_id)
                .unwrap_or(slot);
            if let (None, Some(default)) = (&live_slot.def.default, slot.def.ops.default) {
                // SAFETY: `default` comes from the slot's `ops`, so it writes a value of the slot's
                // type.
                resume(unsafe { partial.fill(slot_index, |destination| default(destination)) });
            }
        }
        Self::expect(builder.finish())
    }
}

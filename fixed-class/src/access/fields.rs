//! Field syntax. In a method, `self.x` expands to safe code of the form
//!
//! ```text
//! self.slots.x[Access::new(&self.instance, &chain.x)].value
//! ```
//!
//! - `self.slots.x` is a zero-sized [`Marker`]. The compiler tracks the borrows of it as those of any
//!   field, and chooses between `Index` and `IndexMut`.
//! - `chain.x` is looked up in a chain of zero-sized structs, one for each ancestor, whose fields have
//!   the visibility of the slots. Its type, a [`SlotName`], identifies the slot.
//! - `self.instance`, the [`Holder`], supplies the pointer, since a reference to a marker covers no
//!   bytes. Most accesses also have a [`Location`], which a [`Guard`] has found for a method or a loop.
//!
//! A user's macro can recombine these parts, so each invariant is enforced here:
//! - Safe code cannot create a marker or a slot name, or move one. An address and a `Kind` identify the holder that a marker
//!   is stored with, and every access compares them.
//! - A slot is borrowed only through the marker of its name, and two compiled slots never share a
//!   value. So the borrows of slots conflict whenever they overlap.
//! - A borrow of a slot or a location includes a shared borrow of the holder, so the pointer stays valid.
//!   Further shared borrows do not invalidate it, because the cells are `UnsafeCell`s.
//! - A migration reads other slots, so it runs only while all the markers are borrowed as shared.
//!
//! The `unsafe` also relies on the invariants of `accessor.rs`.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};
use std::ptr::{self, NonNull};

use super::accessor::{get_address, get_static_address, has_static_offset, mode};
use crate::class::{Header, Instance, Layout};
use crate::support::hint::mark_cold_path;
use crate::typed::{
    ClassType, IsA, OwnedInstance, SlotOf, erase, get_binding, panic_on_removed_slot,
};

/// Makes a type invariant in `T`, with no effect on its auto traits.
type Invariant<T> = PhantomData<fn(&T) -> &T>;

/// The field `instance` of a class or an `Obj`, whose field `slots` has the markers. The trait is not
/// exported, so it has only the two impls below.
pub trait Holder: 'static {
    /// The static class of the instance.
    type Class: ClassType + ?Sized;
    /// Distinguishes the markers of adjacent values, which can have the same address.
    type Kind: 'static;

    /// The instance, which is valid while `self` is borrowed.
    fn get_instance(&self) -> NonNull<Instance>;
    /// The address of the markers that are stored with `self`.
    fn get_marker_address(&self) -> *const ();
}

type MarkersOf<H> = <<H as Holder>::Class as ClassType>::Markers<<H as Holder>::Kind>;

/// The instance in the struct of class `C`.
#[repr(transparent)]
pub struct OpaqueInstance<C: ?Sized, Root: ?Sized>(Invariant<C>, Root);

impl<C: ClassType + ?Sized, Root: ClassType + ?Sized> Holder for OpaqueInstance<C, Root> {
    type Class = C;
    type Kind = ();

    #[inline(always)]
    fn get_instance(&self) -> NonNull<Instance> {
        NonNull::from(erase(&self.1))
    }

    #[inline(always)]
    fn get_marker_address(&self) -> *const () {
        (&raw const *self).cast()
    }
}

impl<C: ClassType + ?Sized> Holder for OwnedInstance<C> {
    type Class = C;
    type Kind = Self;

    #[inline(always)]
    fn get_instance(&self) -> NonNull<Instance> {
        self.allocation.as_ptr()
    }

    #[inline(always)]
    fn get_marker_address(&self) -> *const () {
        (&raw const *self)
            .wrapping_byte_offset(Self::MARKER_OFFSET)
            .cast()
    }
}

/// Panics unless `markers` is stored with `holder`. In generated code the comparison is constant.
#[inline(always)]
fn check_markers<H: Holder + ?Sized>(holder: &H, markers: &MarkersOf<H>) {
    assert!(holder.get_marker_address() == (&raw const *markers).cast());
}

/// For borrow checking, represents the slots that have the name of the class's slot at `INDEX`.
pub type Marker<Kind, const INDEX: usize> = move_a_slot_with_mem_take_or_into_slots<Kind, INDEX>;

/// The compiler shows this name when code moves out of a field expression.
#[allow(non_camel_case_types)]
pub struct move_a_slot_with_mem_take_or_into_slots<Kind, const INDEX: usize>(Invariant<Kind>);

/// The link from one struct of a chain to the next.
pub struct ChainLink<Next>(Invariant<Next>);

impl<Next> Deref for ChainLink<Next> {
    type Target = Next;

    #[inline(always)]
    fn deref(&self) -> &Next {
        // SAFETY: `self` is part of a class's chain, so `ClassType` guarantees that `Next` is
        // zero-sized, inhabited and has an alignment of 1.
        unsafe { &*(&raw const *self).cast() }
    }
}

/// Slot `I` of class `D`, as a field of a chain.
pub struct SlotName<D: ?Sized, const I: usize, const IS_WRITABLE: bool>(Invariant<D>);

/// A slot, where it may be written.
pub type WritableSlot<D, const I: usize> = SlotName<D, I, true>;

/// A slot, where it may only be read.
pub type ReadOnlySlot<D, const I: usize> = SlotName<D, I, false>;

/// Rejects a parameter that reaches a class only through `Deref`, which would borrow all its slots.
#[inline(always)]
pub const fn check_class_reference<C: ClassType + ?Sized>(_: &C) {}

/// The markers of a class apart from any instance, for naming slots without borrowing them.
#[inline(always)]
pub fn get_markers<H: Holder + ?Sized>(_: &H) -> &'static <H::Class as ClassType>::Markers<()> {
    // SAFETY: `ClassType` guarantees that the markers are zero-sized, inhabited and have an
    // alignment of 1. No holder has this address, so every access rejects them.
    unsafe { &*ptr::dangling() }
}

impl<const INDEX: usize> Marker<(), INDEX> {
    /// The chain of a class. It is reached through a marker so that an unknown slot is one error.
    #[inline(always)]
    pub fn get_chain<H: Holder + ?Sized>(
        &self,
        _: &H,
    ) -> &'static <H::Class as ClassType>::SlotChain {
        // SAFETY: `ClassType` guarantees that the chain is zero-sized, inhabited and has an
        // alignment of 1.
        unsafe { &*ptr::dangling() }
    }
}

/// The mode in which the slots of an instance are located, by how it is borrowed.
const fn get_mode(is_exclusive: bool) -> u8 {
    if is_exclusive {
        mode::WITHOUT_MIGRATION
    } else {
        mode::READ
    }
}

/// Where the slot `S` is stored in one instance, whose holder is borrowed for `'guard`. Unless
/// `IS_EXCLUSIVE`, so are all the markers.
pub struct Location<'guard, H: ?Sized, S, const IS_EXCLUSIVE: bool> {
    marker_address: *const (),
    has_static_offset: bool,
    /// Unless `has_static_offset`, the address of the slot, or null if it has no value.
    value: *mut u8,
    types: PhantomData<(&'guard (), Invariant<H>, Invariant<S>)>,
}

// SAFETY: the slot is reached only together with a reference to the holder.
unsafe impl<H: ?Sized, S, const IS_EXCLUSIVE: bool> Send for Location<'_, H, S, IS_EXCLUSIVE> {}
// SAFETY: the slot is reached only together with a reference to the holder.
unsafe impl<H: ?Sized, S, const IS_EXCLUSIVE: bool> Sync for Location<'_, H, S, IS_EXCLUSIVE> {}

impl<'guard, H: Holder + ?Sized, S, const IS_EXCLUSIVE: bool> Location<'guard, H, S, IS_EXCLUSIVE> {
    /// The slot's borrow extends that of `holder`. If it extended `'guard`, returning the slot from
    /// one branch would keep the instance borrowed in the others.
    #[inline(always)]
    pub fn get_access<'slot>(
        &self,
        holder: &'slot H,
    ) -> Access<'slot, 'guard, H, S, IS_EXCLUSIVE, true> {
        assert!(holder.get_marker_address() == self.marker_address);
        Access {
            holder,
            location: Self { ..*self },
        }
    }

    #[inline(always)]
    fn new(holder: &H, has_static_offset: bool, value: *mut u8) -> Self {
        Self {
            marker_address: holder.get_marker_address(),
            has_static_offset,
            value,
            types: PhantomData,
        }
    }
}

/// One use of the slot `S`, which the class of `holder` has.
pub struct Access<'slot, 'guard, H: ?Sized, S, const IS_EXCLUSIVE: bool, const IS_GUARDED: bool> {
    holder: &'slot H,
    /// Unless `IS_GUARDED`, only its `marker_address` is set.
    location: Location<'guard, H, S, IS_EXCLUSIVE>,
}

/// An access that runs no migration, so other slots can be borrowed mutably.
#[inline(always)]
pub fn access_exclusive<'slot, H, D, const I: usize, const IS_WRITABLE: bool>(
    holder: &'slot H,
    _: &SlotName<D, I, IS_WRITABLE>,
) -> Access<'slot, 'static, H, SlotName<D, I, IS_WRITABLE>, true, false>
where
    H: Holder<Class: IsA<D>> + ?Sized,
    D: ?Sized,
{
    let location = Location::new(holder, false, ptr::null_mut());
    Access { holder, location }
}

/// An access that migrates the instance if the slot has no value yet.
#[inline(always)]
pub fn access_shared<'slot, 'guard, H, D, const I: usize, const IS_WRITABLE: bool>(
    holder: &'slot H,
    markers: &'guard MarkersOf<H>,
    _: &SlotName<D, I, IS_WRITABLE>,
) -> Access<'slot, 'guard, H, SlotName<D, I, IS_WRITABLE>, false, false>
where
    H: Holder<Class: IsA<D>> + ?Sized,
    D: ?Sized,
{
    check_markers(holder, markers);
    let location = Location::new(holder, false, ptr::null_mut());
    Access { holder, location }
}

impl<
    H,
    D,
    const I: usize,
    const IS_WRITABLE: bool,
    const IS_EXCLUSIVE: bool,
    const IS_GUARDED: bool,
> Access<'_, '_, H, SlotName<D, I, IS_WRITABLE>, IS_EXCLUSIVE, IS_GUARDED>
where
    H: Holder + ?Sized,
    D: SlotOf<I> + ?Sized,
{
    /// Returns the address of the slot, if `marker` is the one for it in this instance.
    #[inline(always)]
    #[track_caller]
    fn locate<const INDEX: usize>(self, marker: *const Marker<H::Kind, INDEX>) -> *mut D::Type {
        const {
            let (marked, named) = (
                <H::Class as ClassType>::SHAPE.specs[INDEX].name,
                D::SHAPE.get_own_specs()[I].name,
            );
            assert!(
                are_equal(marked, named),
                "a macro has combined the parts of two field expressions; make it take each as an `expr`"
            );
        }
        let Self { holder, location } = self;
        assert!(marker.cast() == location.marker_address);
        let instance = holder.get_instance();
        // SAFETY: the holder is borrowed, and each constructor of an access requires that it holds a `D`.
        let this = unsafe { &*D::from_erased(instance.as_ptr()) };
        if !IS_GUARDED && IS_EXCLUSIVE {
            get_address::<D, I, _, { get_mode(true) }>(this)
        } else if !IS_GUARDED {
            get_address::<D, I, _, { get_mode(false) }>(this)
        } else if const { D::SHAPE.get_own_location(I).is_fixed() } || location.has_static_offset {
            // SAFETY: the guard has tested the slot, and an instance's physical layout is constant.
            unsafe { get_static_address::<D, I, _>(this) }
        } else if location.value.is_null() {
            // SAFETY: the instance is alive and is a `D`.
            unsafe { panic_on_missing_value::<D, I, IS_EXCLUSIVE>(instance.cast()) }
        } else {
            location.value.cast()
        }
    }
}

const fn are_equal(first: &str, second: &str) -> bool {
    let (first, second, mut index) = (first.as_bytes(), second.as_bytes(), 0);
    while index < first.len() && index < second.len() && first[index] == second[index] {
        index += 1;
    }
    index == first.len() && index == second.len()
}

/// It does not return, so a guarded loop contains no call that could change its slots.
///
/// # Safety
/// `header` comes from a live reference to a `D`.
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn panic_on_missing_value<
    D: ClassType + ?Sized,
    const I: usize,
    const IS_EXCLUSIVE: bool,
>(
    header: NonNull<Header>,
) -> ! {
    // SAFETY: the caller guarantees a live instance of `D`.
    let this = unsafe { &*D::from_erased(Header::instance(header).as_ptr()) };
    if !IS_EXCLUSIVE {
        // This reports a failed migration.
        get_address::<D, I, u8, { mode::READ }>(this);
    }
    panic_on_removed_slot(erase(this).class(), get_binding::<D>().get_slot(I))
}

/// A slot's value. A reference to it is well-formed only within `'slot`, so it keeps the holder borrowed.
#[repr(transparent)]
pub struct SlotValue<'slot, T> {
    #[allow(missing_docs)]
    pub value: T,
    holder: PhantomData<&'slot ()>,
}

/// A `readonly` slot's value. The compiler shows this name when code writes it. The slice has one
/// element, and makes the type unsized so that it cannot be swapped.
#[repr(transparent)]
pub struct ReadOnlyValue<'slot, T>([SlotValue<'slot, T>]);

impl<'slot, T> Deref for ReadOnlyValue<'slot, T> {
    type Target = SlotValue<'slot, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0[0]
    }
}

macro_rules! impl_index {
    ($slot:ident => $output:ident, |$pointer:ident| $cast:expr) => {
        impl_index!(@ Index, index, $slot, [], $pointer, $cast, type Output = $output<'slot, D::Type>;);
        impl_index!(@ IndexMut, index_mut, $slot, [mut], $pointer, $cast,);
    };
    (@ $trait:ident, $method:ident, $slot:ident, [$($mut:tt)?], $pointer:ident, $cast:expr, $($output:item)?) => {
        impl<'slot, H, D, Kind, const INDEX: usize, const I: usize, const IS_EXCLUSIVE: bool, const IS_GUARDED: bool>
            $trait<Access<'slot, '_, H, $slot<D, I>, IS_EXCLUSIVE, IS_GUARDED>> for Marker<Kind, INDEX>
        where
            H: Holder<Kind = Kind> + ?Sized,
            D: SlotOf<I> + ?Sized,
        {
            $($output)?

            #[inline(always)]
            #[track_caller]
            fn $method(
                &$($mut)? self,
                access: Access<'slot, '_, H, $slot<D, I>, IS_EXCLUSIVE, IS_GUARDED>,
            ) -> &$($mut)? Self::Output {
                let $pointer = access.locate(self);
                // SAFETY: `locate` checks that `self` is the slot's marker, and the result borrows it
                // and the holder. The output is a transparent wrapper of one value.
                unsafe { &$($mut)? *$cast }
            }
        }
    };
}

impl_index!(WritableSlot => SlotValue, |value| value.cast());
impl_index!(ReadOnlySlot => ReadOnlyValue, |value| (ptr::slice_from_raw_parts_mut(value, 1) as *mut Self::Output));

/// Slots of the class of `H` as a type: `(&A, (&B, ()))`. The trait is not exported, so it has no other impl.
pub trait SlotList<H: Holder + ?Sized> {
    /// A [`Location`] for each slot, nested like the list.
    type Locations<'guard, const IS_EXCLUSIVE: bool>;

    /// Whether the fast path of each slot is enabled for `MODE`.
    fn has_static_offsets<const MODE: u8>(instance: &Instance) -> bool;

    /// # Safety
    /// `instance` is alive, and of the class of `H`. If `MODE` migrates, no slot is borrowed mutably.
    unsafe fn locate_all<const MODE: u8>(instance: NonNull<Instance>, values: &mut [*mut u8]);

    /// # Safety
    /// `has_static_offsets` and `values` are the results of the functions above for the instance of
    /// `holder`. Unless `IS_EXCLUSIVE`, its markers are borrowed as shared for `'guard`.
    unsafe fn create_locations<'guard, const IS_EXCLUSIVE: bool>(
        holder: &'guard H,
        has_static_offsets: bool,
        values: &[*mut u8],
    ) -> Self::Locations<'guard, IS_EXCLUSIVE>;
}

impl<H: Holder + ?Sized> SlotList<H> for () {
    type Locations<'guard, const IS_EXCLUSIVE: bool> = ();

    #[inline(always)]
    fn has_static_offsets<const MODE: u8>(_: &Instance) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn locate_all<const MODE: u8>(_: NonNull<Instance>, _: &mut [*mut u8]) {}

    #[inline(always)]
    unsafe fn create_locations<'guard, const IS_EXCLUSIVE: bool>(
        _: &'guard H,
        _: bool,
        _: &[*mut u8],
    ) -> Self::Locations<'guard, IS_EXCLUSIVE> {
    }
}

impl<H, D, const I: usize, const IS_WRITABLE: bool, Rest: SlotList<H>> SlotList<H>
    for (&SlotName<D, I, IS_WRITABLE>, Rest)
where
    H: Holder<Class: IsA<D>> + ?Sized,
    D: ClassType + ?Sized,
{
    type Locations<'guard, const IS_EXCLUSIVE: bool> = (
        Location<'guard, H, SlotName<D, I, IS_WRITABLE>, IS_EXCLUSIVE>,
        Rest::Locations<'guard, IS_EXCLUSIVE>,
    );

    #[inline(always)]
    fn has_static_offsets<const MODE: u8>(instance: &Instance) -> bool {
        has_static_offset::<D, I, MODE>(instance) && Rest::has_static_offsets::<MODE>(instance)
    }

    #[inline(always)]
    unsafe fn locate_all<const MODE: u8>(instance: NonNull<Instance>, values: &mut [*mut u8]) {
        // SAFETY: the caller guarantees an instance of the class of `H`, which is a `D` by `IsA`.
        unsafe {
            values[0] = get_address::<D, I, u8, MODE>(&*D::from_erased(instance.as_ptr()));
            Rest::locate_all::<MODE>(instance, &mut values[1..]);
        }
    }

    #[inline(always)]
    unsafe fn create_locations<'guard, const IS_EXCLUSIVE: bool>(
        holder: &'guard H,
        has_static_offsets: bool,
        values: &[*mut u8],
    ) -> Self::Locations<'guard, IS_EXCLUSIVE> {
        let [value, rest @ ..] = values else {
            unreachable!()
        };
        // SAFETY: the caller guarantees that `values` has the results for the list, so `rest` has
        // those for `Rest`.
        let rest = unsafe { Rest::create_locations(holder, has_static_offsets, rest) };
        (Location::new(holder, has_static_offsets, *value), rest)
    }
}

/// Locates `N` slots of one instance. Unlike the slots' atomic flags the results are local values, so
/// the optimizer can specialize a method or a loop for the static offsets.
pub struct Guard<const N: usize>;

impl<const N: usize> Guard<N> {
    /// Runs no migration, so other slots can be borrowed mutably.
    #[inline(always)]
    #[track_caller]
    pub fn locate_exclusive<H: Holder + ?Sized, L: SlotList<H>>(
        holder: &H,
        _: L,
    ) -> L::Locations<'_, true> {
        // SAFETY: these const arguments have no precondition.
        unsafe { Self::locate::<true, false, H, L>(holder) }
    }

    /// First computes the instance's pending values, unless the flags show that none concerns the slots.
    #[inline(always)]
    #[track_caller]
    pub fn migrate_and_locate<'guard, H: Holder + ?Sized, L: SlotList<H>>(
        holder: &'guard H,
        markers: &MarkersOf<H>,
        _: L,
    ) -> L::Locations<'guard, true> {
        check_markers(holder, markers);
        // SAFETY: the markers are borrowed as shared during the call.
        unsafe { Self::locate::<true, true, H, L>(holder) }
    }

    /// Migrates the instance if one of the slots has no value yet.
    #[inline(always)]
    #[track_caller]
    pub fn locate_shared<'guard, H: Holder + ?Sized, L: SlotList<H>>(
        holder: &'guard H,
        markers: &'guard MarkersOf<H>,
        _: L,
    ) -> L::Locations<'guard, false> {
        check_markers(holder, markers);
        // SAFETY: the markers are borrowed as shared for `'guard`.
        unsafe { Self::locate::<false, false, H, L>(holder) }
    }

    /// # Safety
    /// The markers are borrowed as shared: during the call if `MIGRATE`, and for as long as the result
    /// unless `IS_EXCLUSIVE`.
    #[inline(always)]
    #[track_caller]
    unsafe fn locate<const IS_EXCLUSIVE: bool, const MIGRATE: bool, H, L>(
        holder: &H,
    ) -> L::Locations<'_, IS_EXCLUSIVE>
    where
        H: Holder + ?Sized,
        L: SlotList<H>,
    {
        // SAFETY: the holder is borrowed, so its instance is alive.
        let instance = unsafe { holder.get_instance().as_ref() };
        let is_fast = match MIGRATE {
            true => L::has_static_offsets::<{ mode::WRITE }>(instance),
            false => L::has_static_offsets::<{ mode::READ }>(instance),
        };
        let (has_static_offsets, values) = if is_fast {
            (true, [ptr::null_mut(); N])
        } else {
            mark_cold_path();
            let header = holder.get_instance().cast();
            // SAFETY: the holder is borrowed, and the caller guarantees the rest.
            unsafe { Self::look_up_slots::<IS_EXCLUSIVE, MIGRATE, H, L>(header) }
        };
        // SAFETY: the results are for `holder`, and the caller guarantees the borrow of the markers.
        unsafe { L::create_locations(holder, has_static_offsets, &values) }
    }

    /// With only this call on its slow path, a small method saves no registers on its fast one.
    ///
    /// # Safety
    /// As for [`Self::locate`], of the live instance of the class of `H` that starts at `header`.
    #[inline(never)]
    #[track_caller]
    unsafe fn look_up_slots<const IS_EXCLUSIVE: bool, const MIGRATE: bool, H, L>(
        header: NonNull<Header>,
    ) -> (bool, [*mut u8; N])
    where
        H: Holder + ?Sized,
        L: SlotList<H>,
    {
        let mut values = [ptr::null_mut(); N];
        // SAFETY: the instance is alive and of the class of `H`. Wherever it is migrated, the caller
        // guarantees that no slot is borrowed mutably.
        unsafe {
            let instance = Header::instance(header);
            if MIGRATE {
                instance.as_ref().migrate_if_outdated();
                if L::has_static_offsets::<{ mode::READ }>(instance.as_ref()) {
                    return (true, values);
                }
            }
            if IS_EXCLUSIVE {
                L::locate_all::<{ get_mode(true) | mode::OPTIONAL }>(instance, &mut values);
            } else {
                L::locate_all::<{ get_mode(false) | mode::OPTIONAL }>(instance, &mut values);
            }
        }
        (false, values)
    }
}

/// Computes each pending value of an instance, which the accesses of an exclusive borrow never do.
#[inline(always)]
#[track_caller]
pub fn migrate_if_outdated<H: Holder + ?Sized>(holder: &H, markers: &MarkersOf<H>) {
    check_markers(holder, markers);
    // SAFETY: the holder is borrowed. So are the markers, so no slot is borrowed mutably.
    unsafe { holder.get_instance().as_ref() }.migrate_if_outdated();
}

impl Instance {
    #[inline(always)]
    #[track_caller]
    fn migrate_if_outdated(&self) {
        let layout = self.header.state.get_layout_if_unmodified();
        if layout.is_none_or(Layout::is_replaced) {
            self.compute_pending_values();
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn compute_pending_values(&self) {
        let live = self.get_live_layout();
        let migrated = self.migrate_in_place(live);
        if self.header.state.is_dropping() {
            for retained in &live.retained {
                self.find_value_for_drop(live, retained.slot.def.id);
            }
        } else if let Err(error) = migrated {
            panic!("{error}");
        }
    }
}

//! The traits that associate a Rust type with its class.
//!
//! The `unsafe` code relies on the `# Safety` sections of `ClassType`, `IsA` and `Inherits`.
#![allow(unsafe_code)]

use super::{Builder, Description, Owner, SlotList, Statics};
use crate::class::Instance;
use crate::placement::{Plan, SlotLocation, SlotSpec};

/// A type that represents a class: a `#[class]` type, [`Object`](crate::Object) or [`Instance`].
///
/// ```
/// use fixed_class::prelude::*;
///
/// fn name_of<C: ClassType + ?Sized>() -> &'static str {
///     Class::of::<C>().name()
/// }
/// assert_eq!(name_of::<Object>(), "Object");
/// ```
///
/// # Safety
/// Only `#[class]` implements this. The type has the layout of [`Instance`], and no drop
/// glue of its own, and it is `Send` and `Sync` only if its class is not local. The hidden items
/// describe that one class correctly, and its `Statics` are shared only with other
/// instantiations of the same generic class. A reference to the type is only ever made to an
/// instance of the class or of a subclass.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a class",
    note = "declare it with `#[class]`"
)]
pub unsafe trait ClassType: 'static {
    #[doc(hidden)]
    type Key;
    /// A `Key` with the digest of the lineage that the class's own macro carries.
    #[doc(hidden)]
    type Lineage;
    /// A zero-sized struct with a `SlotName` field for each slot, for `make!`.
    #[doc(hidden)]
    type Names: 'static;
    /// For field syntax, a struct with a distinct marker for each slot name. It and the two types below are
    /// zero-sized and inhabited, and have an alignment of 1.
    #[doc(hidden)]
    type Markers<Kind: 'static>: 'static;
    /// The `OwnSlots` of the class and its ancestors, each linked to the next.
    #[doc(hidden)]
    type SlotChain: 'static;
    /// A struct with a field for each slot that the class declares, which dereferences to `Next`.
    #[doc(hidden)]
    type OwnSlots<Next>;
    /// The slots in the result of `slots`, which are of the class and its ancestors, each at most once.
    #[doc(hidden)]
    type VisibleSlots: SlotList;
    /// `[bool; N]`, for `N` slots.
    #[doc(hidden)]
    type Flags: SlotFlags;
    #[doc(hidden)]
    const NO_FLAGS: Self::Flags = SlotFlags::NONE;
    #[doc(hidden)]
    const SHAPE: Shape;

    #[doc(hidden)]
    fn statics() -> &'static Statics;
    #[doc(hidden)]
    fn describe(description: &mut Description);
    #[doc(hidden)]
    fn from_erased(instance: *mut Instance) -> *mut Self;
    #[doc(hidden)]
    fn to_erased(this: *mut Self) -> *mut Instance;

    /// Fills the empty slots that the class declares from their compiled defaults.
    ///
    /// # Safety
    /// The builder's class is this one or a subclass.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn put_own_defaults<O: Owner>(_: &mut Builder<O>) {}
    /// # Safety
    /// The builder's class is this one or a subclass. This calls `put_own_defaults` for each
    /// ancestor.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn put_inherited_defaults<O: Owner>(_: &mut Builder<O>) {}

    /// This instance as one of its ancestors. It costs nothing, and is checked at compile time.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Named {}
    /// # #[class] pub struct Mortal { pub health: i32 }
    /// # #[class(extends(Named, Mortal))] pub struct Hero {}
    /// let hero = Hero::new(100);
    /// let mortal: &Mortal = hero.upcast_ref();
    /// assert_eq!(mortal.health(), &100);
    /// ```
    #[inline(always)]
    fn upcast_ref<A: ClassType + ?Sized>(&self) -> &A
    where
        Self: IsA<A>,
    {
        // SAFETY: by `IsA`, the instance is an `A`; both types wrap the same `Instance`.
        unsafe { &*A::from_erased(Self::to_erased((&raw const *self).cast_mut())) }
    }

    /// The mutable form of [`upcast_ref`](Self::upcast_ref).
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Mortal { pub health: i32 }
    /// # #[class(extends(Mortal))] pub struct Hero {}
    /// let mut hero = Hero::new(100);
    /// hero.upcast_mut::<Mortal>().set_health(5);
    /// assert_eq!(hero.health(), &5);
    /// ```
    #[inline(always)]
    fn upcast_mut<A: ClassType + ?Sized>(&mut self) -> &mut A
    where
        Self: IsA<A>,
    {
        // SAFETY: by `IsA`, the instance is an `A`; both types wrap the same `Instance`. `A` is
        // unsized, so the reference cannot be used to replace the instance.
        unsafe { &mut *A::from_erased(Self::to_erased(self)) }
    }
}

/// An array with a flag for each slot.
pub trait SlotFlags: AsMut<[bool]> + AsRef<[bool]> + Copy {
    /// No flag is set.
    const NONE: Self;
}

impl<const N: usize> SlotFlags for [bool; N] {
    const NONE: Self = [false; N];
}

/// Any class type as the untyped instance that it wraps.
#[inline(always)]
pub(crate) fn erase<C: ClassType + ?Sized>(instance: &C) -> &Instance {
    // SAFETY: `ClassType` guarantees that `C` has the layout of `Instance`.
    unsafe { &*C::to_erased((&raw const *instance).cast_mut()) }
}

#[inline(always)]
pub(crate) fn erase_mut<C: ClassType + ?Sized>(instance: &mut C) -> &mut Instance {
    // SAFETY: `ClassType` guarantees that `C` has the layout of `Instance`, which is
    // unsized, so the reference cannot be used to replace the instance.
    unsafe { &mut *C::to_erased(instance) }
}

/// The constants of a compiled class.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Shape {
    pub key: u64,
    /// The keys of the class and all its ancestors, in C3 order. Nothing unsafe relies on it.
    pub precedence: &'static [u64],
    /// All slots, inherited ones first.
    pub specs: &'static [SlotSpec<'static>],
    pub locations: &'static [SlotLocation],
    /// The indices of the slots that have no default, in ascending order.
    pub required: &'static [usize],
    pub own_slots: usize,
    pub cells: usize,
    pub is_generic: bool,
    pub is_local: bool,
}

impl<const N: usize> Plan<N> {
    /// The `Shape` of the class that this plan was computed for.
    pub const fn shape(
        &'static self,
        precedence: &'static [u64],
        required: &'static [usize],
        own_slots: usize,
        is_generic: bool,
        is_local: bool,
    ) -> Shape {
        Shape {
            key: precedence[0],
            precedence,
            required,
            specs: &self.specs,
            locations: &self.locations,
            own_slots,
            cells: self.cells,
            is_generic,
            is_local,
        }
    }
}

impl Shape {
    /// The slots that the class itself declares.
    pub const fn get_own_specs(self) -> &'static [SlotSpec<'static>] {
        self.specs.split_at(self.specs.len() - self.own_slots).1
    }

    /// The location, in this class, of the slot that it declares at `position`.
    pub const fn get_own_location(self, position: usize) -> SlotLocation {
        self.locations[self.locations.len() - self.own_slots + position]
    }
}

/// `Self` is `A` or a subclass of it.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Unit { pub health: i32 }
///
/// fn is_alive(unit: &(impl IsA<Unit> + ?Sized)) -> bool {
///     *unit.upcast_ref::<Unit>().health() > 0
/// }
/// assert!(is_alive(&*Unit::new(3)));
/// ```
///
/// # Safety
/// It is implemented for every class and each of its ancestors, and must be for no other pair.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a subclass of `{A}`",
    note = "to test for a subclass at run time, use `downcast_ref`"
)]
pub unsafe trait IsA<A: ?Sized>: ClassType {}

// SAFETY: `Inherits` guarantees that `A` is `C` or one of its compiled ancestors.
#[diagnostic::do_not_recommend]
unsafe impl<C: ?Sized, A: ClassType + ?Sized> IsA<A> for C where C: Inherits<A::Key, Class = A> {}

/// Identifies one `#[class]` item. A subclass in another crate can name this type without a path to
/// the item.
pub struct Key<const KEY: u64>;

/// The key of [`Object`](crate::Object).
pub type ObjectKey = Key<1>;

/// # Safety
/// `Class` is `Self` or one of its compiled ancestors.
pub unsafe trait Inherits<K>: ClassType {
    /// The class with the key `K`, with the arguments that `Self` gives it.
    type Class: ClassType + ?Sized;
}

/// Checks that the lineage which a subclass received from its parent's macro is the parent's own, in
/// particular which slots are public. The trait is not exported, so it can have no other impl.
#[diagnostic::on_unimplemented(
    message = "the macro named like the parent `{Self}` was not generated by that class",
    note = "name a parent by the path of its class"
)]
pub trait HasLineage<const DIGEST: u64>: ClassType {}

#[diagnostic::do_not_recommend]
impl<C: ClassType<Lineage = Key<DIGEST>> + ?Sized, const DIGEST: u64> HasLineage<DIGEST> for C {}

/// # Safety
/// `Type` is the type of the slot that `Self` declares in position `I`.
pub unsafe trait SlotOf<const I: usize>: ClassType {
    #[allow(missing_docs)]
    type Type: 'static;
}

/// Lets a public impl name a private type: `impl<T> SlotOf<0> for C where Private: Same<As = T>`.
pub trait Same {
    #[allow(missing_docs)]
    type As: ?Sized;
}

impl<T: ?Sized> Same for T {
    type As = T;
}

/// Fails to compile unless `A` and `B` are the same type.
pub fn same_ancestor<A: SameAncestor<B> + ?Sized, B: ?Sized>() {}

#[diagnostic::on_unimplemented(
    message = "this class would descend from both `{Self}` and `{Other}`",
    note = "give the generic ancestor the same arguments through every parent"
)]
#[allow(missing_docs)]
pub trait SameAncestor<Other: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<C: ?Sized> SameAncestor<C> for C {}

/// The bound on slot types, except in a `local` class.
#[diagnostic::on_unimplemented(
    message = "a slot of type `{Self}` cannot be shared between threads",
    label = "not `Send + Sync`",
    note = "use a thread-safe type such as `Arc` or `Mutex`, or mark the hierarchy's root `#[class(local)]`"
)]
pub trait ThreadSafe: Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync> ThreadSafe for T {}

/// A class that derives `Clone` or has a `clone` function, so that its owners are `Clone`.
///
/// ```
/// # use fixed_class::{prelude::*, CloneClass};
/// fn twice<C: CloneClass + ?Sized>(object: Obj<C>) -> [Obj<C>; 2] {
///     [object.clone(), object]
/// }
/// # #[class] #[derive(Clone)] struct Dot { x: u8 }
/// assert_eq!(twice(Dot::new(1))[0].x(), &1);
/// ```
#[diagnostic::on_unimplemented(message = "class `{Self}` does not derive `Clone`")]
pub trait CloneClass: ClassType {}

/// A class that derives `Default` and is not abstract, so that its owners are `Default`.
///
/// ```
/// # use fixed_class::{prelude::*, DefaultClass};
/// fn fresh<C: DefaultClass + ?Sized>() -> Obj<C> {
///     Obj::default()
/// }
/// # #[class] #[derive(Default)] struct Dot { x: u8 }
/// assert_eq!(fresh::<Dot>().x(), &0);
/// ```
#[diagnostic::on_unimplemented(message = "class `{Self}` is abstract or does not derive `Default`")]
pub trait DefaultClass: ClassType {}

/// A class whose instances can be held by value, in an [`Inline`](crate::Inline): one that is
/// neither abstract nor generic.
///
/// ```
/// # use fixed_class::{prelude::*, InlineClass};
/// fn bytes<C: InlineClass + ?Sized>() -> usize {
///     size_of::<Inline<C>>()
/// }
/// # #[class] struct Dot { x: u64 }
/// assert_eq!(bytes::<Dot>(), 24);
/// ```
///
/// # Safety
/// Only `#[class]` implements this. `Cells` is an array of as many cells as the class has.
#[diagnostic::on_unimplemented(
    message = "class `{Self}` cannot be stored inline, because it is abstract or generic",
    note = "store it in an `Obj`"
)]
pub unsafe trait InlineClass: ClassType {
    #[doc(hidden)]
    type Cells;
}

//! The standard traits of a slot's type, as function pointers.
//!
//! Invariant: every function in an [`Ops`] was instantiated for the type of the slot that holds
//! it. [`OpsOf`] is the only way to set one, and it carries that type.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::fmt::{self, Debug, Formatter};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::support::features::{Disabled, Serde};
use crate::support::image::Image;
use crate::support::unwind::{Caught, catch, catch_in, resume};

type Value = NonNull<u8>;
pub(crate) type CompareFunction<R> = unsafe fn(Value, Value) -> R;
/// Clones the first argument into the second.
pub(crate) type CloneFunction = unsafe fn(Value, Value);

/// A trait method of a slot's type, and the image that contains its code.
///
/// The function does not catch its own panic, because nested instances recurse through it and
/// catching takes a dozen stack frames in a dev build.
#[derive(Clone, Copy)]
pub(crate) struct Operation<F> {
    function: F,
    image: Image,
}

impl<F: Copy> Operation<F> {
    fn new(function: F) -> Self {
        let image = Image::get_current();
        Self { function, image }
    }

    /// The function, if its panic may unwind into this image.
    #[inline]
    pub(crate) fn get_local_function(&self) -> Option<F> {
        (self.image == Image::get_current()).then_some(self.function)
    }

    /// Passes the function to `call`, and catches its panic.
    pub(crate) fn catch<R>(&self, call: impl FnOnce(F) -> R) -> Caught<R> {
        catch_in(self.image, || call(self.function))
    }

    /// Passes the function to `call`, and propagates its panic.
    #[inline]
    pub(crate) fn call<R>(&self, call: impl FnOnce(F) -> R) -> R {
        match self.get_local_function() {
            Some(function) => call(function),
            None => self.call_in_other_image(call),
        }
    }

    #[cold]
    #[inline(never)]
    fn call_in_other_image<R>(&self, call: impl FnOnce(F) -> R) -> R {
        resume(self.catch(call))
    }
}

type DebugFunction = unsafe fn(Value, &mut Formatter<'_>) -> fmt::Result;
type HashFunction = unsafe fn(Value, &mut dyn Hasher);

/// A set of derivable traits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Derives(u16);

#[allow(missing_docs, non_upper_case_globals)]
impl Derives {
    pub const Debug: Self = Self(1);
    pub const Clone: Self = Self(1 << 1);
    pub const PartialEq: Self = Self(1 << 2);
    pub const Eq: Self = Self(1 << 3);
    pub const Hash: Self = Self(1 << 4);
    pub const PartialOrd: Self = Self(1 << 5);
    pub const Ord: Self = Self(1 << 6);
    pub const Default: Self = Self(1 << 7);
    pub const Serialize: Self = Self(1 << 8);
    pub const Deserialize: Self = Self(1 << 9);

    /// What every slot of a class must supply. `Default` is absent: only compiled constructors
    /// use it, and a slot added later has its own default or migration.
    const PER_SLOT: [(Self, &'static str); 9] = [
        (Self::Debug, "Debug"),
        (Self::Clone, "Clone"),
        (Self::PartialEq, "PartialEq"),
        (Self::Eq, "Eq"),
        (Self::Hash, "Hash"),
        (Self::PartialOrd, "PartialOrd"),
        (Self::Ord, "Ord"),
        (Self::Serialize, "Serialize"),
        (Self::Deserialize, "Deserialize"),
    ];

    pub(crate) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The name of a trait that this set requires of every slot, and that is not in `supplied`.
    pub(crate) fn find_missing_trait(self, supplied: Self) -> Option<&'static str> {
        let lacks = |derive| self.contains(derive) && !supplied.contains(derive);
        Self::PER_SLOT
            .into_iter()
            .find(|&(derive, _)| lacks(derive))
            .map(|(_, name)| name)
    }
}

/// The traits that one slot's type is known to have.
#[derive(Clone, Copy, Default)]
pub struct Ops {
    pub(crate) known_traits: Derives,
    pub(crate) debug: Option<Operation<DebugFunction>>,
    pub(crate) clone: Option<Operation<CloneFunction>>,
    pub(crate) default: Option<unsafe fn(Value) -> Caught>,
    pub(crate) eq: Option<Operation<CompareFunction<bool>>>,
    pub(crate) hash: Option<Operation<HashFunction>>,
    pub(crate) partial_cmp: Option<Operation<CompareFunction<Option<Ordering>>>>,
    pub(crate) cmp: Option<Operation<CompareFunction<Ordering>>>,
    pub(crate) serde: <Serde as OperationHooks>::Operations,
}

/// The operations that the `serde` feature adds to [`Ops`].
pub(crate) trait OperationHooks {
    type Operations: Copy + Default;

    /// Runs before `target.known` includes the traits of `other`.
    fn merge_operations(_target: &mut Ops, _other: &Ops) {}

    /// # Safety
    /// The operations are used only on values of the type with that ID.
    unsafe fn add_common_operations(_: &mut Ops, _: TypeId) {}
}

impl OperationHooks for Disabled {
    type Operations = ();
}

impl Ops {
    /// New operations for `T`, with the traits that `insert_traits` records.
    pub(crate) fn from_traits<T: Any>(insert_traits: impl FnOnce(&mut OpsOf<'_, T>)) -> Self {
        let mut ops = Self::default();
        // SAFETY: `ops` is new, and is returned as the operations of `T`.
        insert_traits(&mut unsafe { OpsOf::new(&mut ops) });
        ops
    }

    /// Adds the operations of `other`.
    ///
    /// # Safety
    /// `other` is for the same type as `self`.
    pub(crate) unsafe fn merge(&mut self, other: &Self) {
        Serde::merge_operations(self, other);
        self.known_traits = self.known_traits.union(other.known_traits);
        self.debug = self.debug.or(other.debug);
        self.clone = self.clone.or(other.clone);
        self.default = self.default.or(other.default);
        self.eq = self.eq.or(other.eq);
        self.hash = self.hash.or(other.hash);
        self.partial_cmp = self.partial_cmp.or(other.partial_cmp);
        self.cmp = self.cmp.or(other.cmp);
    }

    /// The operations of a primitive or `String`, by ID, since generic code cannot test for a trait.
    pub(crate) fn from_common_type(id: TypeId) -> Self {
        let mut ops = Self::default();
        macro_rules! insert_for_types {
            ($method:ident: $($ty:ty),*) => {$(
                if id == TypeId::of::<$ty>() {
// SAFETY: `id` is the type ID of `$ty`, and `ops` is returned for that ID.
                    unsafe { OpsOf::<$ty>::new(&mut ops) }.$method();
                }
            )*};
        }
        insert_for_types!(insert_total_order_traits: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
        insert_for_types!(insert_total_order_traits: bool, char, (), String, &'static str);
        insert_for_types!(insert_partial_order_traits: f32, f64);
        // SAFETY: `ops` is returned as the operations of the type with `id`.
        unsafe { Serde::add_common_operations(&mut ops, id) };
        ops
    }
}

/// Records traits of `T` in the [`Ops`] of a slot of that type.
pub struct OpsOf<'a, T>(pub(crate) &'a mut Ops, PhantomData<fn(T) -> T>);

/// # Safety
/// `value` is a valid `T` that nothing writes to for `'a`.
unsafe fn cast_to_ref<'a, T>(value: Value) -> &'a T {
    // SAFETY: the caller guarantees a valid `T` that nothing writes to for `'a`.
    unsafe { value.cast().as_ref() }
}

// Each closure below is stored as an `unsafe fn`, whose callers pass values of the slot's type.
#[allow(missing_docs, non_snake_case)]
impl<'a, T: Any> OpsOf<'a, T> {
    /// # Safety
    /// `ops` is used only on values of type `T`.
    pub(crate) unsafe fn new(ops: &'a mut Ops) -> Self {
        Self(ops, PhantomData)
    }

    pub(crate) fn insert_trait(&mut self, derive: Derives) -> &mut Self {
        self.0.known_traits = self.0.known_traits.union(derive);
        self
    }

    pub fn Debug(&mut self) -> &mut Self
    where
        T: Debug,
    {
        self.0.debug = Some(Operation::new(|value, f| {
            // SAFETY: callers of this `unsafe fn` pointer pass a borrowed value of the slot's type,
            // `T`.
            unsafe { cast_to_ref::<T>(value) }.fmt(f)
        }));
        self.insert_trait(Derives::Debug)
    }

    pub fn Clone(&mut self) -> &mut Self
    where
        T: Clone,
    {
        // Not a closure, which would add a stack frame to each level of a dev build's recursion.
        unsafe fn clone<T: Clone>(source: Value, destination: Value) {
            // SAFETY: the caller passes a `T` in `source`, and writable memory for one in
            // `destination`.
            unsafe { destination.cast().write(T::clone(cast_to_ref(source))) }
        }
        // SAFETY: `clone::<T>` reads a `T` and writes a `T`.
        unsafe { self.set_clone(clone::<T>) }
    }

    /// # Safety
    /// Given a `T` and memory for one, `clone` writes a `T` to that memory unless it panics.
    pub(crate) unsafe fn set_clone(&mut self, clone: CloneFunction) -> &mut Self {
        self.0.clone = Some(Operation::new(clone));
        self.insert_trait(Derives::Clone)
    }

    pub fn Default(&mut self) -> &mut Self
    where
        T: Default,
    {
        // SAFETY: callers of this `unsafe fn` pointer pass writable memory for the slot's type, `T`.
        self.0.default =
            Some(|destination| catch(|| unsafe { destination.cast().write(T::default()) }));
        self.insert_trait(Derives::Default)
    }

    pub fn PartialEq(&mut self) -> &mut Self
    where
        T: PartialEq,
    {
        // SAFETY: callers of this `unsafe fn` pointer pass borrowed values of the slot's type, `T`.
        self.0.eq = Some(Operation::new(|a, b| unsafe {
            T::eq(cast_to_ref(a), cast_to_ref(b))
        }));
        self.insert_trait(Derives::PartialEq)
    }

    pub fn Eq(&mut self) -> &mut Self
    where
        T: Eq,
    {
        self.PartialEq().insert_trait(Derives::Eq)
    }

    pub fn Hash(&mut self) -> &mut Self
    where
        T: Hash,
    {
        self.0.hash = Some(Operation::new(|value, mut state| {
            // SAFETY: callers of this `unsafe fn` pointer pass a borrowed value of the slot's type,
            // `T`.
            unsafe { cast_to_ref::<T>(value) }.hash(&mut state)
        }));
        self.insert_trait(Derives::Hash)
    }

    pub fn PartialOrd(&mut self) -> &mut Self
    where
        T: PartialOrd,
    {
        // SAFETY: callers of this `unsafe fn` pointer pass borrowed values of the slot's type, `T`.
        self.0.partial_cmp = Some(Operation::new(|a, b| unsafe {
            T::partial_cmp(cast_to_ref(a), cast_to_ref(b))
        }));
        self.PartialEq().insert_trait(Derives::PartialOrd)
    }

    pub fn Ord(&mut self) -> &mut Self
    where
        T: Ord,
    {
        // SAFETY: callers of this `unsafe fn` pointer pass borrowed values of the slot's type, `T`.
        self.0.cmp = Some(Operation::new(|a, b| unsafe {
            T::cmp(cast_to_ref(a), cast_to_ref(b))
        }));
        self.Eq().PartialOrd().insert_trait(Derives::Ord)
    }

    fn insert_partial_order_traits(&mut self) -> &mut Self
    where
        T: Debug + Clone + Default + PartialOrd,
    {
        self.Debug().Clone().Default().PartialOrd()
    }

    fn insert_total_order_traits(&mut self) -> &mut Self
    where
        T: Debug + Clone + Default + Ord + Hash,
    {
        self.insert_partial_order_traits().Ord().Hash()
    }
}

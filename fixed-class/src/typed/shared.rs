//! The counted, locked owner.
//!
//! Invariants:
//! - A `Shared` owns one strong count of its cell. A `Weak` owns one weak count, or is dangling.
//! - The instance behind a handle for `C` is a `C`, once the cell has one. Nothing changes its class.
//! - The cell of a handle for a `local` class is local, and that of an `Object` or a subclass is not.
#![allow(unsafe_code)]

use std::fmt::{self, Debug, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::unique_shared::UniqueShared;
use super::{
    ClassType, Inline, InlineClass, IsA, Obj, Owner, ReadGuard, WriteGuard, erase, get_binding,
};
use crate::Error;
use crate::class::{Class, Header, Instance, LayoutId};
use crate::instance::SharedCell;
use crate::support::lock::LockMode;
use crate::support::unwind::resume;

type Invariant<C> = PhantomData<fn(&C) -> &C>;

/// One of several handles to an instance of `C` or of a subclass, behind a read-write lock.
///
/// For a `local` class it is like an `Rc<RefCell<_>>`, and uses no atomic instruction.
///
/// Handles are equal, and hash alike, when they lead to the same instance. A panic under the lock
/// does not poison it. Guards follow the rules of a `RefCell` on one thread, where a conflict
/// panics, and those of a `RwLock` between threads, where it blocks.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Counter { pub count: u32 }
///
/// let counter = Shared::new(Counter::new(0));
/// let other = counter.clone();
/// std::thread::spawn(move || *other.write().count_mut() += 1).join().unwrap();
/// assert_eq!(counter.read().count(), &1);
/// ```
#[repr(transparent)]
pub struct Shared<C: ClassType + ?Sized>(pub(crate) SharedCell, pub(crate) Invariant<C>);

/// A handle that does not keep its [`Shared`] instance alive.
///
/// ```
/// # use fixed_class::{Weak, prelude::*};
/// # #[class] pub struct Node {}
/// let node = Shared::new(Node::new());
/// let weak: Weak<Object> = Shared::downgrade(&node).upcast();
/// assert!(weak.upgrade().is_some());
/// drop(node);
/// assert!(weak.upgrade().is_none() && Weak::<Node>::new().upgrade().is_none());
/// ```
pub struct Weak<C: ClassType + ?Sized>(SharedCell, Invariant<C>);

/// Whether the instances of `C` are local, or `None` for `Instance`, which has both kinds.
#[inline(always)]
pub(crate) fn get_static_locality<C: ClassType + ?Sized>() -> Option<bool> {
    const {
        if C::SHAPE.key == Instance::SHAPE.key {
            None
        } else {
            Some(C::SHAPE.is_local)
        }
    }
}

/// # Safety
/// The caller has a handle for `C` to `cell`.
#[inline(always)]
pub(super) unsafe fn is_local<C: ClassType + ?Sized>(cell: SharedCell) -> bool {
    match get_static_locality::<C>() {
        Some(is_local) => is_local,
        // SAFETY: the caller has a handle to `cell`.
        None => unsafe { cell.is_local() },
    }
}

macro_rules! implement_handle {
    ($($handle:ident),*) => {$(
        // SAFETY: a class that is `Send` is not local, so its cell has atomic counts and a lock.
        unsafe impl<C: ClassType + Send + Sync + ?Sized> Send for $handle<C> {}
        // SAFETY: as for `Send`, the cell has atomic counts and a lock.
        unsafe impl<C: ClassType + Send + Sync + ?Sized> Sync for $handle<C> {}

        impl<C: ClassType + ?Sized> $handle<C> {
            /// The same handle, as one to an ancestor.
            #[inline(always)]
            pub fn upcast<A: ClassType + ?Sized>(self) -> $handle<A>
            where
                C: IsA<A>,
            {
                $handle(ManuallyDrop::new(self).0, PhantomData)
            }

            /// Whether both refer to one instance, whatever their static classes are.
            #[inline(always)]
            pub fn ptr_eq<D: ClassType + ?Sized>(this: &Self, other: &$handle<D>) -> bool {
                this.0 == other.0
            }
        }

        impl<C: ClassType + ?Sized> PartialEq for $handle<C> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<C: ClassType + ?Sized> Eq for $handle<C> {}

        impl<C: ClassType + ?Sized> Hash for $handle<C> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }
    )*};
}

implement_handle!(Shared, Weak);

impl<C: ClassType + ?Sized> Shared<C> {
    /// Shares an instance, which moves into the allocation that holds the counts.
    ///
    /// To allocate only once, use `make!(shared ..)`, or convert an [`Inline`]:
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Counter { pub count: u32 }
    /// let first = Shared::from(Counter::inline(1));
    /// let second = make!(shared Counter { count: 2 });
    /// assert_eq!(first.read().count() + second.read().count(), 3);
    /// ```
    #[inline]
    pub fn new(object: Obj<C>) -> Self {
        UniqueShared::into_shared(UniqueShared::from_owner(object))
    }

    /// Shares an instance that holds a weak handle to itself, or gives one to its children.
    ///
    /// ```
    /// # use fixed_class::{Weak, prelude::*};
    /// #[class]
    /// pub struct Node { pub me: Weak<Self> }
    ///
    /// let node = Shared::new_cyclic(|me| Node::new(me.clone()));
    /// assert!(Shared::ptr_eq(&node, &node.read().me().upgrade().unwrap()));
    /// ```
    pub fn new_cyclic(make: impl FnOnce(&Weak<C>) -> Obj<C>) -> Self {
        let weak = Weak::allocate();
        let object = make(&weak);
        // SAFETY: `weak` is the creator's handle, and every other one is for `C` or an ancestor.
        unsafe { weak.publish(object) }
    }

    /// Waits until no other thread is writing. A thread that already has a [`ReadGuard`] of the
    /// instance never waits.
    ///
    /// # Panics
    /// If this thread has a [`WriteGuard`] of the instance.
    #[inline(always)]
    #[track_caller]
    pub fn read(&self) -> ReadGuard<'_, C> {
        // SAFETY: `self` is a strong handle, and the guard has the mode of the borrow.
        unsafe {
            match self.0.borrow(LockMode::Read, self.is_local()) {
                Some(borrow) => ReadGuard::new(borrow),
                None => panic_on_conflict(self.0, LockMode::Read),
            }
        }
    }

    /// Waits until no other thread is reading or writing.
    ///
    /// # Panics
    /// If this thread has a [`ReadGuard`] or a [`WriteGuard`] of the instance.
    #[inline(always)]
    #[track_caller]
    pub fn write(&self) -> WriteGuard<'_, C> {
        // SAFETY: `self` is a strong handle, and the guard has the mode of the borrow.
        unsafe {
            match self.0.borrow(LockMode::Write, self.is_local()) {
                Some(borrow) => WriteGuard::new(borrow),
                None => panic_on_conflict(self.0, LockMode::Write),
            }
        }
    }

    /// [`read`](Self::read), or `None` instead of waiting or panicking.
    #[inline]
    pub fn try_read(&self) -> Option<ReadGuard<'_, C>> {
        // SAFETY: `self` is a strong handle, and the guard has the mode of the borrow.
        unsafe {
            self.0
                .try_borrow(LockMode::Read, self.is_local())
                .map(|borrow| ReadGuard::new(borrow))
        }
    }

    /// [`write`](Self::write), or `None` instead of waiting or panicking.
    #[inline]
    pub fn try_write(&self) -> Option<WriteGuard<'_, C>> {
        // SAFETY: `self` is a strong handle, and the guard has the mode of the borrow.
        unsafe {
            self.0
                .try_borrow(LockMode::Write, self.is_local())
                .map(|borrow| WriteGuard::new(borrow))
        }
    }

    /// The instance's real class. It takes no lock.
    #[inline]
    pub fn class(&self) -> Class {
        self.get_layout_id().get_layout().class
    }

    /// The same handle, as one to a `D`, or given back if the instance is not one. It takes no lock.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Node {}
    /// let object: Shared<Object> = Shared::new(Node::new()).upcast();
    /// assert_eq!(object.class().name(), "Node");
    /// assert!(object.downcast::<Node>().is_ok());
    /// ```
    #[inline]
    pub fn downcast<D: ClassType + ?Sized>(self) -> Result<Shared<D>, Self> {
        if self.get_layout_id().is::<D>() {
            Ok(Shared(ManuallyDrop::new(self).0, PhantomData))
        } else {
            Err(self)
        }
    }

    /// A weak handle to the same instance.
    #[inline]
    pub fn downgrade(this: &Self) -> Weak<C> {
        // SAFETY: `this` is a handle to the cell.
        unsafe { this.0.add_weak(this.is_local()) };
        Weak(this.0, PhantomData)
    }

    /// The instance, if this is its only strong handle.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Node {}
    /// assert!(Shared::try_unwrap(Shared::new(Node::new())).is_ok());
    /// ```
    pub fn try_unwrap(this: Self) -> Result<Obj<C>, Self> {
        let this = ManuallyDrop::new(this);
        // SAFETY: `this` is a strong handle, and is not dropped if it is given up. The instance is a `C`.
        unsafe {
            match this.0.try_take_instance() {
                Some(allocation) => Ok(Obj::from_storage(allocation)),
                None => Err(ManuallyDrop::into_inner(this)),
            }
        }
    }

    /// [`Obj::migrate`], under the write lock.
    ///
    /// # Panics
    /// If this thread has a guard of the instance.
    #[track_caller]
    pub fn migrate(this: &Self) -> Result<(), Error> {
        let mut guard = this.write();
        // SAFETY: `guard` has a write access to the cell, and no reference has come from it.
        unsafe { this.0.migrate(&mut guard.borrow) }.map(resume)
    }

    pub(crate) fn upcast_to_root(self) -> Shared<Instance> {
        Shared(ManuallyDrop::new(self).0, PhantomData)
    }

    /// The ID of a layout of the instance's class.
    #[inline(always)]
    pub(crate) fn get_layout_id(&self) -> LayoutId {
        // SAFETY: `self` is a strong handle.
        unsafe { self.0.get_layout_id() }
    }

    #[inline(always)]
    fn is_local(&self) -> bool {
        // SAFETY: `self` is a handle for `C` to the cell.
        unsafe { is_local::<C>(self.0) }
    }
}

impl<C: ClassType + ?Sized> Clone for Shared<C> {
    #[inline(always)]
    fn clone(&self) -> Self {
        // SAFETY: `self` is a strong handle.
        unsafe { self.0.add_strong(self.is_local()) };
        Self(self.0, PhantomData)
    }
}

impl<C: ClassType + ?Sized> Drop for Shared<C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` is a strong handle, and is not used again.
        unsafe { self.0.release_strong(self.is_local()) }
    }
}

/// # Safety
/// The caller has a strong handle to `cell`.
#[cold]
#[track_caller]
unsafe fn panic_on_conflict(cell: SharedCell, requested_mode: LockMode) -> ! {
    // SAFETY: the caller has a strong handle.
    let (layout_id, held_mode) = unsafe { (cell.get_layout_id(), cell.get_held_mode()) };
    let class = layout_id.get_layout().class;
    let operation = match requested_mode {
        LockMode::Read => "reading",
        LockMode::Write => "writing",
    };
    let guard_type = match held_mode {
        LockMode::Read => "ReadGuard",
        LockMode::Write => "WriteGuard",
    };
    panic!(
        "cannot lock a `Shared` instance of `{class}` for {operation}: this thread holds a `{guard_type}` of it; drop that guard first"
    )
}

impl<C: ClassType + ?Sized> Weak<C> {
    /// A handle that has no instance.
    pub const fn new() -> Self {
        Self(SharedCell::DANGLING, PhantomData)
    }

    /// A strong handle, if the instance is still alive.
    #[inline]
    pub fn upgrade(&self) -> Option<Shared<C>> {
        let cell = self.get_cell()?;
        // SAFETY: `self` is a handle for `C` to the cell.
        let is_alive = unsafe { cell.try_add_strong(is_local::<C>(cell)) };
        is_alive.then(|| Shared(cell, PhantomData))
    }

    /// The creator's handle to a cell that has no instance yet, with the capacity for exactly a `C`.
    pub(crate) fn allocate() -> Self {
        let is_local = get_static_locality::<C>().unwrap_or(false);
        Self(
            SharedCell::allocate(Header::new(get_binding::<C>().layout), is_local),
            PhantomData,
        )
    }

    /// Gives the cell its instance.
    ///
    /// # Safety
    /// `self` is from [`Self::allocate`], and `object` is of the class of every handle to the cell.
    pub(crate) unsafe fn publish(self, object: Obj<C>) -> Shared<C> {
        let cell = ManuallyDrop::new(self).0;
        // SAFETY: the cell has no instance. If `object` is local, every handle is for a local class
        // or for `Instance`, so none has left this thread.
        unsafe {
            if erase(&*object).class().is_local() {
                cell.mark_local();
            }
            cell.publish(Obj::into_storage(object));
        }
        Shared(cell, PhantomData)
    }

    /// Another handle to a cell that has no instance yet.
    ///
    /// # Safety
    /// The cell is never given an instance that is not a `D`. If `D` is local, there is no handle for
    /// a class that is not; and if `D` is an `Object`, there is none for a local class.
    pub(crate) unsafe fn clone_as<D: ClassType + ?Sized>(&self) -> Weak<D> {
        if get_static_locality::<D>() == Some(true) {
            // SAFETY: the caller guarantees that no handle is `Send`, so this thread has them all.
            unsafe { self.0.mark_local() };
        }
        Weak(ManuallyDrop::new(self.clone()).0, PhantomData)
    }

    #[inline(always)]
    fn get_cell(&self) -> Option<SharedCell> {
        (self.0 != SharedCell::DANGLING).then_some(self.0)
    }
}

impl<C: ClassType + ?Sized> Clone for Weak<C> {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(cell) = self.get_cell() {
            // SAFETY: `self` is a handle for `C` to the cell.
            unsafe { cell.add_weak(is_local::<C>(cell)) };
        }
        Self(self.0, PhantomData)
    }
}

impl<C: ClassType + ?Sized> Drop for Weak<C> {
    #[inline]
    fn drop(&mut self) {
        if let Some(cell) = self.get_cell() {
            // SAFETY: `self` is a handle for `C` to the cell, and is not used again.
            unsafe { cell.release_weak(is_local::<C>(cell)) };
        }
    }
}

impl<C: InlineClass + ?Sized> From<Inline<C>> for Shared<C> {
    #[inline(always)]
    fn from(instance: Inline<C>) -> Self {
        UniqueShared::into_shared(UniqueShared::from_owner(instance))
    }
}

impl<C: ClassType + ?Sized> Default for Weak<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: crate::DefaultClass + ?Sized> Default for Shared<C> {
    fn default() -> Self {
        Self::new(Obj::default())
    }
}

impl<C: ClassType + ?Sized> From<Obj<C>> for Shared<C> {
    fn from(object: Obj<C>) -> Self {
        Self::new(object)
    }
}

impl<C: ClassType + Debug + ?Sized> Debug for Shared<C> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.try_read() {
            Some(guard) => guard.fmt(f),
            None => write!(f, "{} {{ <locked> }}", self.class()),
        }
    }
}

impl<C: ClassType + Display + ?Sized> Display for Shared<C> {
    #[track_caller]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.read().fmt(f)
    }
}

impl<C: ClassType + ?Sized> Debug for Weak<C> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("(Weak)")
    }
}

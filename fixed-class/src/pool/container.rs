//! The typed interface of a pool.
//!
//! Invariant: every instance in a `Pool<C>` is a `C`.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::UnwindSafe;

use super::directory::Directory;
use super::store::{Store, drop_and_resume};
use super::{Key, Vacancy};
use crate::Error;
use crate::class::Class;
use crate::support::unwind::{catch, resume};
use crate::typed::derive::to_owned;
use crate::typed::{ClassType, CloneClass, IsA, Obj, Owner};

/// Instances of `C` and of any subclass, stored contiguously and grouped by class, each with a
/// [`Key`].
///
/// Inserting, finding and removing take constant time, and no instance has an allocation of its
/// own. Instances move when the pool changes; their keys stay valid.
///
/// ```
/// use fixed_class::{Key, Pool, prelude::*};
///
/// #[class]
/// pub struct Unit { pub health: i64 }
///
/// #[class(extends(Unit))]
/// pub struct Archer { pub target: Key<Unit> }
///
/// let mut units = Pool::<Unit>::new();
/// let victim = units.insert(Unit::inline(10));
/// let archer = units.insert(Archer::inline(5, victim));
///
/// let target = *units[archer].target();
/// *units[target].health_mut() -= 3;
/// assert_eq!(units.remove(victim).unwrap().health(), &7);
/// assert!(units.get(target).is_none());
/// ```
pub struct Pool<C: ClassType + ?Sized> {
    pub(super) store: Store,
    class: PhantomData<fn(&C) -> &C>,
}

// SAFETY: a `Pool<C>` uniquely owns its instances. A class that is `Send` is not local, and neither
// are its subclasses.
unsafe impl<C: ClassType + Send + ?Sized> Send for Pool<C> {}
// SAFETY: a `&Pool<C>` gives only shared access to its instances. A class that is `Sync` is not
// local, and neither are its subclasses.
unsafe impl<C: ClassType + Sync + ?Sized> Sync for Pool<C> {}

impl<C: ClassType + ?Sized> UnwindSafe for Pool<C> {}

impl<C: ClassType + ?Sized> Pool<C> {
    /// An empty pool, which has not allocated.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// assert!(Pool::<Object>::new().is_empty());
    /// ```
    pub const fn new() -> Self {
        Self::with_directory(Directory::new())
    }

    const fn with_directory(directory: Directory) -> Self {
        Self {
            store: Store::new(directory),
            class: PhantomData,
        }
    }

    /// An empty pool that can hold `capacity` instances of exactly `C`; see
    /// [`reserve`](Self::reserve).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// let units = Pool::<Unit>::with_capacity(1000);
    /// ```
    pub fn with_capacity(capacity: usize) -> Self {
        let mut pool = Self::new();
        pool.reserve(Class::of::<C>(), capacity);
        pool
    }

    /// Reserves capacity for `additional` instances of exactly `class`, in its current layout. If the
    /// pool cannot hold such instances, as for an abstract class, it reserves capacity only for their
    /// keys.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Archer {}
    /// Pool::<Object>::new().reserve(Class::of::<Archer>(), 1000);
    /// ```
    pub fn reserve(&mut self, class: Class, additional: usize) {
        let can_hold = !class.is_abstract() && class.is_subclass_of(Class::of::<C>());
        self.store
            .reserve(can_hold.then(|| class.layout()), additional);
    }

    /// The capacity for instances of exactly `class`, in its current layout.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// assert!(Pool::<Unit>::with_capacity(1000).capacity(Class::of::<Unit>()) >= 1000);
    /// ```
    pub fn capacity(&self, class: Class) -> usize {
        self.store.capacity(class.layout())
    }

    /// Frees unused capacity, except for the 12 bytes for each removed instance that keep its key
    /// stale.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// Pool::<Unit>::with_capacity(1000).shrink_to_fit();
    /// ```
    pub fn shrink_to_fit(&mut self) {
        self.store.shrink_to_fit();
    }

    /// The number of instances.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// assert_eq!(Pool::<Unit>::from_iter([Unit::inline()]).len(), 1);
    /// ```
    #[inline]
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no instances.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// assert!(Pool::<Object>::default().is_empty());
    /// ```
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Inserts an [`Inline`](crate::Inline), which needs no allocation of its own, or an [`Obj`].
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// let mut pool = Pool::<Object>::new();
    /// let unit: Key<Unit> = pool.insert(Unit::inline(10));
    /// let imp: Key<Object> = pool.insert(Class::define("Imp").commit()?.make()?);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline(always)]
    pub fn insert<O: Owner<Class: IsA<C>>>(&mut self, instance: O) -> Key<O::Class> {
        let instance = ManuallyDrop::new(instance);
        let key = match self.store.directory.try_allocate_key() {
            Ok(key) => key,
            Err(panic) => drop_and_resume(ManuallyDrop::into_inner(instance), panic),
        };
        // SAFETY: `try_allocate_key` has just returned `key`, so it has no location and is not
        // released.
        unsafe { self.store.insert(key, instance) };
        key.into_typed()
    }

    /// Inserts an instance that needs its own key.
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Unit { pub leader: Key<Unit> }
    /// let mut units = Pool::<Unit>::new();
    /// let chief = units.insert_with_key(Unit::inline);
    /// assert_eq!(units[chief].leader(), &chief);
    /// ```
    #[inline]
    pub fn insert_with_key<D: IsA<C> + ?Sized, O: Owner<Class = D>>(
        &mut self,
        construct: impl FnOnce(Key<D>) -> O,
    ) -> Key<D> {
        let Ok(key) = self.try_insert_with_key(|key| Ok::<O, Infallible>(construct(key)));
        key
    }

    /// [`insert_with_key`](Self::insert_with_key), for a constructor that can fail. If it fails or
    /// panics, the key that was passed to it is stale.
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Unit { pub leader: Key<Unit> }
    /// let mut units = Pool::<Unit>::new();
    /// let chief = units.try_insert_with_key(Unit::try_new)?;
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn try_insert_with_key<D: IsA<C> + ?Sized, O: Owner<Class = D>, E>(
        &mut self,
        construct: impl FnOnce(Key<D>) -> Result<O, E>,
    ) -> Result<Key<D>, E> {
        let key = resume(self.store.directory.try_allocate_key());
        let result = catch(|| construct(key.into_typed()));
        if !matches!(result, Ok(Ok(_))) {
            self.store.directory.release(key);
        }
        let instance = resume(result)?;
        // SAFETY: `try_allocate_key` returned `key`, and it is released only if `construct` fails.
        unsafe { self.store.insert(key, ManuallyDrop::new(instance)) };
        Ok(key.into_typed())
    }

    /// Removes the instance of `key` and moves it to the heap. To drop it, [`delete`](Self::delete)
    /// is faster.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// let mut units = Pool::<Unit>::new();
    /// let unit = units.insert(Unit::inline(10));
    /// assert_eq!(units.remove(unit).unwrap().health(), &10);
    /// assert!(units.remove(unit).is_none());
    /// ```
    #[inline]
    pub fn remove<D: ClassType + ?Sized>(&mut self, key: Key<D>) -> Option<Obj<D>> {
        let (location, _) = self.find(key)?;
        // SAFETY: `find` has just returned `location` for `key`, and checked that the instance is a
        // `D`.
        Some(unsafe { Obj::from_storage(self.store.take(key.raw, location)) })
    }

    /// Drops the instance of `key` in place, with no allocation. Returns whether the pool contained
    /// it.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// let mut units = Pool::<Unit>::new();
    /// let unit = units.insert(Unit::inline());
    /// assert!(units.delete(unit) && !units.delete(unit));
    /// ```
    #[inline]
    pub fn delete<D: ClassType + ?Sized>(&mut self, key: Key<D>) -> bool {
        let Some((location, instance)) = self.find(key) else {
            return false;
        };
        // SAFETY: `find` has just returned `location` and `instance` for `key`.
        unsafe { self.store.delete(key.raw, location, instance) };
        true
    }

    /// Drops the instances for which `keep` returns `false`. The others keep their order.
    ///
    /// If `keep` panics, the instances that it has not rejected stay in the pool. If a drop panics,
    /// the panic resumes after all instances have been visited.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// let mut units: Pool<Unit> = [3, 0, 5].map(Unit::inline).into_iter().collect();
    /// units.retain(|_, unit| *unit.health() > 0);
    /// assert_eq!(units.len(), 2);
    /// ```
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Key<C>, &mut C) -> bool) {
        self.store.retain(|key, instance| {
            // SAFETY: `insert` and `restore` accept only instances of `C`, and `instance` is an exclusive
            // borrow.
            keep(key.into_typed(), unsafe { &mut *C::from_erased(instance) })
        });
    }

    /// Drops every instance, and keeps the memory. All keys become stale.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// let mut units = Pool::<Unit>::from_iter([Unit::inline()]);
    /// units.clear();
    /// assert!(units.is_empty());
    /// ```
    pub fn clear(&mut self) {
        self.store.clear();
    }

    /// Applies [`Obj::migrate`] to every instance. Keys stay valid.
    ///
    /// An instance whose migration fails is unchanged, and the others are still migrated. The error
    /// has the number of failures and the first of them.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// let mut units = Pool::<Unit>::new();
    /// let unit = units.insert(Unit::inline());
    /// Class::of::<Unit>().redefine().slot("mana", 5_u32).commit()?;
    /// units.migrate()?;
    /// assert_eq!(units[unit].slot::<u32>("mana")?, &5);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn migrate(&mut self) -> Result<(), Error> {
        self.store.migrate()
    }

    /// The vacant entries. With the keys of [`iter`](Self::iter), they determine which keys the pool
    /// allocates next.
    pub(crate) fn list_vacancies(&self) -> Vec<Vacancy> {
        self.store.directory.list_vacancies()
    }

    /// Rebuilds a pool from `keys` and `vacancies`, which may be untrusted. `instances` must yield
    /// one instance for each key.
    pub(crate) fn restore(
        keys: impl IntoIterator<Item = Key<C>>,
        instances: impl IntoIterator<Item = Obj<C>>,
        vacancies: &[Vacancy],
    ) -> Result<Self, Error> {
        let keys = Vec::from_iter(keys.into_iter().map(|key| key.raw));
        let mut pool = Self::with_directory(Directory::restore(&keys, vacancies)?);
        for (&key, instance) in keys.iter().zip(instances) {
            // SAFETY: `Directory::restore` allocated each of `keys`, and checked that none repeats.
            unsafe { pool.store.insert(key, ManuallyDrop::new(instance)) };
        }
        assert_eq!(pool.len(), keys.len(), "each key needs an instance");
        Ok(pool)
    }
}

impl<C: ClassType + ?Sized> Default for Pool<C> {
    fn default() -> Self {
        Self::new()
    }
}

/// The clone has the same keys, and allocates the same keys next.
impl<C: CloneClass + ?Sized> Clone for Pool<C> {
    fn clone(&self) -> Self {
        Self::restore(
            self.keys(),
            self.values().map(to_owned),
            &self.list_vacancies(),
        )
        .expect("a pool's own keys are valid")
    }
}

impl<C: ClassType + Debug + ?Sized> Debug for Pool<C> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

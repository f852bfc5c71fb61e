//! Lookup of instances by key.
//!
//! A key's class is always checked, since the key may be forged or come from another pool. The
//! `unsafe` code relies on the invariants in `container.rs` and `store.rs`.
#![allow(unsafe_code)]

use std::any::{TypeId, type_name};
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;

use super::directory::Location;
use super::{Key, Pool};
use crate::class::Instance;
use crate::typed::ClassType;
use crate::{Error, ErrorKind};

impl<C: ClassType + ?Sized> Pool<C> {
    /// The location and address of the instance of `key`, if it exists and is a `D`.
    #[inline(always)]
    pub(super) fn find<D: ClassType + ?Sized>(
        &self,
        key: Key<D>,
    ) -> Option<(Location, NonNull<Instance>)> {
        let (location, instance) = self.store.find(key.raw)?;
        // SAFETY: `Store::find` returns an initialised instance, which cannot move while `self` is
        // borrowed.
        let has_class =
            TypeId::of::<D>() == TypeId::of::<C>() || unsafe { instance.as_ref() }.is::<D>();
        has_class.then_some((location, instance))
    }

    #[inline(always)]
    fn find_pointer<D: ClassType + ?Sized>(&self, key: Key<D>) -> Option<*mut D> {
        Some(D::from_erased(self.find(key)?.1.as_ptr()))
    }

    /// Whether the pool contains the instance of `key`.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// let mut units = Pool::<Unit>::new();
    /// let unit = units.insert(Unit::inline());
    /// assert!(units.contains_key(unit));
    /// ```
    #[inline]
    pub fn contains_key<D: ClassType + ?Sized>(&self, key: Key<D>) -> bool {
        self.find(key).is_some()
    }

    /// The instance of `key`, or `None` if the pool does not contain it. `pool[key]` panics instead.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// let mut units = Pool::<Unit>::new();
    /// let unit = units.insert(Unit::inline(10));
    /// assert_eq!(units.get(unit).unwrap().health(), &10);
    /// ```
    #[inline]
    pub fn get<D: ClassType + ?Sized>(&self, key: Key<D>) -> Option<&D> {
        // SAFETY: `find` checked that the instance is a `D`, and it cannot move while `self` is
        // borrowed.
        self.find_pointer(key).map(|instance| unsafe { &*instance })
    }

    /// The mutable form of [`get`](Self::get).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// let mut units = Pool::<Unit>::new();
    /// let unit = units.insert(Unit::inline(10));
    /// units.get_mut(unit).unwrap().set_health(0);
    /// ```
    #[inline]
    pub fn get_mut<D: ClassType + ?Sized>(&mut self, key: Key<D>) -> Option<&mut D> {
        // SAFETY: `find` checked that the instance is a `D`, and the result borrows `self`
        // exclusively.
        self.find_pointer(key)
            .map(|instance| unsafe { &mut *instance })
    }

    /// Borrows two instances mutably. Returns `None` if either is missing or the keys are equal.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// # #[class(extends(Unit))] pub struct Leech {}
    /// let mut units = Pool::<Unit>::new();
    /// let (leech, host) = (units.insert(Leech::inline(1)), units.insert(Unit::inline(10)));
    /// let (leech, host) = units.get_pair_mut(leech, host).unwrap();
    /// *leech.health_mut() += std::mem::take(host.health_mut());
    /// ```
    #[inline]
    pub fn get_pair_mut<A: ClassType + ?Sized, B: ClassType + ?Sized>(
        &mut self,
        first: Key<A>,
        second: Key<B>,
    ) -> Option<(&mut A, &mut B)> {
        let pair = (self.find_pointer(first)?, self.find_pointer(second)?);
        // SAFETY: `find` checked both classes, different keys have different instances, and the
        // result borrows `self` exclusively.
        (first.raw != second.raw).then(|| unsafe { (&mut *pair.0, &mut *pair.1) })
    }

    /// Borrows several instances mutably. Returns `None` if any is missing or two `keys` are equal.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i64 }
    /// let mut units = Pool::<Unit>::new();
    /// let [a, b] = [1, 2].map(|health| units.insert(Unit::inline(health)));
    /// assert!(units.get_disjoint_mut([a, b]).is_some());
    /// assert!(units.get_disjoint_mut([a, b, a]).is_none());
    /// ```
    #[inline]
    pub fn get_disjoint_mut<D: ClassType + ?Sized, const N: usize>(
        &mut self,
        keys: [Key<D>; N],
    ) -> Option<[&mut D; N]> {
        let pointers = keys.map(|key| self.find_pointer(key));
        if (0..N).any(|index| pointers[index].is_none() || keys[..index].contains(&keys[index])) {
            return None;
        }
        // SAFETY: `find` checked each class, the keys are distinct and so are their instances, and
        // the result borrows `self` exclusively.
        Some(pointers.map(|instance| unsafe { &mut *instance.expect("all were found") }))
    }

    /// Converts `key` to a `Key<D>`, if its instance exists and is a `D`.
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Archer {}
    /// let mut pool = Pool::<Object>::new();
    /// let archer = pool.insert(Archer::inline());
    /// assert_eq!(pool.downcast_key::<Archer>(archer.upcast::<Object>()), Some(archer));
    /// ```
    #[inline]
    pub fn downcast_key<D: ClassType + ?Sized>(&self, key: Key<impl ?Sized>) -> Option<Key<D>> {
        Some(key.raw.into_typed()).filter(|&key| self.contains_key(key))
    }
}

impl<C: ClassType + ?Sized, D: ClassType + ?Sized> Index<Key<D>> for Pool<C> {
    type Output = D;

    #[inline]
    fn index(&self, key: Key<D>) -> &D {
        match self.get(key) {
            Some(instance) => instance,
            None => panic_on_missing_key(key),
        }
    }
}

impl<C: ClassType + ?Sized, D: ClassType + ?Sized> IndexMut<Key<D>> for Pool<C> {
    #[inline]
    fn index_mut(&mut self, key: Key<D>) -> &mut D {
        match self.get_mut(key) {
            Some(instance) => instance,
            None => panic_on_missing_key(key),
        }
    }
}

#[cold]
pub(crate) fn create_stale_key_error<D: ?Sized>(key: Key<D>) -> Error {
    let message = format!(
        "the pool has no `{}` for {key:?}: it was removed, or the key is not this pool's",
        type_name::<D>()
    );
    Error::new(ErrorKind::StaleKey, message)
}

#[cold]
#[track_caller]
fn panic_on_missing_key<D: ?Sized>(key: Key<D>) -> ! {
    panic!("{}", create_stale_key_error(key))
}

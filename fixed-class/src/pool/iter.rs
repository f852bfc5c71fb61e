//! The iterators over a pool.
//!
//! Invariant: every instance that an iterator's cursor yields is a `C`, and the pool is borrowed for
//! `'a`, exclusively if the items are mutable references.
#![allow(unsafe_code)]

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::vec;

use super::cursor::Cursor;
use super::key::RawKey;
use super::{Key, Pool};
use crate::class::{Class, Instance};
use crate::typed::{ClassType, IsA, Obj, Owner};

macro_rules! define_borrowing_iterators {
    ($($(#[$docs:meta])* $name:ident: $item:ty = |$key:pat_param, $instance:pat_param| $expression:expr;)*) => {$(
        $(#[$docs])*
        #[must_use = "iterators are lazy"]
        pub struct $name<'a, C: ClassType + ?Sized> {
            cursor: Cursor<'a>,
            items: PhantomData<$item>,
        }

        impl<'a, C: ClassType + ?Sized> $name<'a, C> {
            /// # Safety
            /// Every instance of `cursor` is a `C`, and is borrowed for `'a` as the item type requires.
            #[inline(always)]
            unsafe fn new(cursor: Cursor<'a>) -> Self {
                Self { cursor, items: PhantomData }
            }

            /// # Safety
            /// This iterator's cursor yielded `instance`, and no other item is created from it.
            #[inline(always)]
            unsafe fn create_item((key, instance): (RawKey, NonNull<Instance>)) -> $item {
                let ($key, $instance) = (key.into_typed::<C>(), C::from_erased(instance.as_ptr()));
                // SAFETY: the caller of `new` guaranteed the class and the borrow of `instance`, and
                // the caller of this function that no other item refers to it.
                #[allow(unused_unsafe)]
                unsafe { $expression }
            }
        }

        impl<'a, C: ClassType + ?Sized> Iterator for $name<'a, C> {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<$item> {
                // SAFETY: `self.cursor` yields each instance once.
                self.cursor.next().map(|entry| unsafe { Self::create_item(entry) })
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.cursor.size_hint()
            }

            fn count(self) -> usize {
                self.len()
            }

            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(self, initial: B, mut step: F) -> B {
                self.cursor.fold(initial, |accumulator, entry| {
                    // SAFETY: `self.cursor` yields each instance once.
                    step(accumulator, unsafe { Self::create_item(entry) })
                })
            }
        }

        impl<C: ClassType + ?Sized> ExactSizeIterator for $name<'_, C> {}
        impl<C: ClassType + ?Sized> FusedIterator for $name<'_, C> {}

        #[cfg(feature = "rayon")]
        impl<C: ClassType + ?Sized> super::parallel::Split for $name<'_, C> {
            fn split_by_group(self) -> Vec<Self> {
                // SAFETY: the cursors are disjoint parts of `self.cursor`, which is consumed.
                self.cursor.split_by_group().map(|cursor| unsafe { Self::new(cursor) }).collect()
            }

            fn split_off_front(&mut self) -> Option<Self> {
                // SAFETY: the instances of the new cursor are removed from `self.cursor`.
                self.cursor.split_off_front().map(|cursor| unsafe { Self::new(cursor) })
            }
        }

        #[cfg(feature = "rayon")]
        impl<'a, C: ClassType + ?Sized> rayon::iter::IntoParallelIterator for $name<'a, C>
        where
            $item: Send,
        {
            type Iter = super::Parallel<Self>;
            type Item = $item;

            fn into_par_iter(self) -> Self::Iter {
                super::Parallel(self)
            }
        }
    )*};
}

define_borrowing_iterators! {
    /// The keys and instances of a pool, from [`Pool::iter`].
    Iter: (Key<C>, &'a C) = |key, instance| (key, &*instance);
    /// The keys and mutable instances of a pool, from [`Pool::iter_mut`].
    IterMut: (Key<C>, &'a mut C) = |key, instance| (key, &mut *instance);
    /// The keys of a pool, from [`Pool::keys`].
    Keys: Key<C> = |key, _| key;
    /// The instances of a pool, from [`Pool::values`].
    Values: &'a C = |_, instance| &*instance;
    /// The mutable instances of a pool, from [`Pool::values_mut`].
    ValuesMut: &'a mut C = |_, instance| &mut *instance;
}

macro_rules! impl_clone {
    ($($name:ident)*) => {$(
        impl<C: ClassType + ?Sized> Clone for $name<'_, C> {
            fn clone(&self) -> Self {
                // SAFETY: the items are keys or shared references, so two iterators may yield the
                // same ones.
                unsafe { Self::new(self.cursor.clone()) }
            }
        }
    )*};
}

impl_clone!(Iter Keys Values);

impl<'a, C: ClassType + ?Sized> Values<'a, C> {
    pub(crate) fn into_cursor(self) -> Cursor<'a> {
        self.cursor
    }
}

impl<'a, C: ClassType + ?Sized> ValuesMut<'a, C> {
    pub(crate) fn into_cursor(self) -> Cursor<'a> {
        self.cursor
    }
}

impl<C: ClassType + ?Sized> Pool<C> {
    /// Every key with its instance, grouped by class. The order depends only on the sequence of calls
    /// on the pool, so it is the same on every run.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i32 }
    /// let mut units = Pool::<Unit>::new();
    /// let only = units.insert(Unit::inline(3));
    /// for (key, unit) in &units {
    ///     assert_eq!((key, unit.health()), (only, &3));
    /// }
    /// ```
    #[inline]
    pub fn iter(&self) -> Iter<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed.
        unsafe { Iter::new(self.store.create_cursor(None)) }
    }

    /// The mutable form of [`iter`](Self::iter).
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Unit { pub leader: Key<Unit> }
    /// # let mut units = Pool::<Unit>::from_iter([Unit::inline(Key::null())]);
    /// units.iter_mut().for_each(|(key, unit)| unit.set_leader(key));
    /// ```
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed exclusively.
        unsafe { IterMut::new(self.store.create_cursor(None)) }
    }

    /// Every key, in the order of [`iter`](Self::iter).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// let mut units = Pool::<Unit>::new();
    /// let only = units.insert(Unit::inline());
    /// assert!(units.keys().eq([only]));
    /// ```
    #[inline]
    pub fn keys(&self) -> Keys<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed.
        unsafe { Keys::new(self.store.create_cursor(None)) }
    }

    /// Every instance, in the order of [`iter`](Self::iter).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i32 }
    /// let units: Pool<Unit> = (1..=3).map(Unit::inline).collect();
    /// assert_eq!(units.values().map(|unit| unit.health()).sum::<i32>(), 6);
    /// ```
    #[inline]
    pub fn values(&self) -> Values<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed.
        unsafe { Values::new(self.store.create_cursor(None)) }
    }

    /// The mutable form of [`values`](Self::values).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i32 }
    /// let mut units: Pool<Unit> = (1..=3).map(Unit::inline).collect();
    /// units.values_mut().for_each(|unit| unit.set_health(10));
    /// ```
    #[inline]
    pub fn values_mut(&mut self) -> ValuesMut<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed exclusively.
        unsafe { ValuesMut::new(self.store.create_cursor(None)) }
    }

    /// [`iter`](Self::iter) over `D` and its subclasses. Other instances cost nothing to skip.
    /// `D` may be a mixin that is unrelated to `C`.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit {}
    /// # #[class(extends(Unit))] pub struct Archer { pub arrows: u8 }
    /// let mut units = Pool::<Unit>::from_iter([Unit::inline()]);
    /// let archer = units.insert(Archer::inline(12));
    /// assert!(units.iter_of::<Archer>().map(|(key, it)| (key, *it.arrows())).eq([(archer, 12)]));
    /// ```
    #[inline]
    pub fn iter_of<D: ClassType + ?Sized>(&self) -> Iter<'_, D> {
        // SAFETY: the cursor yields only instances of `D`, and `self` is borrowed.
        unsafe { Iter::new(self.create_cursor_of::<D>()) }
    }

    /// The mutable form of [`iter_of`](Self::iter_of).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Archer { pub arrows: u8 }
    /// # let mut units = Pool::<Object>::from_iter([Archer::inline(0)]);
    /// units.iter_of_mut::<Archer>().for_each(|(_, archer)| archer.set_arrows(12));
    /// ```
    #[inline]
    pub fn iter_of_mut<D: ClassType + ?Sized>(&mut self) -> IterMut<'_, D> {
        // SAFETY: the cursor yields only instances of `D`, and `self` is borrowed exclusively.
        unsafe { IterMut::new(self.create_cursor_of::<D>()) }
    }

    /// [`iter_of`](Self::iter_of) without the keys.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Archer { pub arrows: u8 }
    /// let units = Pool::<Object>::from_iter([Archer::inline(2), Archer::inline(3)]);
    /// assert_eq!(units.values_of::<Archer>().map(|archer| archer.arrows()).sum::<u8>(), 5);
    /// ```
    #[inline]
    pub fn values_of<D: ClassType + ?Sized>(&self) -> Values<'_, D> {
        // SAFETY: the cursor yields only instances of `D`, and `self` is borrowed.
        unsafe { Values::new(self.create_cursor_of::<D>()) }
    }

    /// The mutable form of [`values_of`](Self::values_of).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Archer { pub arrows: u8 }
    /// # let mut units = Pool::<Object>::from_iter([Archer::inline(0)]);
    /// units.values_of_mut::<Archer>().for_each(|archer| archer.set_arrows(12));
    /// ```
    #[inline]
    pub fn values_of_mut<D: ClassType + ?Sized>(&mut self) -> ValuesMut<'_, D> {
        // SAFETY: the cursor yields only instances of `D`, and `self` is borrowed exclusively.
        unsafe { ValuesMut::new(self.create_cursor_of::<D>()) }
    }

    /// [`iter_of`](Self::iter_of), for a class that is known only at run time.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// let imp = Class::define("Imp").commit()?;
    /// let pool = Pool::<Object>::from_iter([imp.make()?]);
    /// assert_eq!(pool.iter_class(imp).len(), 1);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn iter_class(&self, class: Class) -> Iter<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed.
        unsafe { Iter::new(self.store.create_cursor(Some(class))) }
    }

    /// The mutable form of [`iter_class`](Self::iter_class).
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// let imp = Class::define("Imp").slot("horns", 1_u8).commit()?;
    /// let mut pool = Pool::<Object>::from_iter([imp.make()?]);
    /// pool.iter_class_mut(imp).try_for_each(|(_, imp)| imp.set_slot("horns", 2_u8))?;
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn iter_class_mut(&mut self, class: Class) -> IterMut<'_, C> {
        // SAFETY: every instance in the pool is a `C`, and `self` is borrowed exclusively.
        unsafe { IterMut::new(self.store.create_cursor(Some(class))) }
    }

    /// A cursor over the instances of `D`. They remain instances of `D`, since no redefinition
    /// removes a compiled ancestor.
    #[inline]
    fn create_cursor_of<D: ClassType + ?Sized>(&self) -> Cursor<'_> {
        self.store.create_cursor(Some(Class::of::<D>()))
    }

    /// Removes and yields every instance, in the order of [`iter`](Self::iter). Dropping the iterator
    /// drops the remaining instances; if it is leaked, they stay in the pool.
    ///
    /// ```
    /// # use fixed_class::{Pool, prelude::*};
    /// # #[class] pub struct Unit { pub health: i32 }
    /// let mut units: Pool<Unit> = (1..=3).map(Unit::inline).collect();
    /// let taken: Vec<Obj<Unit>> = units.drain().map(|(_, unit)| unit).collect();
    /// assert_eq!((taken.len(), units.len()), (3, 0));
    /// ```
    pub fn drain(&mut self) -> Drain<'_, C> {
        let keys = Vec::from_iter(self.keys()).into_iter();
        Drain { keys, pool: self }
    }
}

/// An iterator that removes the instances of a pool, from [`Pool::drain`].
pub struct Drain<'a, C: ClassType + ?Sized> {
    keys: vec::IntoIter<Key<C>>,
    pool: &'a mut Pool<C>,
}

impl<C: ClassType + ?Sized> Drop for Drain<'_, C> {
    fn drop(&mut self) {
        self.pool.clear();
    }
}

/// An iterator that consumes a pool, and yields its keys and instances.
pub struct IntoIter<C: ClassType + ?Sized> {
    keys: vec::IntoIter<Key<C>>,
    pool: Pool<C>,
}

macro_rules! impl_owning_iterator {
    ($($iterator:ty),*) => {$(
        impl<C: ClassType + ?Sized> Iterator for $iterator {
            type Item = (Key<C>, Obj<C>);

            fn next(&mut self) -> Option<Self::Item> {
                let key = self.keys.next()?;
                Some((key, self.pool.remove(key)?))
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.keys.size_hint()
            }
        }

        impl<C: ClassType + ?Sized> ExactSizeIterator for $iterator {}
        impl<C: ClassType + ?Sized> FusedIterator for $iterator {}
    )*};
}

impl_owning_iterator!(Drain<'_, C>, IntoIter<C>);

impl<C: ClassType + ?Sized> IntoIterator for Pool<C> {
    type Item = (Key<C>, Obj<C>);
    type IntoIter = IntoIter<C>;

    fn into_iter(self) -> IntoIter<C> {
        let keys = Vec::from_iter(self.keys()).into_iter();
        IntoIter { keys, pool: self }
    }
}

impl<'a, C: ClassType + ?Sized> IntoIterator for &'a Pool<C> {
    type Item = (Key<C>, &'a C);
    type IntoIter = Iter<'a, C>;

    #[inline]
    fn into_iter(self) -> Iter<'a, C> {
        self.iter()
    }
}

impl<'a, C: ClassType + ?Sized> IntoIterator for &'a mut Pool<C> {
    type Item = (Key<C>, &'a mut C);
    type IntoIter = IterMut<'a, C>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, C> {
        self.iter_mut()
    }
}

impl<C: ClassType + ?Sized, O: Owner<Class: IsA<C>>> Extend<O> for Pool<C> {
    fn extend<I: IntoIterator<Item = O>>(&mut self, instances: I) {
        for instance in instances {
            self.insert(instance);
        }
    }
}

impl<C: ClassType + ?Sized, O: Owner<Class: IsA<C>>> FromIterator<O> for Pool<C> {
    fn from_iter<I: IntoIterator<Item = O>>(instances: I) -> Self {
        let mut pool = Self::new();
        pool.extend(instances);
        pool
    }
}

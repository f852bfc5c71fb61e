//! A pool's iterators on `rayon`.

use rayon::iter::plumbing::UnindexedConsumer;
use rayon::prelude::*;

use super::{Iter, IterMut, Key, Pool};
use crate::typed::ClassType;

/// An iterator that can be split into several of the same type.
pub trait Split: Iterator + Sized {
    fn split_by_group(self) -> Vec<Self>;
    fn split_off_front(&mut self) -> Option<Self>;
}

/// The parallel form of any of a pool's borrowing iterators, from its `into_par_iter`. Collecting
/// keeps their order.
///
/// ```
/// use fixed_class::{Pool, prelude::*};
/// use rayon::prelude::*;
///
/// #[class]
/// pub struct Unit { pub health: i64 }
///
/// let mut units: Pool<Unit> = (1..=100).map(Unit::inline).collect();
/// units.values_mut().into_par_iter().for_each(|unit| *unit.health_mut() *= 2);
/// assert_eq!(units.par_iter().map(|(_, unit)| unit.health()).sum::<i64>(), 10_100);
/// ```
#[must_use = "iterators are lazy"]
pub struct Parallel<I>(pub(super) I);

impl<I: Split<Item: Send> + Send> ParallelIterator for Parallel<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        let split_in_half = |mut back: I| match back.split_off_front() {
            Some(front) => (front, Some(back)),
            None => (back, None),
        };
        let groups = self.0.split_by_group().into_par_iter();
        groups
            .flat_map(|group| rayon::iter::split(group, split_in_half).flatten_iter())
            .drive_unindexed(consumer)
    }
}

impl<'a, C: ClassType + Sync + ?Sized> IntoParallelIterator for &'a Pool<C> {
    type Iter = Parallel<Iter<'a, C>>;
    type Item = (Key<C>, &'a C);

    fn into_par_iter(self) -> Self::Iter {
        Parallel(self.iter())
    }
}

impl<'a, C: ClassType + Send + ?Sized> IntoParallelIterator for &'a mut Pool<C> {
    type Iter = Parallel<IterMut<'a, C>>;
    type Item = (Key<C>, &'a mut C);

    fn into_par_iter(self) -> Self::Iter {
        Parallel(self.iter_mut())
    }
}

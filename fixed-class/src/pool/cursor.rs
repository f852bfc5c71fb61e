//! The order of a pool's instances, which all its iterators follow.
//!
//! Invariant: a `Cursor<'a>` borrows the pool's groups for `'a`, and yields each instance at most
//! once.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::group::{Group, Run};
use super::groups::Indices;
use super::key::RawKey;
use crate::class::{Class, Instance};

/// Yields a pointer to each instance once. It reads only an instance's header, before yielding it.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    current: Run<'a>,
    remaining: Runs<'a>,
}

// SAFETY: it reads only keys and layouts, which are not written while the pool is borrowed. The
// iterators that turn its pointers into references have the `Send` bounds of those references.
unsafe impl Send for Cursor<'_> {}
// SAFETY: through `&Cursor`, only keys and layouts are read, which are not written while the pool is
// borrowed.
unsafe impl Sync for Cursor<'_> {}

#[derive(Clone)]
struct Runs<'a> {
    groups: &'a [Group],
    order: Indices<'a>,
    /// Skips all but this class and its subclasses.
    class_filter: Option<Class>,
}

impl<'a> Iterator for Runs<'a> {
    type Item = Run<'a>;

    #[inline]
    fn next(&mut self) -> Option<Run<'a>> {
        let mut groups = self
            .order
            .by_ref()
            .map(|index| &self.groups[index as usize]);
        let matches_filter = |class: Class| {
            self.class_filter
                .is_none_or(|ancestor| class.is_subclass_of(ancestor))
        };
        let group =
            groups.find(|group| group.len() != 0 && matches_filter(group.layout().class))?;
        Some(group.as_run())
    }
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn new(
        groups: &'a [Group],
        order: Indices<'a>,
        class_filter: Option<Class>,
    ) -> Self {
        Self {
            current: Run::EMPTY,
            remaining: Runs {
                groups,
                order,
                class_filter,
            },
        }
    }

    #[inline]
    pub(crate) fn into_runs(self) -> impl Iterator<Item = Run<'a>> {
        std::iter::once(self.current).chain(self.remaining)
    }
}

#[cfg(feature = "rayon")]
impl<'a> Cursor<'a> {
    fn from_run(current: Run<'a>) -> Self {
        Self {
            current,
            ..Self::new(&[], Indices::default(), None)
        }
    }

    /// One cursor for each group.
    pub(super) fn split_by_group(self) -> impl Iterator<Item = Self> {
        self.into_runs().map(Self::from_run)
    }

    /// Splits off the first half of the current group, unless that half is empty.
    pub(super) fn split_off_front(&mut self) -> Option<Self> {
        let half_len = self.current.len() / 2;
        (half_len != 0).then(|| Self::from_run(self.current.split_off_front(half_len)))
    }
}

impl Iterator for Cursor<'_> {
    type Item = (RawKey, NonNull<Instance>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if let next @ Some(_) = self.current.next() {
            return next;
        }
        self.current = self.remaining.next()?;
        self.current.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.clone().into_runs().map(|run| run.len()).sum();
        (len, Some(len))
    }

    /// A single inner loop, so that `step` is inlined once.
    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut accumulator: B, mut step: F) -> B {
        let mut next = Some(self.current);
        while let Some(run) = next {
            accumulator = run.fold(accumulator, &mut step);
            next = self.remaining.next();
        }
        accumulator
    }
}

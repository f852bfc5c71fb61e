//! The instances of one physical layout, stored contiguously.
//!
//! Invariants:
//! - `memory` has capacity for `keys.len()` instances of `layout`, each `stride` cells long with its
//!   header. Its own length is zero except during `resize`.
//! - Outside `sweep`, each of those is fully initialised, and the group owns it. The group does not
//!   drop them: its store does.
//! - Every pointer to an instance comes from the buffer's own pointer and not from a reference,
//!   so creating one leaves the others valid.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::key::RawKey;
use crate::class::{Cell, HEADER_SIZE, Header, Instance, Layout};
use crate::placement::CELL_SIZE;
use crate::support::unwind::Caught;

pub(super) struct Group {
    memory: Vec<Cell>,
    stride: usize,
    /// The number of instances that both `memory` and `keys` have capacity for.
    capacity: usize,
    keys: Vec<RawKey>,
    layout: &'static Layout,
}

/// The result of visiting one instance in `Group::sweep`.
pub(super) enum SweepResult {
    Retained,
    /// It was moved out or destroyed, which may have panicked.
    Removed(Caught),
}

impl Group {
    pub(super) fn new(layout: &'static Layout) -> Self {
        Self {
            memory: Vec::new(),
            stride: HEADER_SIZE / CELL_SIZE + layout.cell_count as usize,
            capacity: 0,
            keys: Vec::new(),
            layout,
        }
    }

    #[inline(always)]
    pub(super) fn layout(&self) -> &'static Layout {
        self.layout
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub(super) fn as_run(&self) -> Run<'_> {
        Run {
            keys: &self.keys,
            first: self.get_base_pointer(),
            stride: self.stride,
        }
    }

    #[inline(always)]
    fn get_base_pointer(&self) -> NonNull<Cell> {
        // SAFETY: `Vec::as_ptr` never returns null.
        unsafe { NonNull::new_unchecked(self.memory.as_ptr().cast_mut()) }
    }

    /// # Safety
    /// `position` is below the capacity.
    #[inline(always)]
    unsafe fn get_memory(&self, position: usize) -> NonNull<Cell> {
        // SAFETY: the caller guarantees that `position` is below the capacity, so the offset is
        // within `memory`.
        unsafe { self.get_base_pointer().add(position * self.stride) }
    }

    /// # Safety
    /// There is an instance at `position`.
    #[inline(always)]
    pub(super) unsafe fn get_instance(&self, position: usize) -> NonNull<Instance> {
        // SAFETY: the caller guarantees an instance at `position`, which is therefore below the
        // capacity and has an initialised header.
        unsafe { Header::instance(self.get_memory(position).cast()) }
    }

    /// Each key, with the address of its instance. A change of the capacity invalidates those.
    pub(super) fn list_addresses(&self) -> impl Iterator<Item = (RawKey, NonNull<Header>)> {
        // SAFETY: each position is below the length.
        (self.keys.iter().enumerate())
            .map(|(position, &key)| (key, unsafe { self.get_memory(position) }.cast()))
    }

    /// Removes every instance without dropping it.
    pub(super) fn forget_instances(&mut self) {
        self.keys.clear();
    }

    pub(super) fn reserve(&mut self, additional: usize) {
        if additional > self.capacity - self.len() {
            self.grow(additional);
        }
    }

    fn grow(&mut self, additional: usize) {
        let required_capacity = self.len().saturating_add(additional);
        self.resize(required_capacity.max(2 * self.capacity));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.resize(self.len());
    }

    fn resize(&mut self, capacity: usize) {
        if capacity == self.capacity {
            return;
        }
        let (len, cell_count) = (self.len(), capacity.saturating_mul(self.stride));
        assert!(
            capacity >= len,
            "`capacity` is below the number of instances"
        );
        self.keys.reserve_exact(capacity - len);
        self.keys.shrink_to(capacity);
        // SAFETY: `memory` has capacity for `len` instances, and a `Cell` is valid for any bytes.
        unsafe { self.memory.set_len(len * self.stride) };
        self.memory.reserve_exact(cell_count - self.memory.len());
        self.memory.shrink_to(cell_count);
        self.memory.clear();
        self.capacity = capacity;
    }

    /// Memory for one more instance, which `push_key` then adds to the group.
    ///
    /// # Safety
    /// The length is below the capacity.
    #[inline(always)]
    pub(super) unsafe fn get_spare_memory(&mut self) -> NonNull<Header> {
        // SAFETY: the caller guarantees that the length is below the capacity.
        unsafe { self.get_memory(self.len()).cast() }
    }

    /// # Safety
    /// The memory from `get_spare_memory` holds a fully initialised instance of the layout, and the caller
    /// transfers its ownership.
    #[inline(always)]
    pub(super) unsafe fn push_key(&mut self, key: RawKey) {
        let position = self.len();
        // SAFETY: the caller of `get_spare_memory` guaranteed capacity, which `keys` has too.
        unsafe {
            self.keys.as_mut_ptr().add(position).write(key);
            self.keys.set_len(position + 1);
        }
    }

    /// Fills the gap at `header` with the last instance, and returns that instance's key if it
    /// moved.
    ///
    /// # Safety
    /// `header` is the address of an instance of this group that has been moved out or destroyed.
    #[inline(always)]
    pub(super) unsafe fn close_gap(&mut self, header: NonNull<Header>) -> Option<RawKey> {
        let position = (header.addr().get() - self.get_base_pointer().addr().get())
            / (self.stride * CELL_SIZE);
        let last = self.len() - 1;
        // SAFETY: the caller guarantees that `header` is a gap, so `position` is below the length. `set_len` removes
        // `last`, which is then a gap.
        unsafe {
            let moved_key = (position != last).then(|| self.move_instance(last, position));
            self.keys.set_len(last);
            moved_key
        }
    }

    /// # Safety
    /// The positions differ and are below the length. `to` is a gap, and `from` becomes one.
    #[inline]
    unsafe fn move_instance(&mut self, from: usize, to: usize) -> RawKey {
        // SAFETY: the caller guarantees that `from` and `to` differ and are below the length, so the
        // ranges are valid and disjoint. An instance holds no pointer to itself.
        unsafe {
            self.get_memory(from)
                .copy_to_nonoverlapping(self.get_memory(to), self.stride);
        }
        self.keys[to] = self.keys[from];
        self.keys[to]
    }

    /// Calls `visit` on each instance, and compacts the retained ones in order. `on_move` is called
    /// with each new address, even if `visit` panics. Returns the first panic in a
    /// `SweepResult::Removed`.
    ///
    /// # Safety
    /// `visit` leaves the instance fully initialised, unless it returns `Removed`. `on_move` does not
    /// panic.
    #[inline]
    pub(super) unsafe fn sweep<S>(
        &mut self,
        state: &mut S,
        mut visit: impl FnMut(&mut S, RawKey, NonNull<Instance>) -> SweepResult,
        on_move: impl Fn(&mut S, RawKey, NonNull<Header>),
    ) -> Caught {
        let mut sweep = Sweep {
            group: self,
            retained_count: 0,
            next: 0,
            state,
            on_move,
        };
        let mut first_panic = Ok(());
        while let Some(&key) = sweep.group.keys.get(sweep.next) {
            // SAFETY: `next` is below the length, and the instances from `next` on have not been
            // moved or visited.
            match visit(sweep.state, key, unsafe {
                sweep.group.get_instance(sweep.next)
            }) {
                SweepResult::Retained => sweep.retain_next(),
                SweepResult::Removed(drop_result) => {
                    sweep.next += 1;
                    first_panic = first_panic.and(drop_result);
                }
            }
        }
        first_panic
    }
}

/// The positions from `retained_count` up to `next` are gaps.
struct Sweep<'a, S, OnMove: Fn(&mut S, RawKey, NonNull<Header>)> {
    group: &'a mut Group,
    retained_count: usize,
    next: usize,
    state: &'a mut S,
    on_move: OnMove,
}

impl<S, OnMove: Fn(&mut S, RawKey, NonNull<Header>)> Sweep<'_, S, OnMove> {
    #[inline]
    fn retain_next(&mut self) {
        if self.retained_count != self.next {
            // SAFETY: `retained_count` is below `next`, so it is a gap. Both callers check that
            // `next` is below the length.
            let key = unsafe { self.group.move_instance(self.next, self.retained_count) };
            // SAFETY: `retained_count` is below the length.
            let header = unsafe { self.group.get_memory(self.retained_count) }.cast();
            (self.on_move)(self.state, key, header);
        }
        self.retained_count += 1;
        self.next += 1;
    }
}

impl<S, OnMove: Fn(&mut S, RawKey, NonNull<Header>)> Drop for Sweep<'_, S, OnMove> {
    fn drop(&mut self) {
        while self.next < self.group.len() {
            self.retain_next();
        }
        self.group.keys.truncate(self.retained_count);
    }
}

/// Adjacent instances of a group: one for each key, `stride` cells apart.
#[derive(Clone)]
pub(crate) struct Run<'a> {
    keys: &'a [RawKey],
    first: NonNull<Cell>,
    stride: usize,
}

impl Run<'_> {
    pub(super) const EMPTY: Self = Self {
        keys: &[],
        first: NonNull::dangling(),
        stride: 0,
    };

    /// Splits off the first `count` instances.
    #[inline]
    pub(crate) fn split_off_front(&mut self, count: usize) -> Self {
        let (keys, rest) = self.keys.split_at(count);
        let front = Self { keys, ..*self };
        self.keys = rest;
        // SAFETY: `split_at` checked that `count` is at most the length, so the offset is at most the
        // end of the run.
        self.first = unsafe { self.first.add(count * self.stride) };
        front
    }
}

impl Iterator for Run<'_> {
    type Item = (RawKey, NonNull<Instance>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let [key, rest @ ..] = self.keys else {
            return None;
        };
        let header = self.first.cast();
        // SAFETY: each key has an instance, so the offset is at most the end of the run. This
        // instance has not been yielded yet, so its header is not borrowed mutably.
        unsafe {
            (self.keys, self.first) = (rest, self.first.add(self.stride));
            Some((*key, Header::instance(header)))
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.keys.len(), Some(self.keys.len()))
    }
}

impl ExactSizeIterator for Run<'_> {}

//! The allocation behind `Shared` and `Weak`: `[Lock] [Control] [Header, cells]`.
//!
//! The `Lock` is omitted for an instance of a `local` class. Its `Control` is then a `RefCell` in an
//! `Rc`, and is accessed with no atomic instruction.
//!
//! Invariants:
//! - `weak` counts the weak handles, plus one for the strong handles together or for the creator. The
//!   memory is freed when it reaches zero.
//! - While `strong` is not zero, the cell has a complete instance: the inline one, or that of a
//!   *target*, a local cell with no handle that it owns and has a `Forwarding` to. That changes only under
//!   a write guard.
//! - `layout_id` is of the instance's class, and is constant while `strong` is not zero. It is here
//!   so that dispatch and downcasts need not read a header that a write guard may have borrowed.
//! - The `cell_count` of the inline header gives the size of the allocation, and never changes.
//! - With `IS_LOCAL`, one thread has all the handles. Without it, `HAS_LOCK` is set.
//!
//! Every `unsafe fn` here requires that the caller has a handle to the cell, and that its `is_local`
//! argument equals the cell's `IS_LOCAL` flag. A typed handle passes a constant.
#![allow(unsafe_code)]

use std::alloc;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::RefUnwindSafe;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::count::Count;
use super::shared_borrow::FORWARDED;
use super::teardown::destroy_inline;
use super::{Allocation, Storage};
use crate::class::{HEADER_SIZE, Header, LayoutId};
use crate::placement::CELL_SIZE;
use crate::support::hint::mark_cold_path;
use crate::support::lock::Lock;

const IS_LOCAL: u32 = 1;
const HAS_LOCK: u32 = 2;
const WEAK_UNIT: u32 = 4;

#[repr(C, align(8))]
struct Control {
    layout_id: Cell<LayoutId>,
    /// The borrow count of `shared_borrow.rs` if the cell is local, and otherwise the lock's `ReadDepth`.
    borrow_state: Cell<i32>,
    strong: Count<1>,
    weak: Count<WEAK_UNIT>,
}

/// What replaces the inline header when the instance is in another cell.
#[repr(C, align(8))]
struct Forwarding {
    /// `LayoutId::NONE`, which no header has.
    layout_id: LayoutId,
    cell_count: u32,
    target: SharedCell,
}

// A panic under a guard leaves the counts and the borrow state consistent.
impl RefUnwindSafe for Control {}

/// A pointer to a cell. It owns no count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct SharedCell(NonNull<Control>);

#[inline(always)]
fn get_memory_layout(cell_count: u32, has_lock: bool) -> alloc::Layout {
    let prefix_size = usize::from(has_lock) * size_of::<Lock>() + size_of::<Control>();
    let size = prefix_size + HEADER_SIZE + cell_count as usize * CELL_SIZE;
    // SAFETY: the alignment is 8, and placement limits the cells to 1 GiB.
    unsafe { alloc::Layout::from_size_align_unchecked(size, align_of::<Control>()) }
}

impl SharedCell {
    /// The cell of a weak handle that has no instance. No allocation has this odd address.
    // SAFETY: the address is not zero.
    pub(crate) const DANGLING: Self =
        Self(unsafe { NonNull::new_unchecked(ptr::without_provenance_mut(1)) });

    /// A cell with `header`, no values and no strong handle. The caller owns one weak count.
    #[inline(always)]
    pub(crate) fn allocate(header: Header, is_local: bool) -> Self {
        let memory_layout = get_memory_layout(header.cell_count, !is_local);
        // SAFETY: the size is not zero. It covers each part that is written, and all have alignment 8.
        unsafe {
            let mut start = NonNull::new(alloc::alloc(memory_layout))
                .unwrap_or_else(|| alloc::handle_alloc_error(memory_layout))
                .cast::<Lock>();
            if !is_local {
                start.write(Lock::default());
                start = start.add(1);
            }
            let cell = Self(start.cast());
            cell.0.write(Control {
                layout_id: Cell::new(header.get_layout_id()),
                borrow_state: Cell::new(0),
                strong: Count(AtomicU32::new(0)),
                weak: Count(AtomicU32::new(
                    WEAK_UNIT | if is_local { IS_LOCAL } else { HAS_LOCK },
                )),
            });
            cell.get_inline_header().write(header);
            cell
        }
    }

    #[inline(always)]
    unsafe fn get_control<'a>(self) -> &'a Control {
        // SAFETY: the caller's handle keeps the memory allocated, and every field is interior-mutable.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(super) unsafe fn get_borrow_state<'a>(self) -> &'a Cell<i32> {
        // SAFETY: the caller has a handle.
        &unsafe { self.get_control() }.borrow_state
    }

    /// The cell must have `HAS_LOCK`.
    #[inline(always)]
    pub(super) unsafe fn get_lock<'a>(self) -> &'a Lock {
        // SAFETY: with `HAS_LOCK`, `allocate` wrote a lock directly before the control block.
        unsafe { self.0.cast::<Lock>().sub(1).as_ref() }
    }

    #[inline(always)]
    pub(crate) unsafe fn get_inline_header(self) -> NonNull<Header> {
        // SAFETY: the allocation continues with a header after the control block.
        unsafe { self.0.add(1).cast() }
    }

    #[inline(always)]
    pub(crate) unsafe fn is_local(self) -> bool {
        // SAFETY: the caller has a handle.
        unsafe { self.get_control() }.weak.0.load(Relaxed) & IS_LOCAL != 0
    }

    /// The calling thread must have all the handles.
    pub(crate) unsafe fn mark_local(self) {
        // SAFETY: the caller has a handle.
        unsafe { self.get_control() }
            .weak
            .0
            .fetch_or(IS_LOCAL, Relaxed);
    }

    /// The caller's handle must be strong.
    #[inline(always)]
    pub(crate) unsafe fn get_layout_id(self) -> LayoutId {
        // SAFETY: the caller has a strong handle, so no thread writes the ID.
        unsafe { self.get_control() }.layout_id.get()
    }

    /// The caller must have a guard, or the only access to the instance.
    #[inline(always)]
    pub(super) unsafe fn get_header(self) -> NonNull<Header> {
        // SAFETY: the caller excludes the write guard under which the cell starts to forward.
        unsafe {
            // With a branch, the next load need not wait for this one.
            if !self.is_forwarded() {
                return self.get_inline_header();
            }
            mark_cold_path();
            self.get_target().get_inline_header()
        }
    }

    /// No other thread may have a write guard.
    #[inline(always)]
    unsafe fn is_forwarded(self) -> bool {
        // SAFETY: a header starts with the same fields as a `Forwarding`, and neither is being written.
        unsafe {
            (*self.get_inline_header().cast::<Forwarding>().as_ptr()).layout_id == LayoutId::NONE
        }
    }

    /// The cell must forward, and no other thread may have a write guard.
    #[inline(always)]
    pub(super) unsafe fn get_target(self) -> Self {
        // SAFETY: the caller guarantees that the inline memory holds a `Forwarding`.
        unsafe { (*self.get_inline_header().cast::<Forwarding>().as_ptr()).target }
    }

    /// The cell must have no instance, and the caller the only access. It takes over `target`.
    pub(super) unsafe fn forward_to(self, target: Self) {
        // SAFETY: the inline memory holds no instance, and is large enough for a `Forwarding`.
        unsafe {
            let forwarding = self.get_inline_header().cast::<Forwarding>().as_ptr();
            (*forwarding).layout_id = LayoutId::NONE;
            (*forwarding).target = target;
            if self.is_local() {
                self.get_borrow_state().set(FORWARDED);
            }
        }
    }

    /// Turns the creator's weak count into the first strong handle. The instance must be complete,
    /// and there must be no weak handle yet.
    #[inline(always)]
    pub(crate) unsafe fn publish_unique(self) {
        // SAFETY: with no other handle, no other thread accesses the count.
        unsafe { *self.get_control().strong.0.as_ptr() = 1 };
    }

    /// As [`Self::publish_unique`], for a cell that has no values and may have weak handles.
    /// `allocation` holds a complete instance, which the caller gives up.
    pub(crate) unsafe fn publish(self, mut allocation: Allocation) {
        // SAFETY: `strong` is zero, so no other handle reads more than the counts. The inline memory
        // of a cell has the size of any instance with the same cell count.
        unsafe {
            let (control, inline) = (self.get_control(), self.get_inline_header());
            let layout = allocation.instance().as_ref().get_layout();
            control.layout_id.set(layout.id);
            if layout.cell_count == inline.as_ref().cell_count {
                allocation.move_to(inline);
            } else {
                let target = Self::allocate(Header::new(layout), true);
                allocation.move_to(target.get_inline_header());
                self.forward_to(target);
            }
            control.strong.0.store(1, Release);
        }
    }

    /// The caller's handle must be strong.
    #[inline(always)]
    pub(crate) unsafe fn add_strong(self, is_local: bool) {
        // SAFETY: the caller has a handle, and `is_local` is the cell's flag.
        unsafe { self.get_control().strong.increment(is_local) }
    }

    #[inline(always)]
    pub(crate) unsafe fn try_add_strong(self, is_local: bool) -> bool {
        // SAFETY: the caller has a handle, and `is_local` is the cell's flag.
        unsafe { self.get_control().strong.try_increment(is_local) }
    }

    #[inline(always)]
    pub(crate) unsafe fn add_weak(self, is_local: bool) {
        // SAFETY: the caller has a handle, and `is_local` is the cell's flag.
        unsafe { self.get_control().weak.increment(is_local) }
    }

    /// The caller gives up a strong handle.
    #[inline(always)]
    pub(crate) unsafe fn release_strong(self, is_local: bool) {
        // SAFETY: `is_local` is the cell's flag. At zero, the caller had the last strong handle.
        unsafe {
            if self.get_control().strong.decrement(is_local) {
                self.drop_instance();
            }
        }
    }

    /// The caller gives up a weak count.
    #[inline(always)]
    pub(crate) unsafe fn release_weak(self, is_local: bool) {
        // SAFETY: `is_local` is the cell's flag. At zero, no handle remains.
        unsafe {
            if self.get_control().weak.decrement(is_local) {
                self.deallocate();
            }
        }
    }

    /// `strong` must have just reached zero.
    #[inline(never)]
    unsafe fn drop_instance(self) {
        // SAFETY: no strong handle remains, so no guard does, and the instance is complete.
        unsafe {
            if self.is_forwarded() {
                return self.drop_forwarded_instance();
            }
            let count = CollectiveWeakCount(self);
            destroy_inline(self.get_inline_header());
            ManuallyDrop::new(count).release();
        }
    }

    /// `strong` must have just reached zero, in a cell that forwards.
    #[cold]
    #[inline(never)]
    unsafe fn drop_forwarded_instance(self) {
        let _count = CollectiveWeakCount(self);
        // SAFETY: the cell owns its target, which has a complete instance and the creator's weak count.
        unsafe { self.get_target().drop_instance() }
    }

    /// If the caller's strong handle is the only one, the caller gives it up for the instance.
    pub(crate) unsafe fn try_take_instance(self) -> Option<Allocation> {
        // SAFETY: the caller has a strong handle. Once `strong` is zero nothing else reaches the
        // instance, whose bytes move to an allocation for the same layout.
        unsafe {
            self.get_control()
                .strong
                .0
                .compare_exchange(1, 0, Acquire, Relaxed)
                .ok()?;
            let _count = CollectiveWeakCount(self);
            let layout = Header::instance(self.get_header()).as_ref().get_layout();
            let allocation = Allocation::new(layout);
            self.copy_instance(allocation.0);
            self.free_target();
            Some(allocation)
        }
    }

    /// The caller must have the only access to the instance, and `destination` capacity for it.
    pub(crate) unsafe fn copy_instance(self, destination: NonNull<Header>) {
        // SAFETY: the header gives the instance's size, which `destination` has too.
        unsafe {
            let source = self.get_header();
            let size = HEADER_SIZE + source.as_ref().cell_count as usize * CELL_SIZE;
            source
                .cast::<u8>()
                .copy_to_nonoverlapping(destination.cast(), size);
        }
    }

    /// The instance's values must have been dropped or moved.
    #[inline(always)]
    pub(super) unsafe fn free_target(self) {
        // SAFETY: the caller has the only access, and a target has no handle.
        unsafe {
            if self.is_forwarded() {
                self.get_target().deallocate();
            }
        }
    }

    /// No handle may remain.
    #[inline]
    pub(crate) unsafe fn deallocate(self) {
        // SAFETY: no handle remains, so no other thread accesses the flags.
        unsafe {
            let has_lock = *self.get_control().weak.0.as_ptr() & HAS_LOCK != 0;
            if has_lock && self.get_lock().has_secondary_readers() {
                return;
            }
            self.free_memory(has_lock);
        }
    }

    /// No handle may remain, and `has_lock` must equal the cell's flag.
    #[inline(always)]
    unsafe fn free_memory(self, has_lock: bool) {
        // SAFETY: `has_lock` and the inline header give the layout and the start of the allocation.
        unsafe {
            let start = self.0.cast::<Lock>().sub(usize::from(has_lock));
            let cell_count = (*self.get_inline_header().as_ptr()).cell_count;
            alloc::dealloc(
                start.as_ptr().cast(),
                get_memory_layout(cell_count, has_lock),
            );
        }
    }
}

/// The weak count that the strong handles own together. It is also released during a panic.
struct CollectiveWeakCount(SharedCell);

impl Drop for CollectiveWeakCount {
    #[inline]
    fn drop(&mut self) {
        self.release();
    }
}

impl CollectiveWeakCount {
    /// It must be called once, in place of `drop`. A dev build calls it, to keep recursive drops shallow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(&self) {
        let cell = self.0;
        // SAFETY: the creator of `self` owns that weak count, and `strong` is zero. If the count is
        // the only one, no handle remains that could add another.
        unsafe {
            match cell.get_control().weak.0.load(Acquire) {
                weak if weak == WEAK_UNIT | IS_LOCAL => cell.free_memory(false),
                weak if weak / WEAK_UNIT == 1 => cell.deallocate(),
                weak => cell.release_weak(weak & IS_LOCAL != 0),
            }
        }
    }
}

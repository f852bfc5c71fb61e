//! A global allocator that counts per thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static REQUESTED_BYTES: Cell<usize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to `System` unchanged, and the counters neither allocate nor unwind.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get().wrapping_add_unsigned(layout.size()));
        REQUESTED_BYTES.set(REQUESTED_BYTES.get().wrapping_add(layout.size()));
        ALLOCATIONS.set(ALLOCATIONS.get().wrapping_add(1));
        // SAFETY: the caller makes the promises that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the caller had `pointer` from `alloc` with this layout, and so from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that this thread allocates during `work`, less those that it frees.
pub fn bytes_kept(work: impl FnOnce()) -> isize {
    let before = LIVE_BYTES.get();
    work();
    LIVE_BYTES.get() - before
}

/// The bytes that this thread allocates during `work`, freed or not.
pub fn bytes_requested(work: impl FnOnce()) -> usize {
    let before = REQUESTED_BYTES.get();
    work();
    REQUESTED_BYTES.get() - before
}

/// How many times this thread allocates during `work`.
pub fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// Runs `cycle` a thousand times to warm up, and checks that `cycles` more keep under 8 KiB.
#[track_caller]
pub fn assert_flat(cycles: u32, mut cycle: impl FnMut(u32)) {
    (0..1000).for_each(&mut cycle);
    let kept = bytes_kept(|| (1000..1000 + cycles).for_each(cycle));
    assert!(kept < 8192, "{cycles} cycles kept {kept} bytes");
}

#[test_fork::test]
fn the_counters_see_what_is_kept() {
    let mut kept = Vec::<u8>::new();
    assert_eq!(bytes_kept(|| kept.reserve_exact(100)), 100);
    assert_eq!(allocations(|| kept.reserve_exact(200)), 1);
    assert_eq!(bytes_kept(|| drop(kept)), -200);
}

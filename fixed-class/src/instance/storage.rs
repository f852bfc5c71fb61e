//! The memory of an instance, apart from the values in it.
//!
//! Invariant: a storage holds an initialised header, followed by memory for `cell_count` cells.
#![allow(unsafe_code)]

use std::alloc;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::class::{HEADER_SIZE, Header, Instance, Layout};
use crate::placement::CELL_SIZE;

/// Memory with an initialised header. It does not track or drop the slots' values.
///
/// # Safety
/// `instance` and `as_ptr` point at the header that `from_header` wrote, followed by memory for its layout's
/// cells.
pub unsafe trait Storage: Sized {
    /// Whether it can hold a layout of any size.
    const IS_RESIZABLE: bool = true;

    /// Panics if the layout does not fit.
    fn from_header(header: Header) -> Self;

    #[inline(always)]
    fn new(layout: &'static Layout) -> Self {
        Self::from_header(Header::new(layout))
    }

    /// Each call invalidates the pointers from earlier calls, and so does a move.
    fn instance(&mut self) -> NonNull<Instance>;

    /// A pointer for shared access only.
    fn as_ptr(&self) -> NonNull<Instance>;

    /// Copies the instance's bytes, and frees its memory. An instance holds no pointer to itself.
    ///
    /// # Safety
    /// `destination` is separate, writable memory with the instance's size and alignment.
    unsafe fn move_to(self, destination: NonNull<Header>);
}

/// An instance's memory on the heap.
#[repr(transparent)]
pub struct Allocation(pub(crate) NonNull<Header>);

impl Allocation {
    /// # Safety
    /// `cell_count` is that of a layout.
    #[inline(always)]
    unsafe fn get_memory_layout(cell_count: u32) -> alloc::Layout {
        // SAFETY: the caller guarantees a layout's cell count, and placement limits a slot vector to
        // 1 GiB, so the size is below `isize::MAX`.
        unsafe {
            alloc::Layout::from_size_align_unchecked(
                HEADER_SIZE + cell_count as usize * CELL_SIZE,
                align_of::<Header>(),
            )
        }
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> NonNull<Instance> {
        // SAFETY: `from_header` wrote the header, and the pointer is the allocation's own.
        unsafe { Header::instance(self.0) }
    }
}

// SAFETY: `from_header` allocates the header and its `cell_count` cells, and writes the header.
unsafe impl Storage for Allocation {
    #[inline(always)]
    fn from_header(header: Header) -> Self {
        // SAFETY: a header has the cell count of its layout.
        let memory = unsafe { Self::get_memory_layout(header.cell_count) };
        // SAFETY: the header keeps the size above zero.
        let start = NonNull::new(unsafe { alloc::alloc(memory) });
        let start = start
            .unwrap_or_else(|| alloc::handle_alloc_error(memory))
            .cast();
        // SAFETY: the memory is fresh, and aligned for a header.
        unsafe { start.write(header) };
        Self(start)
    }

    #[inline(always)]
    fn instance(&mut self) -> NonNull<Instance> {
        self.as_ptr()
    }

    #[inline(always)]
    fn as_ptr(&self) -> NonNull<Instance> {
        Self::as_ptr(self)
    }

    #[inline]
    unsafe fn move_to(self, destination: NonNull<Header>) {
        // SAFETY: the header has its layout's cell count, and the caller guarantees separate memory
        // of that size at `destination`.
        unsafe {
            let bytes = Self::get_memory_layout(self.0.as_ref().cell_count).size();
            self.0
                .cast::<u8>()
                .copy_to_nonoverlapping(destination.cast(), bytes);
        }
    }
}

impl Drop for Allocation {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `from_header` allocated this for the number of cells that it wrote in the header.
        unsafe {
            alloc::dealloc(
                self.0.as_ptr().cast(),
                Self::get_memory_layout((*self.0.as_ptr()).cell_count),
            )
        }
    }
}

/// An instance's memory held by value. `Cells` is an array of cells.
#[repr(C)]
pub struct InPlace<Cells> {
    header: Header,
    cells: MaybeUninit<Cells>,
}

impl<Cells> InPlace<Cells> {
    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> NonNull<Instance> {
        // SAFETY: `from_header` checked that `self` covers the cells.
        unsafe { Header::instance(NonNull::from(self).cast()) }
    }
}

// SAFETY: `from_header` writes the header, and asserts that `Cells` has the size of the layout's cells.
unsafe impl<Cells> Storage for InPlace<Cells> {
    const IS_RESIZABLE: bool = false;

    #[inline(always)]
    fn from_header(header: Header) -> Self {
        assert!(header.cell_count as usize * CELL_SIZE == size_of::<Cells>());
        Self {
            header,
            cells: MaybeUninit::uninit(),
        }
    }

    #[inline(always)]
    fn instance(&mut self) -> NonNull<Instance> {
        // SAFETY: `from_header` wrote the header, and checked that `self` covers the cells.
        unsafe { Header::instance(NonNull::from(self).cast()) }
    }

    #[inline(always)]
    fn as_ptr(&self) -> NonNull<Instance> {
        Self::as_ptr(self)
    }

    #[inline(always)]
    unsafe fn move_to(self, destination: NonNull<Header>) {
        // SAFETY: the caller guarantees memory for the instance, whose size is that of `Self`.
        unsafe { destination.cast().write(self) }
    }
}

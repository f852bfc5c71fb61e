//! The representation of an instance: a header and a slot vector.
//!
//! Invariants of every instance that safe code can reach:
//! - It is a header followed by `header.cell_count` cells, and a reference to it covers all of them.
//! - The header's layout ID and cell count are those of its layout, and none of the three changes.
//! - Every slot of that *physical* layout holds a valid value at its location, or a pointer to one in
//!   memory from `ValueType::allocate`. That includes slots since removed from the class.
//! - An added value has the type of the slot with its value ID.
//! - If its class is not local, all its values are `Send + Sync`.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute};
use std::ptr::NonNull;

use super::state::State;
use super::{Class, Layout, LayoutCache, LayoutId, Registry, SlotDef};
use crate::placement::SlotLocation;
use crate::value::ErasedBox;

/// The bytes in front of every slot vector.
///
/// ```
/// # use fixed_class::prelude::*;
/// #[class]
/// pub struct Pair { pub a: u64, pub b: u64 }
/// assert_eq!(size_of::<Inline<Pair>>(), fixed_class::HEADER_SIZE + 2 * fixed_class::CELL_SIZE);
/// ```
pub const HEADER_SIZE: usize = size_of::<Header>();

/// Without `UnsafeCell`, the compiler would assume that the slots behind a `&Foo` are read-only.
pub type Cell = hold_a_class_in_Obj_and_create_it_with_new_or_make;

/// The compiler shows this name when code needs the size of a class, as `Vec<Foo>` does.
#[repr(C, align(8))]
#[allow(non_camel_case_types)]
pub struct hold_a_class_in_Obj_and_create_it_with_new_or_make(
    UnsafeCell<MaybeUninit<[*mut (); 8 / size_of::<*mut ()>()]>>,
);

#[repr(C, align(8))]
pub struct Header {
    /// The ID is here, and not only in the layout, because every cache is indexed by it.
    layout_id: LayoutId,
    pub(crate) cell_count: u32,
    pub(crate) state: State<Layout, AddedValue>,
}

/// The value of a slot that was added to the class after the instance was created.
pub(crate) struct AddedValue {
    pub(crate) def: &'static SlotDef,
    pub(crate) value: ErasedBox,
}

impl Header {
    #[inline(always)]
    pub(crate) fn new(layout: &'static Layout) -> Self {
        // SAFETY: it is the cell count of `layout`.
        unsafe { Self::with_cell_count(layout, layout.cell_count) }
    }

    /// [`new`](Self::new), for a caller that has the cell count as a constant.
    ///
    /// # Safety
    /// `cell_count` is that of `layout`.
    #[inline(always)]
    pub(crate) unsafe fn with_cell_count(layout: &'static Layout, cell_count: u32) -> Self {
        Self {
            layout_id: layout.id,
            cell_count,
            state: State::new(layout, layout.is_trivially_droppable),
        }
    }

    #[inline(always)]
    pub(crate) fn get_layout_id(&self) -> LayoutId {
        self.layout_id
    }

    /// The wide pointer to the instance that starts at `this`.
    ///
    /// # Safety
    /// `this` points at an initialised header, and its provenance covers the cells.
    #[inline(always)]
    pub(crate) unsafe fn instance(this: NonNull<Self>) -> NonNull<Instance> {
        // SAFETY: the caller guarantees an initialised header, and the cast keeps the non-null
        // address. Unlike `new_unchecked`, a `transmute` is not a call in a dev build.
        unsafe {
            let cell_count = (*this.as_ptr()).cell_count as usize;
            let wide_pointer =
                std::ptr::slice_from_raw_parts_mut(this.as_ptr().cast::<Cell>(), cell_count);
            transmute::<*mut Instance, NonNull<Instance>>(wide_pointer as *mut Instance)
        }
    }
}

/// An instance of any class. Every class dereferences to it, so its methods are on all of them.
///
/// It is neither `Send` nor `Sync`, since it may be of a `local` class. [`Object`](crate::Object) is both.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Lamp { pub lit: bool }
///
/// fn is_lit(anything: &Instance) -> bool {
///     anything.slot::<bool>("lit").is_ok_and(|lit| *lit)
/// }
/// assert!(is_lit(&Lamp::new(true)));
/// ```
#[repr(C)]
pub struct Instance {
    pub(crate) header: Header,
    not_send: PhantomData<*mut ()>,
    cells: [Cell],
}

impl Instance {
    /// The instance's dynamic class.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp {}
    /// let object: Obj<Object> = Lamp::new().upcast();
    /// assert_eq!(object.class().name(), "Lamp");
    /// ```
    #[inline]
    pub fn class(&self) -> Class {
        self.get_layout().class
    }

    /// [`is`](Self::is), for a class that is known only at run time.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp {}
    /// assert!(Lamp::new().is_a(Class::find("fixed_class::Object")?));
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn is_a(&self, class: Class) -> bool {
        match class.0.members.get_at_first_probe(self.get_layout_id()) {
            Some(answer) => answer != 0,
            None => self
                .get_layout_id()
                .resolve_membership(&class.0.members, || class),
        }
    }

    /// The start of the slot vector, for foreign code. Fixed slot `n` is `8 * n` bytes further on.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// #[class]
    /// pub struct Lamp { #[fixed_index(1)] pub watts: u32 }
    ///
    /// let lamp = Lamp::new(60);
    /// // SAFETY: that is the offset of a `u32`, and `lamp` is alive.
    /// assert_eq!(unsafe { lamp.slot_vector().add(Lamp::WATTS_OFFSET).cast::<u32>().read() }, 60);
    /// ```
    #[inline]
    pub fn slot_vector(&self) -> *const u8 {
        self.cells.as_ptr().cast()
    }

    /// [`slot_vector`](Self::slot_vector), for writing.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// # #[class] pub struct Lamp { #[fixed_index(1)] pub watts: u32 }
    /// let mut lamp = Lamp::new(60);
    /// // SAFETY: that is the offset of a `u32`, and nothing else refers to `lamp`.
    /// unsafe { lamp.slot_vector_mut().add(Lamp::WATTS_OFFSET).cast::<u32>().write(9) };
    /// assert_eq!(lamp.watts(), &9);
    /// ```
    #[inline]
    pub fn slot_vector_mut(&mut self) -> *mut u8 {
        self.cells.as_mut_ptr().cast()
    }

    #[inline(always)]
    pub(crate) fn get_layout_id(&self) -> LayoutId {
        self.header.layout_id
    }

    /// The physical layout.
    #[inline(always)]
    pub(crate) fn get_layout(&self) -> &'static Layout {
        self.header.state.layout()
    }

    #[inline(always)]
    pub(crate) fn get_live_layout(&self) -> &'static Layout {
        self.get_layout().get_live()
    }

    /// Runs `cold_path` out of line and through a thin pointer, so that the hot path spills no
    /// registers and does not load the instance's length.
    #[inline(always)]
    pub(crate) fn run_cold_path<'a, R>(&'a self, cold_path: impl FnOnce(&'a Self) -> R) -> R {
        // SAFETY: the pointer comes from `self`, so it covers an initialised instance for `'a`.
        unsafe { run_out_of_line(NonNull::from(self).cast(), |this| cold_path(this.as_ref())) }
    }

    #[inline(always)]
    pub(crate) fn run_cold_path_mut<'a, R>(
        &'a mut self,
        cold_path: impl FnOnce(&'a mut Self) -> R,
    ) -> R {
        // SAFETY: the pointer comes from `self`, so it covers an initialised instance that is
        // borrowed exclusively for `'a`. `self` is not used again.
        unsafe {
            run_out_of_line(NonNull::from(self).cast(), |mut this| {
                cold_path(this.as_mut())
            })
        }
    }

    /// A pointer to the value at `offset`, or to its box if `boxed`. A caller with exclusive access
    /// to the instance may write through it.
    ///
    /// # Safety
    /// `offset` is within the vector. If `boxed`, an initialised boxed slot is there.
    #[inline(always)]
    pub(crate) unsafe fn get_pointer_at(&self, offset: usize, boxed: bool) -> NonNull<u8> {
        // SAFETY: the caller guarantees that `offset` is within the slot vector, so the sum is in
        // bounds and not null, and that a box pointer is stored there if `boxed`.
        unsafe {
            let cell_pointer = (&raw const self.cells).cast::<u8>().cast_mut().add(offset);
            if boxed {
                *cell_pointer.cast()
            } else {
                transmute::<*mut u8, NonNull<u8>>(cell_pointer)
            }
        }
    }

    /// # Safety
    /// `location` is that of an initialised slot of the physical layout.
    #[inline(always)]
    pub(crate) unsafe fn get_value_at(&self, location: SlotLocation) -> NonNull<u8> {
        // SAFETY: the caller guarantees an initialised slot of the physical layout, so its offset is
        // within the slot vector and its box pointer, if any, is written.
        unsafe { self.get_pointer_at(location.offset(), location.boxed) }
    }
}

/// # Safety
/// `header` points at an initialised header, and its provenance covers the cells.
#[cold]
#[inline(never)]
unsafe fn run_out_of_line<R>(
    header: NonNull<Header>,
    run: impl FnOnce(NonNull<Instance>) -> R,
) -> R {
    // SAFETY: the caller guarantees an initialised header whose provenance covers the cells.
    run(unsafe { Header::instance(header) })
}

impl LayoutId {
    /// Whether the layout's class is a subclass of `get_class()`, whose cache of answers is `members`.
    #[cold]
    #[inline(never)]
    pub(crate) fn resolve_membership(
        self,
        members: &'static LayoutCache,
        get_class: impl FnOnce() -> Class,
    ) -> bool {
        members.get(self).map_or_else(
            || self.cache_membership(members, get_class()),
            |answer| answer != 0,
        )
    }

    fn cache_membership(self, members: &'static LayoutCache, class: Class) -> bool {
        let (mut registry, layout) = (Registry::lock(), self.get_layout());
        let answer = layout.class.is_subclass_of(class);
        registry.insert_cache_entry(members, layout, layout.get_live(), answer.into());
        answer
    }
}

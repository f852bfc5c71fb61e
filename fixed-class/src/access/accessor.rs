//! The bodies of the generated accessors.
//!
//! They take a slot's type from the accessor's signature: asking `SlotOf` is slower to compile.
//! It must be `'static`, since behind a reference a trait object can take that reference's lifetime.
//!
//! The `unsafe` relies on the invariants of `class/header.rs` and `class/inline_cache.rs`.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use crate::Error;
use crate::class::{HEADER_SIZE, Header, InlineCache, Instance, Layout, Registry, SlotId};
use crate::support::hint::mark_cold_path;
use crate::typed::{ClassType, Compiled, Position, erase, panic_on_removed_slot};

/// The flags of an access. With none, it runs pending migrations only if its slot has no value yet.
pub(super) mod mode {
    pub(crate) const READ: u8 = 0;
    /// Runs every pending migration, so that it reads the old value.
    pub(crate) const WRITE: u8 = 1;
    /// Runs no migration, and uses the newest value that the slot has.
    pub(crate) const WITHOUT_MIGRATION: u8 = 2;
    /// Returns null if the slot has no value, and does not panic.
    pub(crate) const OPTIONAL: u8 = 4;
}

/// Slot `I` of class `D`.
///
/// # Safety
/// The slot holds a `T`, and the caller is an accessor that is as visible as the slot.
#[inline(always)]
#[track_caller]
pub unsafe fn get<D: ClassType + ?Sized, const I: usize, T: 'static>(
    this: &D,
    _: Position<I>,
) -> &T {
    // SAFETY: the value is borrowed for as long as the instance is.
    unsafe { &*get_address::<D, I, T, { mode::READ }>(this) }
}

/// Slot `I` of class `D`, for writing.
///
/// The accessor of this slot would take a `Box<dyn Send + 'a>`, and so a borrow that ends too soon:
///
/// ```compile_fail
/// trait Boxing { type Boxed; }
/// impl<T: ?Sized> Boxing for T { type Boxed = Box<T>; }
///
/// #[fixed_class::class(local)]
/// struct Note { text: <dyn Send as Boxing>::Boxed }
/// ```
///
/// # Safety
/// As for [`get`].
#[inline(always)]
#[track_caller]
pub unsafe fn get_mut<D: ClassType + ?Sized, const I: usize, T: 'static>(
    this: &mut D,
    _: Position<I>,
) -> &mut T {
    // SAFETY: the value is borrowed for as long as the instance is, exclusively.
    unsafe { &mut *get_address::<D, I, T, { mode::WRITE }>(this) }
}

/// Writes slot `I` of class `D`.
///
/// # Safety
/// As for [`get`].
#[inline(always)]
#[track_caller]
pub unsafe fn set<D: ClassType + ?Sized, const I: usize, T: 'static>(
    this: &mut D,
    slot: Position<I>,
    value: T,
) {
    // SAFETY: the caller guarantees that the slot holds a `T`, and may be written.
    *unsafe { get_mut(this, slot) } = value;
}

/// A fixed slot is at a constant offset. So is an unfixed one, while its inline cache says that every
/// layout agrees.
#[inline(always)]
pub(super) fn has_static_offset<D: ClassType + ?Sized, const I: usize, const MODE: u8>(
    instance: &Instance,
) -> bool {
    if const { D::SHAPE.get_own_location(I).is_fixed() } {
        true
    } else if const { MODE == mode::WRITE } {
        D::statics().inline_caches[I].has_write_fast_path(instance.get_layout_id())
    } else {
        D::statics().inline_caches[I].has_read_fast_path()
    }
}

/// # Safety
/// `has_static_offset` returned `true` for the slot while `this` existed.
#[inline(always)]
pub(super) unsafe fn get_static_address<D: ClassType + ?Sized, const I: usize, T>(
    this: &D,
) -> *mut T {
    let offset = const { D::SHAPE.get_own_location(I).offset() };
    let boxed = const { D::SHAPE.get_own_location(I).boxed };
    // SAFETY: the caller guarantees that the layout of `this` has the slot at its static offset.
    unsafe { erase(this).get_pointer_at(offset, boxed) }
        .as_ptr()
        .cast()
}

#[inline(always)]
#[track_caller]
pub(super) fn get_address<D: ClassType + ?Sized, const I: usize, T, const MODE: u8>(
    this: &D,
) -> *mut T {
    // The constant comes first, so that a fixed slot has no other code even in a dev build.
    if const { D::SHAPE.get_own_location(I).is_fixed() }
        || has_static_offset::<D, I, MODE>(erase(this))
    {
        // SAFETY: `has_static_offset` holds.
        return unsafe { get_static_address::<D, I, T>(this) };
    }
    mark_cold_path();
    let start = (&raw const *this).cast::<u8>().cast_mut();
    // SAFETY: the pointer comes from a live reference to a `D`.
    unsafe { look_up_address::<D, I, MODE>(start.wrapping_add(get_static_distance::<D, I>())) }
        .cast()
}

/// The bytes from the start of an instance to the static offset of slot `I` of `D`.
#[inline(always)]
const fn get_static_distance<D: ClassType + ?Sized, const I: usize>() -> usize {
    const { HEADER_SIZE + D::SHAPE.get_own_location(I).offset() }
}

/// Any other access is one call, which keeps the caller small enough to inline. It takes the address
/// that the fast path would use, so that the caller keeps no other pointer in a register for it.
///
/// # Safety
/// `static_address` is `get_static_distance` bytes after a pointer that comes from a live `&D`.
#[inline(never)]
#[track_caller]
unsafe fn look_up_address<D: ClassType + ?Sized, const I: usize, const MODE: u8>(
    static_address: *mut u8,
) -> *mut u8 {
    let start = static_address.wrapping_sub(get_static_distance::<D, I>());
    // SAFETY: the caller guarantees that `start` comes from a reference.
    let header = unsafe { NonNull::new_unchecked(start) }.cast::<Header>();
    let inline_cache = &D::statics().inline_caches[I];
    let boxed = const { D::SHAPE.get_own_location(I).boxed };
    let cache = if const { MODE == mode::WRITE } {
        &inline_cache.write
    } else {
        &inline_cache.read
    };
    // SAFETY: the caller guarantees a live instance of `D`. An entry of the cache is the slot's offset in
    // that layout, and only its type decides whether an unfixed slot is boxed.
    unsafe {
        let instance = Header::instance(header).as_ref();
        match cache.get_at_first_probe(instance.get_layout_id()) {
            Some(offset) => instance.get_pointer_at(offset as usize, boxed).as_ptr(),
            None => handle_miss::<MODE>(header, inline_cache, Compiled::of::<D>, boxed),
        }
    }
}

/// # Safety
/// `header` comes from a live reference to an instance of `get_class()`. `inline_cache` belongs to a slot
/// of that class, and `boxed` says whether that slot is boxed.
#[cold]
#[inline(never)]
#[track_caller]
unsafe fn handle_miss<const MODE: u8>(
    header: NonNull<Header>,
    inline_cache: &'static InlineCache,
    get_class: fn() -> Compiled,
    boxed: bool,
) -> *mut u8 {
    // SAFETY: the caller guarantees that `header` comes from a live reference.
    let instance = unsafe { Header::instance(header).as_ref() };
    let layout_id = instance.get_layout_id();
    // Each outdated instance migrates separately, so no entry can say that it may be written.
    let offset = match MODE == mode::WRITE {
        true => (inline_cache
            .read
            .get(layout_id)
            .filter(|_| instance.is_migrated()))
        .or_else(|| inline_cache.write.get(layout_id)),
        false => inline_cache.read.get(layout_id),
    };
    match offset {
        // SAFETY: `search_slot` found the slot at `offset` in this layout.
        Some(offset) => unsafe { instance.get_pointer_at(offset as usize, boxed) }.as_ptr(),
        None => search_slot(instance, get_class(), inline_cache, MODE),
    }
}

#[inline(never)]
#[track_caller]
fn search_slot(
    instance: &Instance,
    class: Compiled,
    inline_cache: &'static InlineCache,
    flags: u8,
) -> *mut u8 {
    let (binding, position) = (class.get_binding(), class.get_slot_position(inline_cache));
    let live = instance.get_live_layout();
    match find_value(instance, live, binding.slots[position], inline_cache, flags) {
        Ok(Some(value)) => value.as_ptr(),
        _ if flags & mode::OPTIONAL != 0 => std::ptr::null_mut(),
        Ok(None) => panic_on_removed_slot(live.class, binding.get_slot(position)),
        Err(error) => panic!("{error}"),
    }
}

/// Returns `None` if the slot `id` has been removed, and otherwise caches its offset.
fn find_value(
    instance: &Instance,
    live: &'static Layout,
    id: SlotId,
    inline_cache: &'static InlineCache,
    flags: u8,
) -> Result<Option<NonNull<u8>>, Error> {
    assert!(live.class == instance.class());
    let (is_write, may_migrate) = (flags == mode::WRITE, flags & mode::WITHOUT_MIGRATION == 0);
    let Some(slot) = live.find_by_slot_id(id) else {
        return Ok(match may_migrate {
            true => instance.find_value_for_drop(live, id),
            false => instance.find_existing_value_for_drop(live, id),
        });
    };
    let physical = instance.get_layout();
    let cache = if is_write && !physical.precedes_migration_of(live) {
        &inline_cache.write
    } else {
        &inline_cache.read
    };
    if let Some(stored) = physical.find_by_value_id(slot.value_id)
        && cache.get(physical.id).is_none()
    {
        Registry::lock().insert_cache_entry(cache, physical, live, stored.location.offset);
    }
    if !may_migrate {
        return Ok(instance.find_newest_value(live, id));
    }
    // SAFETY: `slot` was found in `live`, a layout of the instance's class.
    let value = unsafe {
        match is_write {
            true => instance.get_value_pointer_for_write(live, slot),
            false => instance.get_value_pointer(live, slot),
        }
    };
    value.map(Some)
}

//! `SlotKey`, a slot name with a lookup cache.
//!
//! Invariant: a key's `caches` points to `EMPTY_CACHES`, or to leaked caches that are shared only by
//! keys with the same name and type. Each entry is the location, or the value ID, of a slot of that
//! type in the entry's layout.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, PoisonError};

use super::lookup::{FoundSlot, TypedSlot, may_be_boxed};
use crate::Error;
use crate::class::{Instance, LayoutCache, Registry, ValueId};
use crate::support::unwind::drop_on_error;
use crate::typed::{AsClass, AsClassMut, erase};

struct Caches {
    read: LayoutCache,
    write: LayoutCache,
    /// The slot's value ID, for outdated layouts that `read` and `write` cannot serve.
    outdated_read: LayoutCache,
    outdated_write: LayoutCache,
}

impl Caches {
    const fn new() -> Self {
        Self {
            read: LayoutCache::new(),
            write: LayoutCache::new(),
            outdated_read: LayoutCache::new(),
            outdated_write: LayoutCache::new(),
        }
    }
}

static EMPTY_CACHES: Caches = Caches::new();

/// A redefinition must be able to invalidate a cache after its key is dropped, so equal keys share
/// leaked caches. Only a name that was found in some class gets an entry.
static SHARED_CACHES: Mutex<BTreeMap<(TypeId, &str), &Caches>> = Mutex::new(BTreeMap::new());

/// Set in an entry whose cell holds a pointer to the value. Offsets stay below it.
const BOXED_FLAG: u32 = 1 << 31;

/// A slot's name and type, with a cache for repeated lookups. It works on any class that has such a
/// slot, is equally fast on mixed classes, and stays valid across redefinitions.
///
/// ```
/// use fixed_class::prelude::*;
///
/// static HEALTH: SlotKey<i32> = SlotKey::new("health");
///
/// #[class]
/// pub struct Tree { pub health: i32 }
///
/// let mut tree = Tree::new(10);
/// HEALTH.set(&mut tree, 7)?;
/// *HEALTH.get_mut(&mut tree)? += 1;
/// assert_eq!(HEALTH.replace(&mut tree, 2)?, 8);
/// assert_eq!((HEALTH.name(), HEALTH.get(&tree)?), ("health", &2));
/// # Ok::<(), fixed_class::Error>(())
/// ```
pub struct SlotKey<T> {
    caches: AtomicPtr<Caches>,
    name: Cow<'static, str>,
    ty: PhantomData<fn(T) -> T>,
}

impl<T: Any> SlotKey<T> {
    /// A key for a `static`. In a `const`, each use would start with an empty cache.
    pub const fn new(name: &'static str) -> Self {
        Self::with_name(Cow::Borrowed(name))
    }

    /// A key for a name that is known only at run time.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// let key = SlotKey::<i32>::from_name(format!("score_{}", 2));
    /// assert_eq!(key.name(), "score_2");
    /// ```
    pub fn from_name(name: impl Into<String>) -> Self {
        Self::with_name(Cow::Owned(name.into()))
    }

    const fn with_name(name: Cow<'static, str>) -> Self {
        Self {
            caches: AtomicPtr::new((&raw const EMPTY_CACHES).cast_mut()),
            name,
            ty: PhantomData,
        }
    }

    /// The slot's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Instance::slot`], cached.
    #[inline]
    pub fn get<'a>(&self, object: &'a (impl AsClass + ?Sized)) -> Result<&'a T, Error> {
        let instance = erase(AsClass::as_class(object));
        let entry = self
            .get_caches()
            .read
            .get_at_first_probe(instance.get_layout_id());
        let value = match entry {
            // SAFETY: `entry` is this key's entry for the layout of `instance`.
            Some(entry) => unsafe { Self::locate_value(entry, instance) },
            None => instance.run_cold_path(move |instance| {
                let caches = self.get_caches();
                if let Some(value) = find_outdated_value(&caches.outdated_read, instance) {
                    return Ok(value.cast());
                }
                match caches.read.get(instance.get_layout_id()) {
                    // SAFETY: `entry` is this key's entry for the layout of `instance`.
                    Some(entry) => Ok(unsafe { Self::locate_value(entry, instance) }),
                    None => {
                        let slot = self.find_and_cache_slot(instance, false)?;
                        // SAFETY: `slot` was looked up in `instance`.
                        unsafe { slot.get(instance) }.map(NonNull::from)
                    }
                }
            })?,
        };
        // SAFETY: the caches hold only slots of type `T`, and `find_and_cache_slot` checks the type.
        // The result borrows `object`.
        Ok(unsafe { value.as_ref() })
    }

    /// [`Instance::slot_mut`], cached.
    #[inline]
    pub fn get_mut<'a>(
        &self,
        object: &'a mut (impl AsClassMut + ?Sized),
    ) -> Result<&'a mut T, Error> {
        self.write_slot(
            object,
            (),
            |slot, ()| slot,
            // SAFETY: `write_slot` passes the `slot` that it looked up in `instance`.
            |slot, instance, ()| unsafe { slot.get_mut(instance) },
        )
    }

    /// [`Instance::set_slot`], cached.
    #[inline]
    pub fn set(&self, object: &mut (impl AsClassMut + ?Sized), value: T) -> Result<(), Error> {
        self.write_slot(
            object,
            value,
            |slot, value| *slot = value,
            // SAFETY: `write_slot` passes the `slot` that it looked up in `instance`.
            |slot, instance, value| unsafe { slot.set(instance, value) },
        )
    }

    /// [`Instance::replace_slot`], cached.
    #[inline]
    pub fn replace(&self, object: &mut (impl AsClassMut + ?Sized), value: T) -> Result<T, Error> {
        self.write_slot(
            object,
            value,
            std::mem::replace,
            // SAFETY: `write_slot` passes the `slot` that it looked up in `instance`.
            |slot, instance, value| unsafe { slot.replace(instance, value) },
        )
    }

    /// Calls `write_directly` on a cache hit. Otherwise calls `write_by_name` with the slot that it
    /// looks up in the instance.
    #[inline(always)]
    fn write_slot<'a, V, R>(
        &self,
        object: &'a mut (impl AsClassMut + ?Sized),
        value: V,
        write_directly: impl FnOnce(&'a mut T, V) -> R,
        write_by_name: impl FnOnce(TypedSlot<T>, &'a mut Instance, V) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let instance = crate::typed::erase_mut(AsClassMut::as_class_mut(object));
        // SAFETY: each call below passes a pointer from this key's caches, which is to a `T` in
        // `instance`. `instance` is borrowed exclusively for `'a`.
        let write_directly =
            move |mut slot: NonNull<T>, value| Ok(write_directly(unsafe { slot.as_mut() }, value));
        if let Some(entry) = self
            .get_caches()
            .write
            .get_at_first_probe(instance.get_layout_id())
        {
            // SAFETY: `entry` is this key's entry for the layout of `instance`.
            return write_directly(unsafe { Self::locate_value(entry, instance) }, value);
        }
        instance.run_cold_path_mut(move |instance| {
            let caches = self.get_caches();
            let slot = match find_outdated_value(&caches.outdated_write, instance) {
                Some(slot) if instance.is_migrated() => slot.cast(),
                _ => match caches.write.get(instance.get_layout_id()) {
                    // SAFETY: `entry` is this key's entry for the layout of `instance`.
                    Some(entry) => unsafe { Self::locate_value(entry, instance) },
                    None => {
                        let (slot, value) =
                            drop_on_error(self.find_and_cache_slot(instance, true), value)?;
                        return write_by_name(slot, instance, value);
                    }
                },
            };
            write_directly(slot, value)
        })
    }

    #[inline(always)]
    fn get_caches(&self) -> &'static Caches {
        // SAFETY: `caches` points to a static or to leaked caches, which were published with
        // `Release`.
        unsafe { &*self.caches.load(Ordering::Acquire) }
    }

    /// # Safety
    /// `entry` is from this key's `read` or `write` cache, for the layout of `instance`.
    #[inline(always)]
    unsafe fn locate_value(entry: u32, instance: &Instance) -> NonNull<T> {
        let (offset, boxed) = if may_be_boxed::<T>() {
            (entry & !BOXED_FLAG, entry & BOXED_FLAG != 0)
        } else {
            (entry, false)
        };
        // SAFETY: such an entry is the location of a slot of type `T` in that layout.
        unsafe { instance.get_pointer_at(offset as usize, boxed) }.cast()
    }

    #[cold]
    #[inline(never)]
    fn find_and_cache_slot(
        &self,
        instance: &Instance,
        is_write: bool,
    ) -> Result<TypedSlot<T>, Error> {
        let typed_slot = FoundSlot::find_by_name(instance, &self.name)?.check_type()?;
        // SAFETY: `typed_slot` was looked up in `instance` by this key's name, and has the type `T`.
        unsafe {
            cache_slot(
                &self.caches,
                TypeId::of::<T>(),
                typed_slot.0,
                instance,
                is_write,
            )
        };
        Ok(typed_slot)
    }
}

/// The value in an outdated instance, if its layout is in `cache` and the value has been computed.
#[inline]
fn find_outdated_value(cache: &LayoutCache, instance: &Instance) -> Option<NonNull<u8>> {
    instance.find_value_by_id(ValueId(cache.get(instance.get_layout_id())?))
}

/// Adds `found` to a key's caches for the layout of `instance`, unless accessing it runs methods.
///
/// # Safety
/// `key_caches` is the `caches` of a key whose type has the ID `ty`. `found` has that key's name and
/// type, and was looked up in `instance`.
unsafe fn cache_slot(
    key_caches: &AtomicPtr<Caches>,
    ty: TypeId,
    found: FoundSlot,
    instance: &Instance,
    is_write: bool,
) {
    let (FoundSlot { live, slot }, physical) = (found, instance.get_layout());
    // SAFETY: the caller guarantees that `key_caches` is a key's `caches`, which points to a static
    // or to leaked caches.
    let current_caches = unsafe { &*key_caches.load(Ordering::Acquire) };
    let (is_direct, value_id_cache) = if is_write {
        (found.is_unguarded(), &current_caches.outdated_write)
    } else {
        (slot.is_directly_readable, &current_caches.outdated_read)
    };
    // An instance that is not yet migrated reaches this point even if its layout is cached.
    if !is_direct || value_id_cache.get(physical.id).is_some() {
        return;
    }
    let mut shared = SHARED_CACHES.lock().unwrap_or_else(PoisonError::into_inner);
    let caches = *shared
        .entry((ty, slot.name()))
        .or_insert_with(|| Box::leak(Box::new(Caches::new())));
    drop(shared);
    key_caches.store(ptr::from_ref(caches).cast_mut(), Ordering::Release);

    let physical_slot = physical.find_by_value_id(slot.value_id);
    let location_entry = physical_slot
        .filter(|_| !is_write || physical.has_all_values_of(live))
        .map(|physical_slot| {
            physical_slot.location.offset
                | if physical_slot.location.boxed {
                    BOXED_FLAG
                } else {
                    0
                }
        });
    let cache = match (location_entry, is_write) {
        (Some(_), false) => &caches.read,
        (Some(_), true) => &caches.write,
        (None, false) => &caches.outdated_read,
        (None, true) => &caches.outdated_write,
    };
    let mut registry = Registry::lock();
    // A `write_slot` method added since the check above has either reset this status already, or will
    // clear the caches after this insertion.
    if !is_write || live.is_known_unobserved() {
        registry.insert_cache_entry(
            cache,
            physical,
            live,
            location_entry.unwrap_or(slot.value_id.0),
        );
    }
}

impl<T> Clone for SlotKey<T> {
    fn clone(&self) -> Self {
        Self {
            caches: AtomicPtr::new(self.caches.load(Ordering::Acquire)),
            name: self.name.clone(),
            ty: PhantomData,
        }
    }
}

impl<T> Debug for SlotKey<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "SlotKey<{}>({:?})",
            std::any::type_name::<T>(),
            self.name
        )
    }
}

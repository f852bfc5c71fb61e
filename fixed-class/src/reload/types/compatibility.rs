//! Checks that a type name denotes the same type in two images.
//!
//! Both have the same compiler, standard library and fixed-class. So a type is the same if every
//! other named type in it is a class in both, derives `SlotType` with the same definition in both, or
//! is trusted.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockWriteGuard};

use super::names::{NamedType, list_named_types};
use crate::reload::get_crate_name;
use crate::reload::runtime::get_runtime;
use crate::support::image::Image;

/// The reason that a type compatibility check failed.
#[derive(Clone, Copy)]
pub(crate) enum TypeMismatch {
    /// Both images describe the type, and differently.
    Changed(&'static str),
    /// One of them does not describe it. It can be trusted unless its crate is being edited.
    Unknown {
        name: &'static str,
        can_be_trusted: bool,
    },
    /// The type contains something that no check can compare, such as a trait object.
    Unverifiable(&'static str),
}

pub(in crate::reload) struct CompatibilityCache {
    /// Locked for writing while an image lists classes whose registration may still be rejected.
    registration_lock: RwLock<()>,
    /// The two images' serial numbers and the type name, for each successful check.
    compatible_types: Mutex<BTreeSet<(u32, u32, &'static str)>>,
}

/// Blocks type compatibility checks on other threads.
pub(in crate::reload) struct ExclusiveGuard(#[allow(dead_code)] RwLockWriteGuard<'static, ()>);

impl CompatibilityCache {
    pub(in crate::reload) const fn new() -> Self {
        Self {
            registration_lock: RwLock::new(()),
            compatible_types: Mutex::new(BTreeSet::new()),
        }
    }

    /// The registry must be locked first, since its lock holders check types too.
    pub(in crate::reload) fn lock_exclusive() -> ExclusiveGuard {
        let plugins = &get_runtime().plugins;
        let registration_lock = plugins.compatibility_cache.registration_lock.write();
        plugins
            .thread
            .with(|thread| thread.is_registering.set(true));
        ExclusiveGuard(registration_lock.unwrap_or_else(PoisonError::into_inner))
    }

    fn lock_compatible_types(&self) -> MutexGuard<'_, BTreeSet<(u32, u32, &'static str)>> {
        self.compatible_types
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ExclusiveGuard {
    fn drop(&mut self) {
        let plugins = &get_runtime().plugins;
        plugins.compatibility_cache.lock_compatible_types().clear();
        plugins
            .thread
            .with(|thread| thread.is_registering.set(false));
    }
}

/// Two images' serial numbers, and the address and length of a type's name.
type CacheKey = (u32, u32, usize, usize);

thread_local! {
    /// Lets a lookup by name avoid the locks. A name is `'static`, so its address identifies its
    /// text.
    static RECENT_CHECKS: [Cell<CacheKey>; 32] = const { [const { Cell::new((0, 0, 0, 0)) }; 32] };
}

/// Checks that `name` is the same type in `a` and `b`. Of several mismatches, it prefers to return
/// one that no conversion can resolve.
pub(crate) fn check_type_compatibility(
    a: Image,
    b: Image,
    name: &'static str,
) -> Result<(), TypeMismatch> {
    let cache_key = (
        a.get_serial_number(),
        b.get_serial_number(),
        name.as_ptr().addr(),
        name.len(),
    );
    RECENT_CHECKS.with(|entries| {
        let entry = &entries[(cache_key.2 ^ cache_key.3) % entries.len()];
        if entry.get() == cache_key {
            return Ok(());
        }
        let plugins = &get_runtime().plugins;
        if plugins.thread.with(|thread| thread.is_registering.get()) {
            // Do not cache the result: the classes that it relies on may still be rejected.
            return compare_recursively(a, b, name);
        }
        let _guard = plugins.compatibility_cache.registration_lock.read();
        compare_recursively(a, b, name).inspect(|()| entry.set(cache_key))
    })
}

fn compare_recursively(a: Image, b: Image, name: &'static str) -> Result<(), TypeMismatch> {
    let plugins = &get_runtime().plugins;
    let (older, newer) = if a.get_serial_number() < b.get_serial_number() {
        (a, b)
    } else {
        (b, a)
    };
    let key = |name| (older.get_serial_number(), newer.get_serial_number(), name);

    let (mut seen, mut pending, mut changed) = (BTreeSet::new(), vec![name], None);
    while let Some(name) = pending.pop() {
        if plugins
            .compatibility_cache
            .lock_compatible_types()
            .contains(&key(name))
            || !seen.insert(name)
        {
            continue;
        }
        for named in list_named_types(name).map_err(TypeMismatch::Unverifiable)? {
            match compare_named_type(older, newer, &named, &mut pending) {
                Err(mismatch @ TypeMismatch::Changed(_)) => changed = changed.or(Some(mismatch)),
                result => result?,
            }
        }
    }
    changed.map_or(Ok(()), Err)?;
    plugins
        .compatibility_cache
        .lock_compatible_types()
        .extend(seen.into_iter().map(key));
    Ok(())
}

/// Compares one named type, and appends the types of its fields to `pending`.
fn compare_named_type(
    older: Image,
    newer: Image,
    named: &NamedType,
    pending: &mut Vec<&'static str>,
) -> Result<(), TypeMismatch> {
    let [old, new] = [older, newer].map(|image| {
        let mut types = image.lock_types();
        let type_info = types
            .register_pending()
            .derived
            .get(named.full_name)
            .copied()
            .flatten();
        (
            types.classes.get(named.full_name).copied().flatten(),
            type_info,
        )
    });
    let is_same = match (old, new) {
        ((_, Some(old)), (_, Some(new))) if old.is_local || new.is_local => {
            return Err(TypeMismatch::Unverifiable(
                "a type that is declared in a function or a block, and not in a module,",
            ));
        }
        ((Some(old_cells), _), (Some(new_cells), _)) => !named.is_inline || old_cells == new_cells,
        ((_, Some(old)), (_, Some(new)))
            if old.is_declared_like(new) && !new.has_renamed_members(old) =>
        {
            pending.extend(new.iter_fields().map(|field| field.ty.name()));
            true
        }
        ((_, Some(_)), (_, Some(_))) => false,
        ((None, _), (None, _)) if newer.trusts(named.path) => true,
        _ => {
            let crate_name = get_crate_name(named.path);
            let is_edited = |image: Image| {
                image.get_plugin_name() == Some(crate_name)
                    || image.lock_types().has_class_in(crate_name)
            };
            return Err(TypeMismatch::Unknown {
                name: named.full_name,
                can_be_trusted: !is_edited(older) && !is_edited(newer),
            });
        }
    };
    is_same
        .then_some(())
        .ok_or(TypeMismatch::Changed(named.full_name))
}

impl Display for TypeMismatch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changed(name) => write!(f, "`{name}` has changed"),
            Self::Unknown {
                name,
                can_be_trusted,
            } => {
                write!(
                    f,
                    "`{name}` cannot be verified as unchanged: it must derive `SlotType` or be a class in both the running code and the new"
                )?;
                if *can_be_trusted {
                    write!(f, ", or `{}` must be a trusted crate", get_crate_name(name))?;
                }
                Ok(())
            }
            Self::Unverifiable(description) => {
                write!(f, "{description} can never be verified as unchanged")
            }
        }
    }
}

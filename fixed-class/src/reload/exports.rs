//! Exported functions, as the bindings of a plugin's namespace.
//!
//! A load does no work for each function. A function is described on its first lookup.
//!
//! Invariant: an export's pointer is read only as a type that `Signature::check_caller_type` accepts.
#![allow(unsafe_code, missing_docs)]

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{iter, mem, slice};

use super::types::{TypeMismatch, check_type_compatibility};
use crate::support::image::Image;
use crate::support::registration::collect_entries;
use crate::support::unwind::catch;
use crate::tracking::{BoundType, LazyBindings, Value};
use crate::value::{TypeKey, short_name};
use crate::{Error, ErrorKind};

/// Every exported function that is linked into this image.
pub(crate) fn get_linked_exports() -> &'static [Export] {
    collect_entries!(FC_0_1_EXPORTS, Export)
}

/// One relocation for each function, and nothing to run at load.
pub struct Export {
    key: u64,
    describe: fn() -> Exported,
}

pub struct Exported {
    name: &'static str,
    ty: TypeKey,
    constrains_lifetimes: bool,
    pointer: Arc<dyn Send + Sync>,
}

impl Export {
    pub const fn new(name: &str, describe: fn() -> Exported) -> Self {
        Self {
            key: hash_name(name),
            describe,
        }
    }
}

impl Exported {
    /// # Safety
    /// `F` is a function pointer. Unless `constrains_lifetimes`, it accepts any lifetimes and returns no
    /// borrow.
    #[inline(never)]
    pub unsafe fn new<F: Any + Send + Sync>(
        name: &'static str,
        pointer: F,
        constrains_lifetimes: bool,
    ) -> Self {
        Self {
            name,
            ty: TypeKey::of::<F>(),
            constrains_lifetimes,
            pointer: Arc::new(pointer),
        }
    }
}

/// Runs an exported function's body, for a caller in any image.
///
/// It takes a pointer, so that a plugin has one copy for each signature and not for each function.
#[inline(never)]
pub fn cross_with_borrow<A, R>(arguments: A, run: fn(A) -> R) -> R {
    catch(|| run(arguments)).unwrap_or_else(|payload| Image::resume_in_catcher(payload))
}

/// [`cross_with_borrow`], for a result that shows no lifetime. The bound rejects a hidden one.
#[inline(always)]
pub fn cross<A, R: 'static>(arguments: A, run: fn(A) -> R) -> R {
    cross_with_borrow(arguments, run)
}

/// FNV-1a.
const fn hash_name(name: &str) -> u64 {
    let (mut key, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, remaining @ ..] = rest {
        (key, rest) = (
            (key ^ *byte as u64).wrapping_mul(0x100_0000_01b3),
            remaining,
        );
    }
    key
}

/// After this many lookups, an index is cheaper than more scans.
const MAX_LINEAR_SCANS: usize = 16;

/// The exports of one version of a plugin.
pub(super) struct Exports {
    exports: &'static [Export],
    lookups: Mutex<Lookups>,
}

#[derive(Default)]
struct Lookups {
    scan_count: usize,
    /// Built after `MAX_LINEAR_SCANS` lookups.
    index: Option<ExportIndex>,
    resolved_exports: ResolvedExports,
}

/// A chained hash table from keys to export indices. An out-of-range index ends a chain.
struct ExportIndex {
    first: Vec<u32>,
    next: Vec<u32>,
}

impl ExportIndex {
    fn new(exports: &[Export]) -> Self {
        let mut first = vec![u32::MAX; (2 * exports.len()).next_power_of_two()];
        let next = exports.iter().zip(0..).map(|(export, index)| {
            let bucket = Self::get_bucket(&first, export.key);
            mem::replace(&mut first[bucket], index)
        });
        let next = next.collect();
        Self { first, next }
    }

    fn get_bucket(first: &[u32], key: u64) -> usize {
        (key ^ key >> 32) as usize & (first.len() - 1)
    }

    /// The indices of the exports that may have `key`.
    fn iter_candidates(&self, key: u64) -> impl Iterator<Item = usize> {
        let mut index = self.first[Self::get_bucket(&self.first, key)];
        iter::from_fn(move || {
            let next = *self.next.get(index as usize)?;
            Some(mem::replace(&mut index, next) as usize)
        })
    }
}

#[derive(Default)]
struct ResolvedExports {
    /// Indexed like the exports.
    resolved: Vec<Option<&'static ResolvedExport>>,
    signatures: BTreeMap<(TypeId, bool), &'static Signature>,
}

/// A function that has been looked up.
struct ResolvedExport {
    name: &'static str,
    pointer: Arc<dyn Send + Sync>,
    signature: &'static Signature,
    /// The types that callers have looked it up as. A single type is borrowed from the signature.
    caller_types: Mutex<Cow<'static, [TypeKey]>>,
}

/// The type of one or more functions, which share its cached compatibility checks.
struct Signature {
    ty: TypeKey,
    /// A type's name omits its lifetimes, so a caller must then have the same `TypeId` too.
    constrains_lifetimes: bool,
    compatible_types: Mutex<Vec<&'static TypeKey>>,
}

impl Signature {
    /// Checks that a function of this type can be called as `expected`. Returns a `'static` copy of
    /// `expected`.
    fn check_caller_type(&self, expected: &TypeKey) -> Result<&'static TypeKey, TypeMismatch> {
        if let Some(compatible_type) = lock(&self.compatible_types)
            .iter()
            .find(|known| is_identical(known, expected))
        {
            return Ok(compatible_type);
        }
        let (name, image) = (self.ty.name, self.ty.image);
        let has_same_lifetimes = !self.constrains_lifetimes || self.ty.id == expected.id;
        let is_candidate = name == expected.name && has_same_lifetimes;
        match name.split_once("fn(").filter(|_| is_candidate) {
            Some(_) if is_identical(&self.ty, expected) => {}
            Some((_, types)) if image != expected.image => {
                check_type_compatibility(image, expected.image, types)?
            }
            _ => return Err(TypeMismatch::Changed(expected.name)),
        }
        let compatible_type = &*Box::leak(Box::new(*expected));
        lock(&self.compatible_types).push(compatible_type);
        Ok(compatible_type)
    }
}

/// Whether `a` and `b` are the same type of the same image.
fn is_identical(a: &TypeKey, b: &TypeKey) -> bool {
    a.image == b.image && a.id == b.id
}

/// The value bound to a name that several exports have.
struct SeveralExportsWithThisName;

impl Lookups {
    /// Visits each function with that key.
    fn find(
        &mut self,
        exports: &[Export],
        key: u64,
        mut visit: impl FnMut(&'static ResolvedExport),
    ) {
        let has_key = |&index: &usize| exports[index].key == key;
        let resolve = |index| visit(self.resolved_exports.resolve(exports, index));
        if self.scan_count < MAX_LINEAR_SCANS {
            self.scan_count += 1;
            return (0..exports.len()).filter(has_key).for_each(resolve);
        }
        let index = self.index.get_or_insert_with(|| ExportIndex::new(exports));
        index.iter_candidates(key).filter(has_key).for_each(resolve);
    }
}

impl ResolvedExports {
    fn resolve(&mut self, exports: &[Export], index: usize) -> &'static ResolvedExport {
        if self.resolved.is_empty() {
            self.resolved = vec![None; exports.len()];
        }
        self.resolved[index].get_or_insert_with(|| {
            let Exported {
                name,
                ty,
                constrains_lifetimes,
                pointer,
            } = (exports[index].describe)();
            let signature = self
                .signatures
                .entry((ty.id, constrains_lifetimes))
                .or_insert_with(|| {
                    let compatible_types = Mutex::default();
                    Box::leak(Box::new(Signature {
                        ty,
                        constrains_lifetimes,
                        compatible_types,
                    }))
                });
            Box::leak(Box::new(ResolvedExport {
                name,
                pointer,
                signature,
                caller_types: Mutex::default(),
            }))
        })
    }
}

impl Exports {
    pub(super) fn new(exports: &'static [Export]) -> Self {
        let lookups = Mutex::default();
        Self { exports, lookups }
    }

    pub(super) fn len(&self) -> usize {
        self.exports.len()
    }

    /// `Err` has the number of functions with that name.
    fn resolve(&self, name: &str) -> Result<&'static ResolvedExport, usize> {
        let (mut found, mut count) = (None, 0);
        lock(&self.lookups).find(self.exports, hash_name(name), |resolved| {
            if resolved.name == name {
                (found, count) = (Some(resolved), count + 1);
            }
        });
        found.filter(|_| count == 1).ok_or(count)
    }

    /// Checks that the running callers of `previous_exports` can call these functions, and records
    /// them as their callers.
    pub(super) fn inherit_callers(
        &self,
        previous_exports: &Self,
        is_running: impl Fn(Image) -> bool,
    ) -> Result<(), Error> {
        let previous_exports = lock(&previous_exports.lookups)
            .resolved_exports
            .resolved
            .clone();
        for old in previous_exports.into_iter().flatten() {
            let name = old.name;
            let mut caller_types = lock(&old.caller_types).to_vec();
            caller_types.retain(|caller_type| is_running(caller_type.image));
            let Some(caller_type) = caller_types.first() else {
                continue;
            };
            let create_error = |problem| {
                let caller = super::describe_image(caller_type.image);
                let message =
                    format!("{caller} calls the exported function `{name}`, and {problem}");
                Error::new(ErrorKind::ChangedSignature, message)
            };
            let new = match self.resolve(name) {
                Ok(new) => new,
                Err(0) => continue,
                Err(_) => {
                    return Err(create_error(
                        "several now have that name; rename one".to_owned(),
                    ));
                }
            };
            if let Some(mismatch) = caller_types
                .iter()
                .find_map(|caller_type| new.signature.check_caller_type(caller_type).err())
            {
                let [old, new] = [old, new].map(|export| short_name(export.signature.ty.name));
                let change = if old == new {
                    mismatch.to_string()
                } else {
                    format!("its signature has changed from `{old}` to `{new}`")
                };
                return Err(create_error(format!(
                    "{change}; undo that, or restart the host"
                )));
            }
            *lock(&new.caller_types) = caller_types.into();
        }
        Ok(())
    }
}

impl LazyBindings for Exports {
    fn get(&self, name: &str) -> Option<Value> {
        match self.resolve(name) {
            // SAFETY: `ResolvedExport::accepts` accepts only types that are compatible with the type
            // of `resolved.pointer`, which `Exported::new` recorded.
            Ok(resolved) => Some(unsafe { Value::from_erased(resolved.pointer.clone(), resolved) }),
            Err(0) => None,
            Err(_) => Some(Value::new(SeveralExportsWithThisName)),
        }
    }

    fn list(&self) -> Vec<(&'static str, &'static str)> {
        let exports = self.exports.iter().map(|export| (export.describe)());
        exports
            .map(|export| (export.name, export.ty.name))
            .collect()
    }
}

impl BoundType for ResolvedExport {
    fn name(&self) -> &'static str {
        self.signature.ty.name
    }

    fn accepts(&self, expected: &TypeKey) -> bool {
        expected.image.record_as_catcher();
        let Ok(caller_type) = self.signature.check_caller_type(expected) else {
            return false;
        };
        let mut caller_types = lock(&self.caller_types);
        if caller_types.is_empty() {
            *caller_types = slice::from_ref(caller_type).into();
        } else if !caller_types
            .iter()
            .any(|known| is_identical(known, caller_type))
        {
            caller_types.to_mut().push(*caller_type);
        }
        true
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! exports {
        ($($name:literal under $key:literal),*) => {
            [$(Export::new($key, || {
                // SAFETY: the function takes and returns nothing.
                unsafe { Exported::new($name, (|| ()) as fn(), false) }
            })),*]
        };
    }

    #[test]
    fn index_lookup_matches_linear_scan() {
        // The last entry simulates a hash collision between two names.
        static ALL: [Export; 5] = exports!(
            "twice" under "twice", "a" under "a", "twice" under "twice", "b" under "b", "c" under "a"
        );
        let exports = Exports::new(&ALL);
        for _ in 0..MAX_LINEAR_SCANS {
            let found = ["a", "b", "twice", "absent"].map(|name| Ok(exports.resolve(name)?.name));
            assert_eq!(found, [Ok("a"), Ok("b"), Err(2_usize), Err(0)]);
        }
        assert!(lock(&exports.lookups).index.is_some());

        let empty_exports = Exports::new(&[]);
        assert!((0..=MAX_LINEAR_SCANS).all(|_| empty_exports.resolve("a").err() == Some(0)));
    }
}

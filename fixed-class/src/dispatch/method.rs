//! One method of a generic function.
//!
//! Invariant: a [`Pointer`] is null, or points to machine code or to a `Sync` method body.
#![allow(unsafe_code)]

use std::any::Any;
use std::fmt::{self, Debug, Display, Formatter};

use super::method_set::SpecializerKeys;
use super::{Function, GenericStatics, MAX_ARITY, SourceLocation};
use crate::class::{Class, SpecializerKey};
use crate::typed::Compiled;

/// A method's role in the combination.
///
/// ```
/// assert_eq!(fixed_class::Qualifier::Around.to_string(), "around");
/// ```
// The order is that of the links in a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Qualifier {
    /// Runs instead of the remaining methods, which it may call through [`Next`](crate::Next).
    Around,
    /// Runs before the primary methods.
    Before,
    /// Runs after the primary methods.
    After,
    /// Computes the result.
    Primary,
}

impl Display for Qualifier {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Around => "around",
            Self::Before => "before",
            Self::After => "after",
            Self::Primary => "primary",
        })
    }
}

/// A pointer to machine code, or to a `Sync` function that it calls.
#[derive(Clone, Copy)]
pub struct Pointer(pub(crate) *const ());

// SAFETY: the pointee is immutable code or a `Sync` body, which any thread may use by shared reference.
unsafe impl Send for Pointer {}
// SAFETY: `&Pointer` only allows copying the pointer, and `Pointer` is `Send`.
unsafe impl Sync for Pointer {}

pub(crate) struct Method {
    /// Unique within the function, and higher for a later addition.
    pub(crate) id: u64,
    pub(crate) qualifier: Qualifier,
    pub(crate) specializers: Box<[MethodClass]>,
    pub(crate) code: Pointer,
    /// The function or closure that `code` calls.
    pub(crate) body: Pointer,
    /// The method's loop over a pool's instances, or null.
    pub(crate) batch_loop: Pointer,
    /// The entry point that passes the caller's location to `code`, or null.
    pub(crate) tracked_code: Pointer,
    /// Whether `code` neither reads its link nor calls the next one.
    pub(crate) is_leaf: bool,
    pub(crate) origin: Origin,
    pub(crate) source: SourceLocation,
    /// The function's statics in the image that `code` is in.
    pub(crate) statics: &'static GenericStatics,
    /// The method's index among the function's compiled methods in that image.
    pub(crate) position: usize,
    pub(crate) compiled: Option<Box<super::CompiledMethod>>,
}

/// A method's specializer. An unregistered class has no instances, so the first call of a function need
/// not register the classes of all its methods.
#[derive(Clone, Copy)]
pub(crate) enum MethodClass {
    Known(Class),
    Compiled(fn() -> Compiled),
}

impl MethodClass {
    pub(crate) fn find_registered_class(self) -> Option<Class> {
        match self {
            Self::Known(class) => Some(class),
            Self::Compiled(class) => Some(class().find_binding()?.layout.class),
        }
    }

    /// Returns the key without registering the class. Registration does not change the key.
    pub(crate) fn get_key(self) -> SpecializerKey {
        match self {
            Self::Known(class) => class.get_specializer_key(),
            Self::Compiled(class) => class().get_specializer_key(),
        }
    }

    /// Registers the class if necessary, in which case the caller must hold no lock.
    pub(crate) fn get_class(self) -> Class {
        match self {
            Self::Known(class) => class,
            Self::Compiled(class) => class().get_class(),
        }
    }
}

pub(crate) enum Origin {
    /// The body of the `#[generic]` item.
    Default,
    Compiled,
    /// Added at run time. This owns what `body` points at.
    Closure(#[allow(dead_code)] std::sync::Arc<dyn Any + Send + Sync>),
}

impl Method {
    /// Registers the specializers if necessary, in which case the caller must hold no lock.
    pub(crate) fn list_classes(&self) -> impl Iterator<Item = Class> {
        self.specializers.iter().map(|class| class.get_class())
    }

    /// Returns the specializers, padded with the first, or `None` if one is unregistered and so has no
    /// instances.
    pub(super) fn find_registered_classes(&self) -> Option<[Class; MAX_ARITY]> {
        let mut classes = [self.specializers[0].find_registered_class()?; MAX_ARITY];
        for (class, specializer) in classes.iter_mut().zip(&self.specializers).skip(1) {
            *class = specializer.find_registered_class()?;
        }
        Some(classes)
    }

    pub(super) fn get_specializer_keys(&self) -> SpecializerKeys {
        let mut keys = SpecializerKeys::default();
        for (key, specializer) in keys.iter_mut().zip(&self.specializers) {
            *key = specializer.get_key();
        }
        keys
    }

    pub(crate) fn is_closure(&self) -> bool {
        matches!(self.origin, Origin::Closure(_))
    }

    /// The sort key for methods with equal specializers, independent of link order: closures, newest
    /// first; then compiled methods by module and source position; then the default body.
    pub(crate) fn get_tie_break_key(&self) -> impl Ord + use<> {
        let SourceLocation {
            name,
            module,
            line,
            column,
            ..
        } = self.source;
        match self.origin {
            Origin::Closure(_) => (0, u64::MAX - self.id, "", 0, 0, ""),
            Origin::Compiled => (1, 0, module, line, column, name),
            Origin::Default => (2, 0, "", 0, 0, ""),
        }
    }
}

/// A method that was added at run time, for its generic function's `remove_method`.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Ship {}
///
/// #[generic]
/// fn speed(_: &Ship) -> u32 { 10 }
///
/// let ship = Ship::new();
/// {
///     let _boost = speed::add_around([Class::of::<Ship>()], |ship, next| 2 * next.call(ship))?.scoped();
///     assert_eq!(speed(&ship), 20);
/// }
/// assert_eq!(speed(&ship), 10);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct MethodId {
    pub(crate) function: &'static Function,
    pub(crate) id: u64,
}

impl MethodId {
    /// A guard that removes the method when it is dropped.
    pub fn scoped(self) -> MethodGuard {
        MethodGuard(self)
    }
}

impl PartialEq for MethodId {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.function, other.function) && self.id == other.id
    }
}

impl Eq for MethodId {}

impl std::hash::Hash for MethodId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Debug for MethodId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "MethodId({}, {})", self.function.get_name(), self.id)
    }
}

/// Removes its method when it is dropped; see [`MethodId`].
#[derive(Debug)]
#[must_use = "dropping the guard removes the method"]
pub struct MethodGuard(MethodId);

impl Drop for MethodGuard {
    fn drop(&mut self) {
        // The only error is that the method has been removed already.
        let _ = self.0.function.remove(self.0);
    }
}

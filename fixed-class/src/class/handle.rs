//! A class's identity, and the pointer to its live layout.
//!
//! Invariant: `live` points at a leaked layout from before the registry's lock is first released.
#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ptr;
use std::sync::OnceLock;

use super::publication::{LiveLayout, Replaceable};
use super::{ClassId, Definition, Layout, LayoutCache, SerdeData, Text};
use crate::support::features::Serde;
use crate::support::signal::Signal;

/// A class, compiled or made at run time. It stays the same class through every redefinition.
///
/// Classes are ordered by path.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Portcullis { pub open: bool }
///
/// let class = Portcullis::new(true).class();
/// assert_eq!(class.name(), "Portcullis");
/// assert_eq!(Class::find("Portcullis")?, class);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Class(pub(crate) &'static ClassData);

pub(crate) struct ClassData {
    pub(super) live: LiveLayout<Layout>,
    id: ClassId,
    name: Text,
    path: Text,
    /// Whether a layout is of this class or a subclass.
    pub(crate) members: LayoutCache,
    pub(crate) redefinition_signal: Signal,
    /// Set under the lock that adds the class, if methods can name the class before it is registered.
    pub(crate) compiled_key: OnceLock<SpecializerKey>,
    pub(crate) key_history: <Serde as SerdeData>::ClassState,
}

/// Identifies a class in an index of methods, even before it is registered: the address of the
/// statics of a type without parameters that registers it, or else that of its `ClassData`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpecializerKey(pub(crate) usize);

impl Replaceable for Layout {
    fn mark_replaced(&self) {
        Layout::mark_replaced(self);
    }
}

impl Class {
    pub(super) fn new(id: ClassId, definition: &Definition) -> Self {
        Self(Box::leak(Box::new(ClassData {
            live: LiveLayout::new(),
            id,
            name: definition.name.clone(),
            path: definition.path.clone(),
            members: LayoutCache::new(),
            redefinition_signal: Signal::new(),
            compiled_key: OnceLock::new(),
            key_history: Default::default(),
        })))
    }

    pub(crate) fn id(self) -> ClassId {
        self.0.id
    }

    pub(crate) fn get_specializer_key(self) -> SpecializerKey {
        let compiled_key = self.0.compiled_key.get().copied();
        compiled_key.unwrap_or(SpecializerKey(ptr::from_ref(self.0).addr()))
    }

    #[inline]
    pub(crate) fn layout(self) -> &'static Layout {
        // SAFETY: the first layout is published before the registry's lock is released, and no
        // other code gets the class before that.
        unsafe { self.0.live.load().unwrap_unchecked() }
    }

    /// The name as written, without a module or generic arguments.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// assert_eq!(Class::of::<Object>().name(), "Object");
    /// ```
    pub fn name(self) -> &'static str {
        &self.0.name
    }

    /// The full path, with generic arguments. For a run-time class, the name that it was given.
    ///
    /// ```
    /// # use fixed_class::prelude::*;
    /// assert_eq!(Class::of::<Object>().path(), "fixed_class::Object");
    /// ```
    pub fn path(self) -> &'static str {
        &self.0.path
    }
}

impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Class {}

impl Hash for Class {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.id.hash(state);
    }
}

impl Ord for Class {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.path(), self.0.id).cmp(&(other.path(), other.0.id))
    }
}

impl PartialOrd for Class {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

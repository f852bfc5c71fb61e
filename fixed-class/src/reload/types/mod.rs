//! An image's type information, used to check that a type is the same in another image, or else to
//! convert its values.

mod compatibility;
mod containers;
mod convert;
mod names;
mod primitives;
mod type_info;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::marker::PhantomData;

pub(crate) use compatibility::check_type_compatibility;
pub(super) use compatibility::{CompatibilityCache, TypeMismatch};
pub(super) use convert::Conversion;
pub(super) use names::check_type_name_format;
pub use type_info::{FieldPointers, FieldSource, Structured, TypeInfo};

use super::is_path_within;
use crate::support::registration::collect_entries;
use crate::typed::Compiled;
use crate::value::{CloneFunction, Operation, Ops, Supplier};

/// Every type without parameters that derives `SlotType` in this image.
pub(crate) fn get_linked_types() -> &'static [RegisterTypes] {
    collect_entries!(FC_0_1_TYPES, RegisterTypes)
}

/// Registers some of an image's types. It runs no user code.
pub(crate) type RegisterTypes = fn(&mut Types);

/// A type whose values outlive a reload: it derives [`SlotType`](macro@crate::SlotType), or is a
/// primitive, a `String`, or a standard container of such types.
///
/// ```
/// #[derive(fixed_class::SlotType)]
/// enum Tile { Floor, Wall }
///
/// fn survives<T: fixed_class::SlotType>() {}
/// survives::<Vec<[Tile; 8]>>();
/// ```
pub trait SlotType: Any {
    #[doc(hidden)]
    fn register_types(types: &mut Types);
}

#[allow(missing_docs)]
pub struct Types {
    linked: Option<RegisterTypes>,
    pending: Vec<RegisterTypes>,
    type_infos: BTreeMap<TypeId, &'static TypeInfo>,
    cloners: BTreeMap<TypeId, Operation<CloneFunction>>,
    defaults: BTreeMap<TypeId, Supplier>,
    /// Keyed by type name. The value is `None` if several types have that name.
    derived: BTreeMap<&'static str, Option<&'static TypeInfo>>,
    /// The cell count of each class that the image has registered, or `None` if several have the
    /// path.
    classes: BTreeMap<String, Option<usize>>,
    /// The classes that slot types refer to, which may not be registered yet.
    referenced_classes: Vec<Compiled>,
}

impl Types {
    pub(crate) const fn new(linked: RegisterTypes) -> Self {
        Self {
            linked: Some(linked),
            pending: Vec::new(),
            type_infos: BTreeMap::new(),
            cloners: BTreeMap::new(),
            defaults: BTreeMap::new(),
            derived: BTreeMap::new(),
            classes: BTreeMap::new(),
            referenced_classes: Vec::new(),
        }
    }

    /// Registers `T`. Returns whether it is new, so that a recursive type registers its fields once.
    pub fn add<T: Structured>(&mut self) -> bool {
        if self.type_infos.contains_key(&TypeId::of::<T>()) {
            return false;
        }
        let type_info = &*Box::leak(Box::new(T::form()));
        self.type_infos.insert(TypeId::of::<T>(), type_info);
        if type_info.is_derived() {
            let entry = self.derived.entry(type_info.ty.name());
            entry
                .and_modify(|duplicate| *duplicate = None)
                .or_insert(Some(type_info));
        }
        true
    }

    /// Defers `register_types` until a plugin needs the types, which in most runs never happens.
    pub(crate) fn defer(&mut self, register_types: Option<RegisterTypes>) {
        self.pending.extend(register_types);
    }

    fn register_pending(&mut self) -> &mut Self {
        while let Some(register_types) = self.linked.take().or_else(|| self.pending.pop()) {
            register_types(self);
        }
        self
    }

    pub(super) fn take_referenced_classes(&mut self) -> Vec<Compiled> {
        std::mem::take(&mut self.register_pending().referenced_classes)
    }

    pub(crate) fn add_class(&mut self, path: &str, cell_count: usize) {
        let entry = self.classes.entry(path.to_owned());
        entry
            .and_modify(|duplicate| *duplicate = None)
            .or_insert(Some(cell_count));
    }

    pub(super) fn remove_class(&mut self, path: &str) {
        self.classes.remove(path);
    }

    pub(super) fn has_class(&self, path: &str) -> bool {
        self.classes.contains_key(path)
    }

    fn has_class_in(&self, crate_name: &str) -> bool {
        self.classes
            .keys()
            .any(|path| is_path_within(path, crate_name))
    }

    /// The `Default` of a type that a slot or a field has.
    pub(super) fn find_default(&mut self, id: TypeId) -> Option<Supplier> {
        let registered = self.register_pending().defaults.get(&id).cloned();
        registered.or_else(|| primitives::find_default(id))
    }

    fn find_type_info(&mut self, id: TypeId) -> Option<&'static TypeInfo> {
        self.register_pending().type_infos.get(&id).copied()
    }

    fn find_clone_function(&mut self, id: TypeId) -> Option<Operation<CloneFunction>> {
        let registered = self.register_pending().cloners.get(&id).copied();
        registered.or_else(|| Ops::from_common_type(id).clone)
    }
}

/// Detects which traits `T` implements. Each call resolves to the inherent function if its bound
/// holds, and otherwise to that of [`TraitProbeFallback`], which does nothing.
pub struct TraitProbe<T: ?Sized>(PhantomData<T>);

#[allow(missing_docs)]
impl<T: Structured> TraitProbe<T> {
    pub fn structure(types: &mut Types) {
        // A derived type is added by `contents`, with its fields.
        if !T::IS_DERIVED {
            types.add::<T>();
        }
    }
}

#[allow(missing_docs)]
impl<T: SlotType> TraitProbe<T> {
    pub fn contents(types: &mut Types) {
        T::register_types(types);
    }
}

#[allow(missing_docs)]
impl<T: Any + Clone> TraitProbe<T> {
    pub fn cloner(types: &mut Types) {
        let ops = Ops::from_traits::<T>(|ops| _ = ops.Clone());
        let cloner = ops.clone.map(|clone| (TypeId::of::<T>(), clone));
        types.cloners.extend(cloner);
    }
}

#[allow(missing_docs)]
impl<T: Any + Default> TraitProbe<T> {
    pub fn default_value(type_info: &mut TypeInfo) {
        type_info.set_default(T::default);
    }

    pub fn default_supplier(types: &mut Types) {
        (types.defaults.entry(TypeId::of::<T>())).or_insert_with(|| Supplier::new(T::default));
    }
}

#[allow(missing_docs, drop_bounds)]
impl<T: Drop> TraitProbe<T> {
    pub fn destructor(type_info: &mut TypeInfo) {
        type_info.has_destructor = true;
    }
}

#[allow(missing_docs)]
pub trait TraitProbeFallback {
    fn structure(_: &mut Types) {}
    fn contents(_: &mut Types) {}
    fn cloner(_: &mut Types) {}
    fn default_value(_: &mut TypeInfo) {}
    fn default_supplier(_: &mut Types) {}
    fn destructor(_: &mut TypeInfo) {}
}

impl<T: ?Sized> TraitProbeFallback for TraitProbe<T> {}

//! The structure of a type, and the functions that read the fields of its values and build new
//! values.
//!
//! Structs, enums, tuples and collections are all described as variants with fields.
//!
//! Invariant: the functions in a `TypeInfo` are those of the `Structured` implementation for its
//! `ty`.
#![allow(unsafe_code, missing_docs)]

use std::any::Any;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::class::matching::list_pending_renames;
use crate::support::unwind::{Caught, catch, resume};
use crate::value::{Supplier, ValueType};

/// A type that describes its structure. The derive rejects fields that differ from the type's own:
///
/// ```compile_fail,E0308
/// #[derive(fixed_class::SlotType)]
/// #[fixed_class::__private::erase]
/// struct Twin { field: usize }
/// struct Twin { field: &'static u8 }
/// ```
///
/// # Safety
/// `form` must describe everything that determines the type's layout. `open` must return the value's
/// variant index, and push a pointer to each field of that variant, in order and with the described
/// type. `build` must take exactly those fields, in the same order.
pub unsafe trait Structured: Any + Sized {
    const IS_DERIVED: bool = false;

    fn form() -> TypeInfo;

    fn open(&self, fields: &mut FieldPointers) -> usize;

    /// # Safety
    /// `fields` must yield the fields of `variant`, in order and with the described types.
    unsafe fn build(variant: usize, fields: &mut FieldSource<'_>) -> Self;
}

pub struct TypeInfo {
    pub(super) ty: ValueType,
    pub(super) kind: Kind,
    pub(super) variants: Vec<Variant>,
    pub(super) default: Option<Supplier>,
    pub(super) has_destructor: bool,
    /// It is declared in a block, so another type can have the same name.
    pub(super) is_local: bool,
    /// [`Structured::open`]. The pointer must refer to a valid value of type `ty`.
    pub(super) read_fields: unsafe fn(NonNull<u8>, &mut FieldPointers) -> usize,
    /// [`Structured::build`]. Writes a value of type `ty` to the pointer, unless it panics.
    pub(super) build: unsafe fn(usize, &mut FieldSource<'_>, NonNull<u8>) -> Caught,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A type that derives `SlotType`, with its `repr` attributes.
    Derived(&'static str),
    /// A standard library type in which each field occurs once.
    Record(&'static str),
    /// A standard library type whose fields repeat, with the length if the type fixes it.
    Collection(&'static str, Option<usize>),
}

pub(super) struct Variant {
    /// Empty for a struct.
    pub(super) name: &'static str,
    pub(super) was: &'static [&'static str],
    pub(super) discriminant: Option<i128>,
    pub(super) fields: Vec<Field>,
}

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) was: &'static [&'static str],
    pub(super) ty: ValueType,
    /// `Some` only for a field of a struct.
    pub(super) offset: Option<usize>,
    pub(super) default: Option<Supplier>,
    /// The key of a map or a set, whose conversion must keep distinct values distinct.
    pub(super) is_key: bool,
}

impl TypeInfo {
    /// `module` is the path of the module that declares `T`.
    pub fn derived<T: Structured>(repr: &'static str, module: &str) -> Self {
        let type_info = Self::new::<T>(Kind::Derived(repr));
        // Only the depth is compared, since `module_path!` spells a raw identifier differently.
        let path = type_info.ty.name().split('<').next().unwrap_or_default();
        let is_local = path.matches("::").count() != module.matches("::").count() + 1;
        Self {
            is_local,
            ..type_info
        }
    }

    pub(super) fn new<T: Structured>(kind: Kind) -> Self {
        Self {
            ty: ValueType::of::<T>(),
            kind,
            variants: Vec::new(),
            default: None,
            has_destructor: false,
            is_local: false,
            // SAFETY: the caller guarantees that `value` points to a valid value of type `ty`, which
            // is `T`.
            read_fields: |value, fields| unsafe { value.cast::<T>().as_ref() }.open(fields),
            build: |variant, fields, destination| {
                // SAFETY: the caller guarantees that `fields` yields the fields of `variant`, and
                // that `destination` is valid for writing a `T`.
                catch(|| unsafe { destination.cast().write(T::build(variant, fields)) })
            },
        }
    }

    pub fn variant(
        &mut self,
        name: &'static str,
        was: &'static [&'static str],
        discriminant: Option<i128>,
    ) -> &mut Self {
        self.variants.push(Variant {
            name,
            was,
            discriminant,
            fields: Vec::new(),
        });
        self
    }

    /// Adds a field to the last variant.
    pub fn field<T: Any>(
        &mut self,
        name: &'static str,
        was: &'static [&'static str],
        offset: Option<usize>,
        default: Option<fn() -> T>,
    ) -> &mut Self {
        self.get_last_variant_fields().push(Field {
            name,
            was,
            ty: ValueType::of::<T>(),
            offset,
            default: default.map(Supplier::new),
            is_key: false,
        });
        self
    }

    pub(super) fn get_last_variant_fields(&mut self) -> &mut Vec<Field> {
        &mut self
            .variants
            .last_mut()
            .expect("a variant is declared before its fields")
            .fields
    }

    pub(super) fn set_default<T: Any>(&mut self, make: fn() -> T) {
        assert!(self.ty.is::<T>());
        self.default = Some(Supplier::new(make));
    }

    pub(super) fn is_derived(&self) -> bool {
        matches!(self.kind, Kind::Derived(_))
    }

    pub(super) fn iter_fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// Whether the definitions match. If so, and their field types are the same, one compiler gives
    /// them the same layout.
    pub(super) fn is_declared_like(&self, other: &Self) -> bool {
        let field = |field: &Field| {
            let key = field.ty.key();
            (field.name, key.name, key.memory_layout, field.offset)
        };
        let variant = |variant: &Variant| {
            let fields = Vec::from_iter(variant.fields.iter().map(field));
            (variant.name, variant.discriminant, fields)
        };
        let variants = |type_info: &Self| Vec::from_iter(type_info.variants.iter().map(variant));
        (self.kind, self.ty.key().memory_layout) == (other.kind, other.ty.key().memory_layout)
            && variants(self) == variants(other)
    }

    /// Whether a `was` renames a variant or field of `old`, which must be declared like `self`.
    pub(super) fn has_renamed_members(&self, old: &Self) -> bool {
        self.variants
            .iter()
            .zip(&old.variants)
            .any(|(new, earlier)| {
                let is_renamed =
                    |field: &Field| !field.find_renamed_indices(&earlier.fields).is_empty();
                !new.find_renamed_indices(&old.variants).is_empty()
                    || new.fields.iter().any(is_renamed)
            })
    }
}

/// A variant or a field.
pub(super) trait Member: Sized {
    /// Returns the current name and the previous names.
    fn get_names(&self) -> (&'static str, &'static [&'static str]);

    /// The indices in `old` of the members that this version renames to `self`.
    fn find_renamed_indices(&self, old: &[Self]) -> Vec<usize> {
        let (name, was) = self.get_names();
        if was.is_empty() {
            return Vec::new();
        }
        let old = Vec::from_iter(
            old.iter()
                .map(Self::get_names)
                .map(|(name, was)| (name, was.to_vec())),
        );
        let find_index = |was| old.iter().position(|(name, _)| *name == was);
        let pending_renames = list_pending_renames(name, was, &old).into_iter().rev();
        pending_renames
            .filter(|was| *was != name)
            .filter_map(find_index)
            .collect()
    }
}

impl Member for Variant {
    fn get_names(&self) -> (&'static str, &'static [&'static str]) {
        (self.name, self.was)
    }
}

impl Member for Field {
    fn get_names(&self) -> (&'static str, &'static [&'static str]) {
        (self.name, self.was)
    }
}

/// The addresses of a value's fields.
#[derive(Default)]
pub struct FieldPointers(pub(super) Vec<NonNull<u8>>);

impl FieldPointers {
    #[inline]
    pub fn push<T>(&mut self, field: &T) {
        self.0.push(NonNull::from(field).cast());
    }
}

/// The fields of a new value, each created on demand.
pub struct FieldSource<'a> {
    pub(super) len: usize,
    /// Writes the next field to the pointer, unless it panics.
    pub(super) write_next: &'a mut dyn FnMut(NonNull<u8>) -> Caught,
}

impl FieldSource<'_> {
    /// # Safety
    /// The next field must have the type `T`.
    #[inline]
    pub unsafe fn take<T>(&mut self) -> T {
        let mut field = MaybeUninit::<T>::uninit();
        resume((self.write_next)(NonNull::from(&mut field).cast()));
        // SAFETY: `write_next` did not panic, so it initialised `field`. The caller guarantees that
        // the value is a `T`.
        unsafe { field.assume_init() }
    }
}

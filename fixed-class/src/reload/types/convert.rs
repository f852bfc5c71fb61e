//! Converting a value to a later version of its type: fields by name, leaves by cloning.
//!
//! Invariant: each step is planned for one source type and one target type. It reads a value of the
//! source type and writes a value of the target type.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::ptr::NonNull;

use super::containers::{OPTION_KIND, SOME_VARIANT};
use super::primitives::{Widen, find_widening};
use super::type_info::{Field, Kind, Member, Variant};
use super::{
    FieldPointers, FieldSource, SlotType, TypeInfo, TypeMismatch, check_type_compatibility,
};
use crate::class::{Migration, Old, SlotDef};
use crate::support::unwind::{Caught, resume};
use crate::value::{CloneFunction, ErasedBox, Operation, Supplier, ValueType, short_name};
use crate::{Error, ErrorKind};

/// A conversion plan. Step 0 converts `from` to `to`, and the other steps convert fields.
pub(in crate::reload) struct Conversion {
    steps: Vec<ConversionStep>,
    from: ValueType,
    to: ValueType,
}

enum ConversionStep {
    /// A placeholder while the fields of a possibly recursive type are planned.
    Unplanned,
    Clone(Operation<CloneFunction>),
    Widen(Widen),
    /// Converts the value with `step`, and puts it in the `Some` of `option`.
    WrapInSome {
        option: &'static TypeInfo,
        step: usize,
    },
    Rebuild {
        old: &'static TypeInfo,
        new: &'static TypeInfo,
        /// For each old variant: the index of the new variant, and the origin of each of its fields.
        variants: Vec<(usize, Vec<FieldOrigin>)>,
    },
}

enum FieldOrigin {
    Old {
        field: usize,
        step: usize,
    },
    Default(Supplier),
    /// That field of the struct's own default value.
    StructDefault {
        field: usize,
        step: usize,
    },
}

#[derive(Default)]
struct Planner {
    steps: Vec<ConversionStep>,
    /// The step index for each source and target type, identified by image serial number and type ID.
    planned: BTreeMap<[(u32, TypeId); 2], usize>,
}

impl Conversion {
    /// The error describes why `from` cannot be converted to `to`.
    pub(in crate::reload) fn plan(from: &ValueType, to: &ValueType) -> Result<Self, String> {
        let mut planner = Planner::default();
        planner.plan(from, to)?;
        Ok(Self {
            steps: planner.steps,
            from: *from,
            to: *to,
        })
    }

    /// Returns a migration that converts the value of `old_slot`.
    ///
    /// # Panics
    /// If `old_slot` does not have the source type.
    pub(in crate::reload) fn into_migration(self, old_slot: &SlotDef) -> Migration {
        assert!(self.from.is_same_type(&old_slot.ty));
        let (slot_id, ty) = (old_slot.id, self.to);
        let write = move |old: &Old<'_>, to| match old.get_value_by_slot_id(slot_id) {
            // SAFETY: all slots with `slot_id` have the same type, asserted to be the source type. A
            // migration's caller passes a `to` that is valid for writing `ty`, the target type.
            Ok(value) => unsafe { self.run_step(0, value, to) }.map(Ok),
            Err(error) => Ok(Err(error)),
        };
        Migration {
            ty: ty.into(),
            accessing_class: None,
            reads_added_slots: false,
            write: std::sync::Arc::new(write),
        }
    }

    /// # Safety
    /// `from` must point to a value of the source type of `step`, and `to` must be valid for writing
    /// a value of its target type.
    unsafe fn run_step(&self, step: usize, from: NonNull<u8>, to: NonNull<u8>) -> Caught {
        let (old, new, variants) = match &self.steps[step] {
            // SAFETY: `plan_step` selects `Clone` only if the source and target types are the same,
            // and the caller guarantees that `from` and `to` are valid for them.
            ConversionStep::Clone(clone) => return clone.catch(|clone| unsafe { clone(from, to) }),
            ConversionStep::Widen(widen) => {
                // SAFETY: `widen` was selected for the step's types, for which the caller guarantees `from` and `to`.
                unsafe { widen(from, to) };
                return Ok(());
            }
            ConversionStep::WrapInSome { option, step } => {
                // SAFETY: `step` was planned from the source type to the field of `Some`, the only one that `build` requests.
                let write_next = &mut |field| unsafe { self.run_step(*step, from, field) };
                // SAFETY: `option` describes the target type, for which the caller guarantees that `to` is valid.
                return unsafe {
                    (option.build)(SOME_VARIANT, &mut FieldSource { len: 1, write_next }, to)
                };
            }
            ConversionStep::Rebuild { old, new, variants } => (old, new, variants),
            ConversionStep::Unplanned => unreachable!("a conversion plan is complete"),
        };
        let mut fields = FieldPointers::default();
        // SAFETY: `old` describes the source type, and the caller guarantees that `from` has that
        // type.
        let (variant, origins) = &variants[unsafe { (old.read_fields)(from, &mut fields) }];
        let len = match old.kind {
            Kind::Collection(..) => fields.0.len(),
            _ => origins.len(),
        };
        let mut field_indices = 0..len;
        let mut write_next = |to| {
            let index = field_indices
                .next()
                .expect("a value is built from exactly its own fields");
            let element_start = index - index % origins.len();
            // SAFETY: `build` requests the fields in order, so `to` is valid for the field at
            // `index`. `plan_fields` chose an origin that writes that field's type, and that reads
            // the type of the source field. `new.default` creates a value of `new.ty`.
            unsafe {
                match &origins[index - element_start] {
                    FieldOrigin::Old { field, step } => {
                        self.run_step(*step, fields.0[element_start + field], to)
                    }
                    FieldOrigin::Default(default) => default.write(to),
                    FieldOrigin::StructDefault { field, step } => {
                        let default = new
                            .default
                            .as_ref()
                            .expect("the conversion plan checked this");
                        let struct_default = ErasedBox::write(new.ty, |to| default.write(to))?;
                        let mut default_fields = FieldPointers::default();
                        (new.read_fields)(struct_default.as_ptr(), &mut default_fields);
                        let result = self.run_step(*step, default_fields.0[*field], to);
                        // Ignore a panic in `Drop`: the caller would treat the written field as
                        // uninitialised.
                        let _ = struct_default.destroy();
                        result
                    }
                }
            }
        };
        let write_next = &mut write_next;
        // SAFETY: `write_next` yields the fields of `variant` in order. `new` describes the target
        // type, for which the caller guarantees that `to` is valid.
        unsafe { (new.build)(*variant, &mut FieldSource { len, write_next }, to) }
    }
}

impl Planner {
    fn plan(&mut self, from: &ValueType, to: &ValueType) -> Result<usize, String> {
        let pair = [from, to].map(|ty| (ty.key().image.get_serial_number(), ty.id()));
        if let Some(&step) = self.planned.get(&pair) {
            return Ok(step);
        }
        let index = self.steps.len();
        self.planned.insert(pair, index);
        self.steps.push(ConversionStep::Unplanned);
        self.steps[index] = self.plan_step(from, to)?;
        Ok(index)
    }

    fn plan_step(&mut self, from: &ValueType, to: &ValueType) -> Result<ConversionStep, String> {
        let get_type_data = |ty: &ValueType| {
            let mut types = ty.key().image.lock_types();
            (
                types.find_type_info(ty.id()),
                types.find_clone_function(ty.id()),
            )
        };
        let ((old, old_cloner), (new, new_cloner)) = (get_type_data(from), get_type_data(to));
        let is_same = from.is_same_type(to);
        if is_same && let Some(clone) = new_cloner.or(old_cloner) {
            return Ok(ConversionStep::Clone(clone));
        }
        if let Some(widen) = find_widening(from.id(), to.id()) {
            return Ok(ConversionStep::Widen(widen));
        }
        if let Some(option) = new.filter(|new| new.kind == OPTION_KIND)
            && old.is_none_or(|old| old.kind != OPTION_KIND)
        {
            let step = self.plan(from, &option.variants[SOME_VARIANT].fields[0].ty)?;
            return Ok(ConversionStep::WrapInSome { option, step });
        }
        let (from_name, to_name) = (short_name(from.name()), short_name(to.name()));
        let Some((old, new)) = old
            .zip(new)
            .filter(|(old, new)| have_compatible_kinds(old, new))
        else {
            return Err(match from.check_type_compatibility(to) {
                _ if is_same => format!(
                    "it holds a `{to_name}`, which is not `Clone` or is hidden in a type alias"
                ),
                Err(TypeMismatch::Changed(part))
                    if from.name() == to.name() && part != to.name() =>
                {
                    format!("a reload cannot convert the fields of a `{to_name}`")
                }
                Err(mismatch) if from.name() == to.name() => mismatch.to_string(),
                _ => format!("`{from_name}` has become `{to_name}`"),
            });
        };
        if old.has_destructor && old_cloner.is_none() {
            return Err(format!(
                "it holds a `{from_name}`, which has a `Drop` and is not `Clone`"
            ));
        }
        let renamed = Vec::from_iter(
            new.variants
                .iter()
                .map(|variant| variant.find_renamed_indices(&old.variants)),
        );
        let variants = old.variants.iter().enumerate().map(|(from, variant)| {
            let index = (renamed.iter().position(|earlier| earlier.contains(&from)))
                .or_else(|| {
                    new.variants
                        .iter()
                        .position(|candidate| candidate.name == variant.name)
                })
                .ok_or_else(|| {
                    format!("`{to_name}` no longer has the variant `{}`", variant.name)
                })?;
            Ok((
                index,
                self.plan_fields(old, variant, new, &new.variants[index])?,
            ))
        });
        let variants = variants.collect::<Result<_, String>>()?;
        Ok(ConversionStep::Rebuild { old, new, variants })
    }

    /// Whether `step` converts distinct values to distinct values. It ignores the steps in `visited`.
    fn is_injective(&self, step: usize, visited: &mut BTreeSet<usize>) -> bool {
        if !visited.insert(step) {
            return true;
        }
        match &self.steps[step] {
            ConversionStep::Clone(_) | ConversionStep::Widen(_) => true,
            ConversionStep::WrapInSome { step, .. } => self.is_injective(*step, visited),
            ConversionStep::Unplanned => false,
            ConversionStep::Rebuild { old, variants, .. } => {
                let targets = BTreeSet::from_iter(variants.iter().map(|(index, _)| index));
                let mut pairs = old.variants.iter().zip(variants);
                targets.len() == variants.len()
                    && pairs.all(|(variant, (_, origins))| {
                        let mut kept_fields = BTreeSet::new();
                        let are_injective = origins.iter().all(|origin| match *origin {
                            FieldOrigin::Old { field, step } => {
                                kept_fields.insert(field);
                                self.is_injective(step, visited)
                            }
                            _ => true,
                        });
                        are_injective && kept_fields.len() == variant.fields.len()
                    })
            }
        }
    }

    fn plan_fields(
        &mut self,
        old_type_info: &TypeInfo,
        old: &Variant,
        type_info: &TypeInfo,
        new: &Variant,
    ) -> Result<Vec<FieldOrigin>, String> {
        let name = short_name(type_info.ty.name());
        let renamed = new
            .fields
            .iter()
            .map(|field| field.find_renamed_indices(&old.fields).first().copied());
        let renamed = Vec::from_iter(renamed);
        let mut kept_count = 0;
        let mut plan_field = |index: usize, field: &Field| {
            let same_name_index = old.fields.iter().position(|old| old.name == field.name);
            if let Some(from) =
                renamed[index].or(same_name_index.filter(|_| !renamed.contains(&same_name_index)))
            {
                let old_type = &old.fields[from].ty;
                kept_count += 1;
                let step =
                    self.plan(old_type, &field.ty)
                        .map_err(|problem| match type_info.kind {
                            Kind::Derived(_) => {
                                format!("in `{name}`, field `{}`: {problem}", field.name)
                            }
                            _ => problem,
                        })?;
                if field.is_key && !self.is_injective(step, &mut BTreeSet::new()) {
                    return Err(format!(
                        "the keys of `{name}` have changed, so that distinct ones could become equal"
                    ));
                }
                return Ok(FieldOrigin::Old { field: from, step });
            }
            if let Some(default) = &field.default {
                return Ok(FieldOrigin::Default(default.clone()));
            }
            if type_info.default.is_some() && new.name.is_empty() {
                let step = self.plan(&field.ty, &field.ty)?;
                return Ok(FieldOrigin::StructDefault { field: index, step });
            }
            Err(format!(
                "`{name}` has the new field `{}`, which needs a `#[slot(default)]`",
                field.name
            ))
        };
        let origins = new.fields.iter().enumerate();
        let origins: Result<_, String> = origins
            .map(|(index, field)| plan_field(index, field))
            .collect();
        // Fields may be removed only between versions of one type. Between different types,
        // discarding a field may be unintended.
        let is_same_named_type =
            type_info.is_derived() && get_base_name(old_type_info) == get_base_name(type_info);
        if kept_count < old.fields.len() && !is_same_named_type && origins.is_ok() {
            let old_name = short_name(old_type_info.ty.name());
            return Err(format!(
                "`{old_name}` has become `{name}`, which lacks some of its fields"
            ));
        }
        origins
    }
}

fn have_compatible_kinds(old: &TypeInfo, new: &TypeInfo) -> bool {
    old.kind == new.kind || old.is_derived() && new.is_derived()
}

/// `Pair`, for `game::Pair<u8>`.
fn get_base_name(type_info: &TypeInfo) -> Option<&str> {
    type_info.ty.name().split('<').next()?.rsplit("::").next()
}

impl ValueType {
    /// Returns `Changed` for any difference that has no more specific `TypeMismatch`.
    pub(in crate::reload) fn check_type_compatibility(
        &self,
        other: &Self,
    ) -> Result<(), TypeMismatch> {
        let (key, other_key) = (self.key(), other.key());
        if key.name == other_key.name && key.image != other_key.image {
            check_type_compatibility(key.image, other_key.image, key.name)?;
        }
        let is_same = self.is_same_type(other).then_some(());
        is_same.ok_or(TypeMismatch::Changed(key.name))
    }
}

impl Old<'_> {
    /// A copy of the slot's value as a `T`, converted field by field as a reload would do it.
    ///
    /// That is how a migration reads a struct or enum that has changed: keep a copy of its old
    /// definition, under any name.
    ///
    /// ```
    /// use fixed_class::{SlotType, prelude::*};
    ///
    /// #[derive(SlotType)]
    /// pub struct Stats { speed: u32 }
    ///
    /// #[derive(SlotType)]
    /// struct OldStats { speed: u32 }
    ///
    /// #[class]
    /// pub struct Unit { pub stats: Stats }
    ///
    /// let unit = Unit::new(Stats { speed: 3 });
    /// let edit = unit.class().redefine().slot("speed", 0.0_f32);
    /// edit.migrate("speed", |old| Ok(old.convert::<OldStats>("stats")?.speed as f32)).commit()?;
    /// assert_eq!(unit.slot::<f32>("speed")?, &3.0);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn convert<T: SlotType>(&self, name: &str) -> Result<T, Error> {
        let (slot, to) = (self.find_slot(name)?, ValueType::of::<T>());
        to.key().image.lock_types().defer(Some(T::register_types));
        let conversion = Conversion::plan(&slot.ty, &to).map_err(|problem| {
            let message = format!(
                "slot `{name}` of class `{}` cannot be converted to `{}`: {problem}",
                self.class(),
                to.name()
            );
            Error::new(ErrorKind::WrongType, message)
        })?;
        let from = self.get_value_pointer(slot)?;
        // SAFETY: `from` points to a value of `slot.ty`, and `ErasedBox::write` allocates for `T`.
        // Step 0 was planned for those types, so the box holds a `T`.
        Ok(unsafe {
            resume(ErasedBox::write(to, |to| conversion.run_step(0, from, to))).into_unchecked()
        })
    }
}

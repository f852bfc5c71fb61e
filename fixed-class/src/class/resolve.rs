//! Resolves definitions into a checked, flattened class, without changing any state.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::{ClassId, Definition, SlotDef};
use crate::placement::stable::restore_static_offsets;
use crate::placement::{Cause, Scratch, SlotLocation, SlotSpec, precedence, slots};
use crate::value::Derives;
use crate::{Error, ErrorKind};

/// The macro enforces the same two limits.
const MAX_ANCESTORS: usize = 100;
const MAX_SLOTS: usize = 4096;

#[derive(Clone)]
pub(crate) struct ResolvedClass {
    pub(crate) precedence: Vec<ClassId>,
    /// One for each class in `precedence`.
    pub(crate) definitions: Vec<Arc<Definition>>,
    /// The classes in the order of their slots.
    pub(crate) slot_owners: Vec<ClassId>,
    pub(crate) slots: Vec<ResolvedSlot>,
    pub(crate) cell_count: usize,
    pub(crate) derives: Derives,
}

#[derive(Clone)]
pub(crate) struct ResolvedSlot {
    pub(crate) owner: ClassId,
    /// With the overrides of the class and its ancestors applied.
    pub(crate) def: Arc<SlotDef>,
    pub(crate) location: SlotLocation,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Placement {
    /// What the compiler computes for the same slots.
    #[default]
    Compiled,
    /// Keeps slots at their static offsets where that wastes little, so that their accessors stay fast.
    Stable,
}

/// Resolves classes against one set of definitions, which need not be the live ones.
pub(crate) struct Resolver<F> {
    definition: F,
    placement: Placement,
    /// `None` marks a class whose parents are being visited.
    precedence_lists: BTreeMap<ClassId, Option<Rc<[ClassId]>>>,
}

impl<'a, F: Fn(ClassId) -> &'a Arc<Definition>> Resolver<F> {
    pub(crate) fn new(placement: Placement, definition: F) -> Self {
        Self {
            placement,
            definition,
            precedence_lists: BTreeMap::new(),
        }
    }

    pub(crate) fn resolve(&mut self, class: ClassId) -> Result<ResolvedClass, Error> {
        let precedence = self.compute_precedence(class, (class, 0))?.to_vec();
        let definitions: Vec<_> = precedence
            .iter()
            .map(|&class| Arc::clone((self.definition)(class)))
            .collect();
        let mut slot_owners = Vec::new();
        self.visit_parents_first(class, &mut slot_owners);
        let slots = slot_owners.iter().flat_map(|&owner| {
            let declared_slots = (self.definition)(owner).slots.iter();
            declared_slots.map(move |def| ResolvedSlot {
                owner,
                def: Arc::clone(def),
                location: SlotLocation::UNPLACED,
            })
        });
        let mut resolved = ResolvedClass {
            slots: slots.collect(),
            cell_count: 0,
            derives: definitions
                .iter()
                .fold(Derives::default(), |all, class| all.union(class.derives)),
            precedence,
            definitions,
            slot_owners,
        };
        resolved.apply_overrides();
        self.check_slots(&resolved)?;
        self.place_slots(&mut resolved)?;
        Ok(resolved)
    }

    fn get_class_name(&self, class: ClassId) -> &'a str {
        &(self.definition)(class).name
    }

    /// `class` is `depth` generations above `descendant`, where the recursion started.
    fn compute_precedence(
        &mut self,
        class: ClassId,
        (descendant, depth): (ClassId, usize),
    ) -> Result<Rc<[ClassId]>, Error> {
        // The limit does not count `Object`.
        if depth > MAX_ANCESTORS + 1 {
            return Err(create_ancestor_limit_error(self.get_class_name(descendant)));
        }
        let definition = (self.definition)(class);
        let name = &definition.name;
        match self.precedence_lists.get(&class) {
            Some(Some(order)) => return Ok(Rc::clone(order)),
            Some(None) => {
                return Err(create_inheritance_error(format!(
                    "`{name}` would be its own ancestor"
                )));
            }
            None => self.precedence_lists.insert(class, None),
        };
        self.check_parents(definition)?;
        let inherited = definition
            .parents
            .iter()
            .map(|&parent| self.compute_precedence(parent, (descendant, depth + 1)));
        let inherited = inherited.collect::<Result<Vec<_>, _>>()?;
        let merged = match &inherited[..] {
            [only] => only.to_vec(),
            _ => {
                let lists = inherited
                    .iter()
                    .map(|list| &**list)
                    .chain([&*definition.parents]);
                let merged = precedence::merge(lists.collect()).map_err(|conflicting_classes| {
                    self.create_order_error(name, conflicting_classes)
                })?;
                self.check_families(name, &merged)?;
                merged
            }
        };
        if merged
            .iter()
            .filter(|&&class| class != ClassId::OBJECT)
            .count()
            > MAX_ANCESTORS
        {
            return Err(create_ancestor_limit_error(name));
        }
        let order: Rc<[_]> = [class].into_iter().chain(merged).collect();
        self.precedence_lists.insert(class, Some(Rc::clone(&order)));
        Ok(order)
    }

    fn create_order_error(&self, name: &str, conflicting_classes: Vec<ClassId>) -> Error {
        let conflicting_classes = conflicting_classes
            .into_iter()
            .filter(|&class| class != ClassId::OBJECT);
        let conflicting_classes: BTreeSet<_> = conflicting_classes
            .map(|class| format!("`{}`", self.get_class_name(class)))
            .collect();
        create_inheritance_error(format!(
            "the parents of `{name}` disagree on the order of {}; list subclasses before their parents",
            Vec::from_iter(conflicting_classes).join(" and ")
        ))
    }

    fn check_parents(&self, class: &Definition) -> Result<(), Error> {
        for (index, &id) in class.parents.iter().enumerate() {
            let parent = (self.definition)(id);
            let reason = if parent.kind.is_final {
                "it is final"
            } else if parent.kind.is_local != class.kind.is_local {
                "only one of the two is local"
            } else if class.parents[..index].contains(&id) {
                "it is listed twice"
            } else {
                continue;
            };
            return Err(create_inheritance_error(format!(
                "`{}` cannot extend `{}`: {reason}",
                class.name, parent.name
            )));
        }
        Ok(())
    }

    /// The instantiations of a generic class share their accessors' caches, so no instance may
    /// be of two of them.
    fn check_families(&self, name: &str, ancestors: &[ClassId]) -> Result<(), Error> {
        let mut seen = BTreeMap::new();
        for class in ancestors.iter().map(|&class| (self.definition)(class)) {
            if let Some(other_instantiation) =
                class.family.and_then(|family| seen.insert(family, class))
            {
                let message = format!(
                    "`{name}` cannot descend from both `{}` and `{}`",
                    other_instantiation.path, class.path
                );
                return Err(create_inheritance_error(message));
            }
        }
        Ok(())
    }

    fn visit_parents_first(&self, class: ClassId, visited: &mut Vec<ClassId>) {
        if !visited.contains(&class) {
            for &parent in &(self.definition)(class).parents {
                self.visit_parents_first(parent, visited);
            }
            visited.push(class);
        }
    }

    fn check_slots(&self, resolved: &ResolvedClass) -> Result<(), Error> {
        let class = &resolved.definitions[0];
        let name = &class.name;
        if resolved.slots.len() > MAX_SLOTS {
            let message = format!("`{name}` would have more than {MAX_SLOTS} slots");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let mut public_slots = BTreeMap::new();
        let classes = resolved.precedence.iter().zip(&resolved.definitions);
        let clone_hooks =
            Vec::from_iter(classes.filter_map(|(&id, class)| Some((id, class.clone.as_deref()?))));
        for ResolvedSlot { owner, def, .. } in &resolved.slots {
            let is_cloned_by_hook = def.is_compiled
                && (clone_hooks.iter()).any(|&(class, hook)| hook.covers_class(class, *owner));
            let owner = (self.definition)(*owner);
            let describe_slot = || format!("slot `{}::{}`", owner.name, def.name);
            if def.is_public()
                && let Some(first) = public_slots.insert(&def.name, &owner.name)
            {
                let message = format!(
                    "`{name}` would have both {} and slot `{first}::{}`; rename one",
                    describe_slot(),
                    def.name
                );
                return Err(Error::new(ErrorKind::SlotClash, message));
            }
            // A private slot supplies only the traits that its declaring class derives.
            let mut supplied = if def.is_public() {
                def.ops.known_traits
            } else {
                owner.derives
            };
            if is_cloned_by_hook {
                supplied = supplied.union(Derives::Clone);
            }
            let missing_auto_traits =
                (!class.kind.is_local && !def.is_thread_safe).then_some("Send + Sync");
            if let Some(missing_trait) = resolved
                .derives
                .find_missing_trait(supplied)
                .or(missing_auto_traits)
            {
                let mut message = format!(
                    "`{name}` needs `{missing_trait}` for all its slots, and {} does not supply it",
                    describe_slot()
                );
                if def.is_public() && missing_auto_traits.is_none() {
                    message += "; a slot added at run time needs the `with_` methods of `NewSlot`";
                }
                return Err(Error::new(ErrorKind::MissingTrait, message));
            }
        }
        Ok(())
    }

    fn place_slots(&self, resolved: &mut ResolvedClass) -> Result<(), Error> {
        let specs = resolved.slots.iter().map(
            |ResolvedSlot {
                 owner,
                 def,
                 location,
             }| SlotSpec {
                group: owner.0 as u64,
                class: self.get_class_name(*owner),
                name: &def.name,
                size: def.ty.size(),
                align: def.ty.align(),
                index_constraint: def.index_constraint,
                frequency: def.frequency,
                location: *location,
            },
        );
        let mut specs: Vec<_> = specs.collect();
        let mut scratch = vec![Scratch::EMPTY; specs.len()];
        resolved.cell_count = slots::place(&mut specs, &mut scratch).map_err(|error| {
            let kind = match error.cause {
                Cause::Overlaps(_) | Cause::RangeTooSmall | Cause::RangeMisaligned => {
                    ErrorKind::SlotClash
                }
                Cause::IndexTooLarge | Cause::TooManyBytes => ErrorKind::LimitExceeded,
            };
            Error::new(kind, error.message(&specs).as_str())
        })?;
        let mut locations = Vec::from_iter(specs.iter().map(|spec| spec.location));
        if self.placement == Placement::Stable {
            let static_offsets = resolved
                .slots
                .iter()
                .map(|slot| Some(slot.def.static_offset?.location.offset()));
            if let Some(cell_count) = restore_static_offsets(
                &mut specs,
                &Vec::from_iter(static_offsets),
                resolved.cell_count,
            ) {
                locations = specs.iter().map(|spec| spec.location).collect();
                resolved.cell_count = cell_count;
            }
        }
        for (slot, location) in resolved.slots.iter_mut().zip(locations) {
            slot.location = location;
        }
        Ok(())
    }
}

impl ResolvedClass {
    pub(crate) fn list_locations(&self) -> impl Iterator<Item = (super::SlotId, SlotLocation)> {
        self.slots.iter().map(|slot| (slot.def.id, slot.location))
    }

    /// Least specific first, so that the most specific default wins.
    fn apply_overrides(&mut self) {
        for slot_override in self
            .definitions
            .iter()
            .rev()
            .flat_map(|class| &class.overrides)
        {
            if let Some(slot) = self
                .slots
                .iter_mut()
                .find(|slot| slot.def.id == slot_override.slot)
            {
                let def = Arc::make_mut(&mut slot.def);
                // SAFETY: an override is for the type of the slot with its ID, and that type never changes.
                unsafe { def.ops.merge(&slot_override.ops) };
                def.default = slot_override.default.clone().or(def.default.take());
            }
        }
    }
}

fn create_inheritance_error(message: String) -> Error {
    Error::new(ErrorKind::BadInheritance, message)
}

fn create_ancestor_limit_error(class_name: &str) -> Error {
    let message = format!("`{class_name}` would have more than {MAX_ANCESTORS} ancestors");
    Error::new(ErrorKind::LimitExceeded, message)
}

//! Registers an image's classes with the program's. A class is identified by its path.
//!
//! Generated code relies on two conditions. First, its fixed slots and compiled ancestors are those
//! of the live class, which is checked here. Second, its constructors get a layout with every slot at
//! its compiled location: the live layout if that matches, and otherwise a dedicated constructor
//! layout.
//!
//! The `unsafe` relies on the invariant of `SlotDef`: its operations and default are for its type.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::merge::Merge;
use super::types::CompatibilityCache;
use crate::class::{
    ClassId, Commit, Definition, Placement, PostCommitActions, Registry, ResolvedClass, Resolver,
    StaticInterface, Transaction,
};
use crate::support::image::Image;
use crate::typed::{Compiled, Description};
use crate::{Error, ErrorKind};

/// The classes of one image that are not registered yet, ancestors first.
pub(super) struct PendingClasses {
    image: Image,
    seen: BTreeSet<TypeId>,
    classes: Vec<(Compiled, Description)>,
}

/// Pending classes that have been validated against the registry, whose lock is still held.
pub(super) struct PreparedRegistration {
    pub(super) transaction: Transaction,
    prepared_classes: Vec<PreparedClass>,
    first_new_id: ClassId,
}

struct PreparedClass {
    compiled: Compiled,
    class: ClassId,
    /// The class as the image was compiled with it.
    resolved: ResolvedClass,
}

/// Registers `paths` as classes of `image` for type compatibility checks, until the guard is dropped.
pub(super) struct RegistrationGuard {
    image: Image,
    paths: Vec<String>,
}

impl PendingClasses {
    pub(super) fn new(image: Image, classes: impl IntoIterator<Item = Compiled>) -> Self {
        let mut pending_classes = Self {
            image,
            seen: BTreeSet::new(),
            classes: Vec::new(),
        };
        let mut pending = Vec::from_iter(classes);
        while !pending.is_empty() {
            pending
                .into_iter()
                .for_each(|class| pending_classes.add(class));
            pending = image.lock_types().take_referenced_classes();
        }
        pending_classes
    }

    fn add(&mut self, compiled: Compiled) {
        if compiled.find_binding().is_some() || !self.seen.insert(compiled.type_id) {
            return;
        }
        let description = compiled.describe();
        if description.root.is_some() {
            compiled.get_binding();
            return;
        }
        for &ancestor in description.ancestors.iter().chain(&description.parents) {
            self.add(ancestor);
        }
        self.image.lock_types().defer(description.register_types);
        self.classes.push((compiled, description));
    }

    /// The caller must hold [`CompatibilityCache::lock_exclusive`] until the returned guard is
    /// applied or dropped.
    pub(super) fn prepare(
        mut self,
        registry: &mut Registry,
    ) -> Result<(PreparedRegistration, RegistrationGuard), Error> {
        // Another thread may have registered some of the classes already.
        self.classes
            .retain(|(compiled, _)| compiled.find_binding().is_none());
        let guard = self.register_paths()?;
        let first_new_id = registry.get_next_class_id();
        let (mut commit, mut next_new_id) = (Commit::default(), first_new_id);
        let mut declared = BTreeMap::<TypeId, (ClassId, Arc<Definition>)>::new();
        let mut declared_classes = Vec::new();
        let known = registry.index_compiled_classes();

        for (compiled, description) in self.classes {
            let declaration = |class: Compiled| match declared.get(&class.type_id) {
                Some((id, definition)) => (*id, Arc::clone(definition)),
                None => class.get_declaration(),
            };
            let ancestors = Vec::from_iter(
                description
                    .ancestors
                    .iter()
                    .map(|ancestor| declaration(*ancestor)),
            );
            let mut definition = description.into_definition(declaration);
            compiled.assign_slot_ids(&mut definition, registry);
            // Instances created by other images can have the slots at any offset.
            for slot in &mut definition.slots {
                Arc::make_mut(slot)
                    .static_offset
                    .take()
                    .inspect(|static_offset| static_offset.disable_fast_path());
            }
            let class = match known.get(&*definition.path) {
                None => {
                    let class = next_new_id;
                    next_new_id.0 += 1;
                    commit
                        .definitions
                        .insert(class, Arc::new(definition.clone()));
                    class
                }
                Some(&Some(class)) => {
                    let merge = Merge {
                        class,
                        current: registry.get_definition(class),
                        declarations: registry.get_declarations(class),
                        initializers: &mut commit.initializers,
                    };
                    let next = merge.run(&mut definition)?;
                    commit
                        .definitions
                        .extend(next.map(|next| (class, Arc::new(next))));
                    class
                }
                Some(None) => return Err(create_ambiguous_path_error(&definition.path)),
            };
            let definition = Arc::new(definition);
            declared.insert(compiled.type_id, (class, Arc::clone(&definition)));
            declared_classes.push((compiled, class, definition, ancestors));
        }

        let mut prepared_classes = Vec::new();
        let mut live = Resolver::new(Placement::Compiled, |id| {
            commit.get_definition(registry, id)
        });
        for (compiled, class, definition, ancestors) in declared_classes {
            let as_compiled = |id| match ancestors.iter().find(|(ancestor, _)| *ancestor == id) {
                Some((_, ancestor)) => ancestor,
                None if id == class => &definition,
                None => commit.get_definition(registry, id),
            };
            let resolved = Resolver::new(Placement::Compiled, as_compiled).resolve(class)?;
            compiled.check_placement(&resolved, ancestors.iter().map(|(id, _)| *id))?;
            let live = live.resolve(class)?;
            prepared_classes.push((
                PreparedClass {
                    compiled,
                    class,
                    resolved,
                },
                live,
            ));
        }
        drop(live);

        let mut transaction = Transaction::prepare(registry, commit).map_err(add_restart_hint)?;
        if !self.image.allows_key_changes() {
            transaction.check_keys_unchanged("Loader::allow_key_changes")?;
        }
        for (
            PreparedClass {
                class, resolved, ..
            },
            live,
        ) in &prepared_classes
        {
            let compiled = StaticInterface::from_resolved(resolved);
            StaticInterface::from_resolved(live)
                .check_unchanged(&compiled)
                .map_err(add_restart_hint)?;
            if *class >= first_new_id && !is_laid_out_like(resolved, live) {
                transaction.set_first_layout(registry, resolved.clone())?;
            }
        }
        let prepared_classes = prepared_classes
            .into_iter()
            .map(|(prepared, _)| prepared)
            .collect();
        Ok((
            PreparedRegistration {
                transaction,
                prepared_classes,
                first_new_id,
            },
            guard,
        ))
    }

    fn register_paths(&self) -> Result<RegistrationGuard, Error> {
        let mut guard = RegistrationGuard {
            image: self.image,
            paths: Vec::new(),
        };
        for (compiled, description) in &self.classes {
            let path = &description.definition.path;
            if self.image.lock_types().has_class(path) {
                return Err(create_ambiguous_path_error(path));
            }
            self.image.lock_types().add_class(path, compiled.cells);
            guard.paths.push(path.to_string());
        }
        Ok(guard)
    }
}

impl Drop for RegistrationGuard {
    fn drop(&mut self) {
        let mut types = self.image.lock_types();
        self.paths.iter().for_each(|path| types.remove_class(path));
    }
}

impl PreparedRegistration {
    pub(super) fn list_new_classes(&self) -> Vec<String> {
        let new = self
            .prepared_classes
            .iter()
            .filter(|prepared| prepared.class >= self.first_new_id);
        new.map(|prepared| prepared.resolved.definitions[0].name.to_string())
            .collect()
    }

    pub(super) fn list_classes(&self) -> BTreeSet<ClassId> {
        self.prepared_classes
            .iter()
            .map(|prepared| prepared.class)
            .collect()
    }

    pub(super) fn apply(
        self,
        registry: &mut Registry,
        mut guard: RegistrationGuard,
    ) -> PostCommitActions {
        guard.paths.clear();
        let actions = self.transaction.apply(registry);
        for PreparedClass {
            compiled,
            class,
            resolved,
        } in self.prepared_classes
        {
            let definition = Arc::clone(&resolved.definitions[0]);
            let live = registry.get_class(class).layout();
            let first = || live.list_history().last();
            let candidates = [
                Some(live),
                (class >= self.first_new_id).then(first).flatten(),
            ];
            let layout = candidates.into_iter().flatten().find(|layout| {
                let locations = layout.slots.iter().map(|slot| (slot.def.id, slot.location));
                layout.cell_count as usize == resolved.cell_count
                    && locations.eq(resolved.list_locations())
            });
            let layout =
                layout.unwrap_or_else(|| registry.build_constructor_layout(resolved, live));
            registry.add_declaration(class, Arc::clone(&definition));
            // SAFETY: the registry is locked, and `layout` has the placement that `prepare` checked.
            unsafe { compiled.bind(layout, definition) };
        }
        actions
    }
}

/// Registers a class on first use, when other images may have declared it or its ancestors.
pub(crate) fn register_class(image: Image, compiled: Compiled) -> Result<(), Error> {
    let pending_classes = PendingClasses::new(image, [compiled]);
    let mut registry = Registry::lock();
    let exclusive = CompatibilityCache::lock_exclusive();
    let (registration, guard) = pending_classes.prepare(&mut registry)?;
    let actions = registration.apply(&mut registry, guard);
    drop(exclusive);
    actions.run(registry);
    Ok(())
}

fn is_laid_out_like(a: &ResolvedClass, b: &ResolvedClass) -> bool {
    a.cell_count == b.cell_count && a.list_locations().eq(b.list_locations())
}

/// Adds a restart hint to the errors for edits that cannot be applied to a running program.
fn add_restart_hint(error: Error) -> Error {
    match error.kind() {
        kind @ (ErrorKind::BadInheritance | ErrorKind::FixedSlotChanged) => {
            Error::new(kind, format!("{error}. Undo that, or restart the host"))
        }
        _ => error,
    }
}

fn create_ambiguous_path_error(path: &str) -> Error {
    let message = format!(
        "several classes have the path `{path}`, and a reload identifies classes by path; rename one"
    );
    Error::new(ErrorKind::AmbiguousClass, message)
}

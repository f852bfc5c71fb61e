//! The registry of all classes, behind one lock. Hot paths do not use it.
//!
//! No user code runs while the lock is held: not a default, not a hook, not a closure's drop.

use std::collections::{BTreeMap, BTreeSet, LinkedList};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::invalidation::restrict_write_fast_paths;
use super::name_index::NameIndex;
use super::{
    CacheWriter, Class, ClassId, Definition, Kind, Layout, LayoutCache, LayoutId, LayoutTransition,
    Migration, Placement, ResolvedClass, Resolver, SlotId, SlotInitializers, ValueId,
    invalidate_static_offsets,
};
use crate::Error;
use crate::support::global::Global;

pub(crate) static REGISTRY: Global<Mutex<Registry>> = Global::new(Mutex::new(Registry::new()));

pub(crate) struct Registry {
    pub(crate) records: Vec<Record>,
    names: NameIndex,
    /// Each class under the ID of its live layout, and so in the order of their last changes.
    by_live_layout: BTreeMap<LayoutId, Class>,
    /// For the classes that are first used after their ancestors were redefined.
    pub(crate) history: LinkedList<PastCommit>,
    caches: CacheWriter,
    reduced_layouts: BTreeMap<(LayoutId, Vec<ValueId>), &'static Layout>,
    layout_count: u32,
    slot_id_count: u64,
}

pub(crate) struct Record {
    pub(crate) class: Class,
    /// As it was compiled or first defined.
    original: Arc<Definition>,
    definition: Arc<Definition>,
    children: BTreeSet<ClassId>,
    /// The declarations of the class in the host and in the latest version of each plugin.
    pub(crate) declarations: Vec<Arc<Definition>>,
    /// The cache entries that are valid only for the current live layout.
    cache_entries: Vec<(&'static LayoutCache, LayoutId)>,
}

/// The position of a reader of [`Registry::list_changed_classes`].
pub(crate) struct ChangeCursor(LayoutId);

impl ChangeCursor {
    pub(crate) const START: Self = Self(LayoutId::NONE);
}

/// The changes of one transaction.
#[derive(Default)]
pub(crate) struct Commit {
    /// A reload uses the compiler's, so that the new code's constructors build the live layout.
    pub(crate) placement: Placement,
    pub(crate) definitions: BTreeMap<ClassId, Arc<Definition>>,
    pub(crate) initializers: SlotInitializers,
}

/// A [`Commit`] without the spare capacity of its maps, because it is stored permanently.
pub(crate) struct PastCommit {
    definitions: Box<[(ClassId, Arc<Definition>)]>,
    pub(crate) initializers: Box<[(SlotId, Option<Migration>)]>,
}

impl Commit {
    /// The definition of `class` after this commit.
    pub(crate) fn get_definition<'a>(
        &'a self,
        registry: &'a Registry,
        class: ClassId,
    ) -> &'a Arc<Definition> {
        self.definitions
            .get(&class)
            .unwrap_or_else(|| registry.get_definition(class))
    }
}

impl Registry {
    pub(crate) const fn new() -> Self {
        Self {
            records: Vec::new(),
            names: NameIndex::new(),
            by_live_layout: BTreeMap::new(),
            history: LinkedList::new(),
            caches: CacheWriter::new(),
            reduced_layouts: BTreeMap::new(),
            layout_count: 0,
            slot_id_count: 0,
        }
    }

    pub(crate) fn lock() -> MutexGuard<'static, Self> {
        let mut registry = REGISTRY
            .get()
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if registry.records.is_empty() {
            registry.add_root("Instance", "Any instance, local or not.", true);
            registry.add_root(
                "Object",
                "The ancestor of every class that is not local.",
                false,
            );
        }
        registry
    }

    fn add_root(&mut self, name: &'static str, docs: &'static str, is_local: bool) {
        let definition = Arc::new(Definition {
            name: name.into(),
            path: format!("fixed_class::{name}").into(),
            docs: docs.into(),
            kind: Kind {
                is_compiled: true,
                is_abstract: true,
                is_final: false,
                is_local,
            },
            ..Definition::default()
        });
        let resolved =
            Resolver::new(Placement::Compiled, |_| &definition).resolve(self.get_next_class_id());
        let class = self.add_class(definition);
        self.install_layout(
            class,
            resolved.expect("a root class has no parents or slots"),
            None,
        );
    }

    pub(crate) fn get_next_class_id(&self) -> ClassId {
        ClassId(self.records.len())
    }

    pub(crate) fn allocate_slot_id(&mut self) -> SlotId {
        self.slot_id_count += 1;
        SlotId(self.slot_id_count)
    }

    pub(crate) fn get_class(&self, id: ClassId) -> Class {
        self.records[id.0].class
    }

    pub(crate) fn list_classes(&self) -> impl Iterator<Item = Class> {
        self.records.iter().map(|record| record.class)
    }

    /// The classes whose name or path suffix is `name`.
    pub(crate) fn find_by_name(&self, name: &str) -> impl Iterator<Item = Class> {
        self.names.find(name).iter().map(|&id| self.get_class(id))
    }

    pub(crate) fn get_definition(&self, id: ClassId) -> &Arc<Definition> {
        &self.records[id.0].definition
    }

    pub(crate) fn get_original_definition(&self, id: ClassId) -> &Arc<Definition> {
        &self.records[id.0].original
    }

    pub(crate) fn list_children(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        self.records[id.0].children.iter().copied()
    }

    /// The given classes and all their descendants.
    pub(crate) fn list_descendants(
        &self,
        roots: impl IntoIterator<Item = ClassId>,
    ) -> BTreeSet<ClassId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(class) = pending.pop() {
            if found.insert(class) {
                pending.extend(self.list_children(class));
            }
        }
        found
    }

    /// Adds the class with the next ID. It must be given a layout before the lock is released.
    pub(crate) fn add_class(&mut self, definition: Arc<Definition>) -> Class {
        let class = Class::new(self.get_next_class_id(), &definition);
        self.names.insert(class.id(), class.name(), class.path());
        self.records.push(Record {
            class,
            original: Arc::clone(&definition),
            definition,
            children: BTreeSet::new(),
            declarations: Vec::new(),
            cache_entries: Vec::new(),
        });
        class
    }

    /// Creates a layout, and disables the accessor fast paths that it invalidates.
    pub(crate) fn build_layout(
        &mut self,
        resolved: ResolvedClass,
        transition: Option<LayoutTransition>,
    ) -> &'static Layout {
        invalidate_static_offsets(&resolved, self.get_next_layout_id(), transition.as_ref());
        self.store_layout(Layout::new(
            self.get_next_layout_id(),
            resolved,
            transition,
            |id| self.get_class(id),
        ))
    }

    pub(crate) fn get_next_layout_id(&self) -> LayoutId {
        LayoutId(
            self.layout_count
                .checked_add(1)
                .expect("fewer than 2^32 layouts"),
        )
    }

    /// Stores a layout that is never live. Its instances migrate to `live`, although that has an earlier ID.
    pub(crate) fn store_constructor_layout(
        &mut self,
        layout: Layout,
        live: &Layout,
    ) -> &'static Layout {
        let layout = self.store_layout(layout);
        if layout.precedes_migration_of(live) {
            restrict_write_fast_paths(layout, self.get_next_layout_id());
        }
        layout
    }

    fn store_layout(&mut self, layout: Layout) -> &'static Layout {
        self.layout_count += 1;
        layout.store()
    }

    /// [`Layout::omit_slots`], memoized.
    pub(crate) fn omit_removed_slots(
        &mut self,
        layout: &Layout,
        removed_ids: Vec<ValueId>,
    ) -> &'static Layout {
        let key = (layout.id, removed_ids);
        if let Some(reduced_layout) = self.reduced_layouts.get(&key) {
            return reduced_layout;
        }
        let reduced_layout = self.store_constructor_layout(
            layout.omit_slots(&key.1, self.get_next_layout_id(), |id| self.get_class(id)),
            layout.class.layout(),
        );
        self.reduced_layouts.insert(key, reduced_layout);
        reduced_layout
    }

    /// Builds a layout for `class` and publishes it as the live one.
    pub(crate) fn install_layout(
        &mut self,
        class: Class,
        resolved: ResolvedClass,
        transition: Option<LayoutTransition>,
    ) -> &'static Layout {
        let old_layout = transition.as_ref().map(|transition| transition.old_layout);
        let layout = self.build_layout(resolved, transition);
        let stale_entries = self.records[class.id().0].cache_entries.drain(..);
        class
            .0
            .live
            .publish(layout, &mut self.caches, stale_entries);
        if let Some(old_layout) = old_layout {
            self.by_live_layout.remove(&old_layout.id);
            for parent in &old_layout.parents {
                self.records[parent.id().0].children.remove(&class.id());
            }
        }
        self.by_live_layout.insert(layout.id, class);
        for parent in &layout.parents {
            self.records[parent.id().0].children.insert(class.id());
        }
        self.records[class.id().0].definition = Arc::clone(&layout.definitions[0]);
        layout
    }

    /// The classes that were added or redefined since the last call with this `cursor`.
    pub(crate) fn list_changed_classes(
        &self,
        cursor: &mut ChangeCursor,
    ) -> impl Iterator<Item = Class> {
        let first_unseen = std::mem::replace(&mut cursor.0, self.get_next_layout_id());
        self.by_live_layout
            .range(first_unseen..)
            .map(|(_, &class)| class)
    }

    /// The migration of the latest commit that reinitialized `slot`, if that commit had one.
    pub(crate) fn find_past_migration(&self, slot: SlotId) -> Option<Migration> {
        let mut initializers = self
            .history
            .iter()
            .rev()
            .flat_map(|commit| &commit.initializers);
        initializers.find(|(id, _)| *id == slot)?.1.clone()
    }

    pub(crate) fn record_commit(&mut self, commit: Commit) {
        self.history.push_back(PastCommit {
            definitions: commit.definitions.into_iter().collect(),
            initializers: commit.initializers.into_iter().collect(),
        });
    }

    /// Caches `value` for instances of `physical`, until `live` is replaced.
    pub(crate) fn insert_cache_entry(
        &mut self,
        cache: &'static LayoutCache,
        physical: &Layout,
        live: &Layout,
        value: u32,
    ) {
        if !live.is_replaced() && cache.get(physical.id).is_none() {
            self.caches.insert(cache, physical.id, value);
            self.records[live.class.id().0]
                .cache_entries
                .push((cache, physical.id));
        }
    }

    /// Removes the cache entries of `class`, for a change that is not a redefinition.
    pub(crate) fn clear_cache_entries(&mut self, class: Class) {
        for (cache, layout) in self.records[class.id().0].cache_entries.drain(..) {
            self.caches.remove(cache, layout);
        }
    }

    /// Resolves a compiled class as the compiler did: with its ancestors' original definitions.
    pub(crate) fn resolve_original(
        &self,
        definition: &Arc<Definition>,
    ) -> Result<ResolvedClass, Error> {
        self.resolve_new(definition, &BTreeMap::new())
    }

    fn resolve_new(
        &self,
        definition: &Arc<Definition>,
        redefined: &BTreeMap<ClassId, &Arc<Definition>>,
    ) -> Result<ResolvedClass, Error> {
        let new_id = self.get_next_class_id();
        let lookup = |id| match redefined.get(&id) {
            Some(redefined) => *redefined,
            None if id == new_id => definition,
            None => self.get_original_definition(id),
        };
        let placement = if redefined.is_empty() {
            Placement::Compiled
        } else {
            Placement::Stable
        };
        Resolver::new(placement, lookup).resolve(new_id)
    }

    /// The successive versions of a new compiled class under the past redefinitions of its ancestors.
    ///
    /// A redefinition that conflicts with the class is merged into the next one. It is an error only
    /// if no later commit removes the conflict.
    pub(crate) fn replay_commits(
        &self,
        original: &ResolvedClass,
    ) -> Result<Vec<(ResolvedClass, SlotInitializers)>, Error> {
        let mut steps: Vec<(ResolvedClass, SlotInitializers)> = Vec::new();
        let (mut redefined, mut initializers, mut failure) =
            (BTreeMap::new(), SlotInitializers::new(), None);
        for commit in &self.history {
            redefined.extend(
                commit
                    .definitions
                    .iter()
                    .map(|(id, definition)| (*id, definition)),
            );
            let ancestors = &steps
                .last()
                .map_or(original, |(resolved, _)| resolved)
                .precedence;
            if failure.is_none()
                && !commit
                    .definitions
                    .iter()
                    .any(|(id, _)| ancestors.contains(id))
            {
                continue;
            }
            initializers.extend(commit.initializers.iter().cloned());
            failure = match self.resolve_new(&original.definitions[0], &redefined) {
                Ok(resolved) => {
                    steps.push((resolved, std::mem::take(&mut initializers)));
                    None
                }
                Err(error) => Some(error),
            };
        }
        failure.map_or(Ok(steps), Err)
    }
}

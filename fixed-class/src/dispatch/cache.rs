//! Fills and invalidates the tables through which one image calls one generic function.
//!
//! The first level is keyed by layouts. Tuples of layouts far outnumber classes, so with several
//! dispatched arguments it has a limit, and further tuples go to a second level, keyed by groups.
//!
//! The `unsafe` code relies on the invariants in `chain_guard.rs`.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::chain_cache::{ChainCache, Selection};
use super::chain_guard::ChainGuard;
use super::dependents::Dependents;
use super::group_table::GroupTable;
use super::groups::Groups;
use super::method::{Method, Origin};
use super::method_set::MethodSet;
use super::select::{SelectionError, select_methods};
use super::table::{LayoutKey, Table, TableWriter};
use super::{GenericStatics, MAX_ARITY};
use crate::class::{Class, Layout, LayoutId};

/// The limit of the first level, for several dispatched arguments: every pair of 128 classes.
const MAX_LAYOUT_TUPLES: usize = 16_384;
/// The second level is cleared when it has this many keys, and four for each distinct selection.
/// That takes methods for hundreds of unrelated tuples, such as one for each pair of equal classes.
const MAX_GROUP_TUPLES: usize = 65_536;
const MAX_GROUP_TUPLES_PER_SELECTION: usize = 4;

/// How sparse a table may become to avoid collisions. Only the first level is probed inline.
const FIRST_LEVEL_ENTRIES_PER_KEY: usize = 8;
const SECOND_LEVEL_ENTRIES_PER_KEY: usize = 2;

pub(super) struct DispatchCache {
    pub(super) statics: &'static GenericStatics,
    declared: &'static [Class],
    chains: ChainCache,
    first_level: Level,
    second_level: Option<Box<(Level, Groups)>>,
}

struct Level {
    writer: TableWriter,
    /// The keys whose entries have a target. A group key is indexed by the layouts of the call that
    /// filled it, since a method that applies to the groups also applies to those layouts.
    filled_keys: Dependents<(LayoutKey, Option<Selection>)>,
}

impl Level {
    fn new(
        table: &'static Table,
        max_entries_per_key: usize,
        statics: &'static GenericStatics,
        declared: &'static [Class],
    ) -> Self {
        Self {
            // SAFETY: a function has one cache for each image, which creates one level for each table of `statics`.
            writer: unsafe {
                TableWriter::new(table, statics.get_enter_code(), max_entries_per_key)
            },
            filled_keys: Dependents::new(declared),
        }
    }

    /// Resets the entries to which a method with these `specializers` applies.
    fn invalidate(&mut self, specializers: &[Class], chains: &mut ChainCache) {
        self.filled_keys
            .remove_applicable(specializers, |(key, selection)| {
                self.writer.reset(key);
                if let Some(selection) = selection {
                    chains.release(selection);
                }
            });
    }
}

impl DispatchCache {
    pub(super) fn new(statics: &'static GenericStatics, declared: &'static [Class]) -> Self {
        Self {
            statics,
            declared,
            chains: ChainCache::new(statics),
            first_level: Level::new(
                &statics.table,
                FIRST_LEVEL_ENTRIES_PER_KEY,
                statics,
                declared,
            ),
            second_level: None,
        }
    }

    /// Selects the effective method for `live_layouts`, and caches it under the physical layouts
    /// `layout_ids`.
    ///
    /// # Safety
    /// `self.statics` must belong to the current image.
    pub(super) unsafe fn resolve(
        &mut self,
        methods: &MethodSet,
        layout_ids: [LayoutId; MAX_ARITY],
        live_layouts: &[&'static Layout],
    ) -> Result<ChainGuard, SelectionError> {
        let (mut level, mut key) = (
            &mut self.first_level,
            LayoutKey::new(layout_ids.map(|id| id.0)),
        );
        if live_layouts.len() > 1 && level.writer.is_full_for(key, MAX_LAYOUT_TUPLES) {
            let (second_level, groups) = &mut **self.second_level.get_or_insert_with(|| {
                let shared = self
                    .statics
                    .group_table
                    .get_or_init(|| Box::new(GroupTable::new()));
                let level = Level::new(
                    &shared.table,
                    SECOND_LEVEL_ENTRIES_PER_KEY,
                    self.statics,
                    self.declared,
                );
                Box::new((level, Groups::new(shared, methods)))
            });
            (level, key) = (
                second_level,
                groups.assign_groups(&layout_ids, live_layouts),
            );
            let key_limit =
                MAX_GROUP_TUPLES.max(MAX_GROUP_TUPLES_PER_SELECTION * self.chains.len());
            if level.writer.is_full_for(key, key_limit) {
                level.invalidate(self.declared, &mut self.chains);
                // SAFETY: `level` is the second level, whose readers validate the version that is incremented next.
                unsafe { level.writer.clear_keys() };
                groups.writer.increment_version();
            }
        }
        // Another thread, or other layouts of the same groups, may have filled it.
        // SAFETY: the entry is in a table of `statics`, which the caller guarantees is in this image.
        let existing = level
            .writer
            .find(key)
            .and_then(|entry| unsafe { ChainGuard::load(entry) });
        if let Some(guard) = existing {
            return Ok(guard);
        }
        let selected = select_methods(methods, live_layouts)?;
        // SAFETY: `chains` was created for `self.statics`, which the caller guarantees is in this image.
        let effective = unsafe { self.chains.acquire(&selected) };
        // SAFETY: `effective` was selected for the layouts or groups of `key`.
        unsafe { level.writer.set(key, effective.code, effective.target) };
        level
            .filled_keys
            .insert(live_layouts, (key, effective.counted_selection));
        Ok(effective.guard)
    }

    /// Must be called under the function's lock, when the cache is created and after each change.
    pub(super) fn update_default_flag(&self, methods: &MethodSet) {
        let has_only_default = methods.len() == 1
            && methods.iter().all(|method| {
                matches!(method.origin, Origin::Default)
                    && std::ptr::eq(method.statics, self.statics)
            });
        self.statics
            .has_only_default
            .store(has_only_default, Relaxed);
    }

    /// Updates the tables after `method` was added or removed.
    pub(super) fn invalidate_method(&mut self, method: &Method) {
        if let Some((_, groups)) = self.second_level.as_deref_mut() {
            for (position, &class) in method.specializers.iter().enumerate() {
                groups.add_specializer(position, class);
            }
        }
        if let Some(specializers) = method.find_registered_classes() {
            self.invalidate_entries(&specializers[..self.declared.len()]);
        }
    }

    /// Updates the tables after the precedence lists of `classes` changed.
    pub(super) fn invalidate_classes(&mut self, classes: &[Class]) {
        let mut specializers = self.declared.to_vec();
        for (position, &declared) in self.declared.iter().enumerate() {
            // No other specializer applies to `declared` itself, whatever its ancestors.
            for &class in classes.iter().filter(|&&class| class != declared) {
                if let Some((_, groups)) = self.second_level.as_deref_mut() {
                    groups.remove_subclasses(position, class);
                }
                specializers[position] = class;
                self.invalidate_entries(&specializers);
            }
            specializers[position] = declared;
        }
    }

    fn invalidate_entries(&mut self, specializers: &[Class]) {
        self.first_level.invalidate(specializers, &mut self.chains);
        if let Some((level, _)) = self.second_level.as_deref_mut() {
            level.invalidate(specializers, &mut self.chains);
        }
    }
}

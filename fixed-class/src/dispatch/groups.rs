//! Assigns layouts to groups. At one position, a group is the layouts that have the same specializers
//! in the same order, and that therefore select the same methods.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use super::MAX_ARITY;
use super::dependents::Dependents;
use super::group_table::{GroupTable, GroupWriter};
use super::method::MethodClass;
use super::method_set::{MethodSet, list_strict_specializers};
use super::table::LayoutKey;
use crate::class::{Class, Layout, LayoutId, SpecializerKey};

pub(super) struct Groups {
    pub(super) writer: GroupWriter,
    parameters: Vec<Parameter>,
    ids_by_specializers: BTreeMap<Vec<SpecializerKey>, u32>,
}

struct Parameter {
    declared: Class,
    /// Includes the specializers of removed methods, so that repeatedly adding and removing a method
    /// creates no more groups.
    specializers: BTreeSet<SpecializerKey>,
    /// The IDs of the physical layouts that have a group.
    grouped_layouts: Dependents<LayoutId>,
}

impl Groups {
    pub(super) fn new(table: &'static GroupTable, methods: &MethodSet) -> Self {
        let create_parameter = |(position, declared): (usize, &'static Class)| Parameter {
            declared: *declared,
            specializers: methods
                .iter()
                .map(|method| method.specializers[position].get_key())
                .collect(),
            grouped_layouts: Dependents::new(slice::from_ref(declared)),
        };
        Self {
            writer: GroupWriter::new(table),
            parameters: methods
                .declared
                .iter()
                .enumerate()
                .map(create_parameter)
                .collect(),
            ids_by_specializers: BTreeMap::new(),
        }
    }

    /// Returns the group key of `live_layouts`, and records the groups for the physical layouts
    /// `layout_ids`.
    pub(super) fn assign_groups(
        &mut self,
        layout_ids: &[LayoutId],
        live_layouts: &[&'static Layout],
    ) -> LayoutKey {
        let mut group_ids = [0; MAX_ARITY];
        for (position, parameter) in self.parameters.iter_mut().enumerate() {
            let (layout_id, live) = (layout_ids[position], live_layouts[position]);
            // Recompute the group, since a change of parents may not have invalidated the cached one
            // yet.
            let specializers = list_strict_specializers(live, parameter.declared)
                .map(Class::get_specializer_key)
                .filter(|key| parameter.specializers.contains(key));
            let next_id =
                u32::try_from(self.ids_by_specializers.len() + 1).expect("fewer than 2^32 groups");
            let group_id = *self
                .ids_by_specializers
                .entry(specializers.collect())
                .or_insert(next_id);
            if self
                .writer
                .shared
                .get_group_id(position, layout_id)
                .is_none()
            {
                self.writer.insert_layout(position, layout_id, group_id);
                parameter.grouped_layouts.insert(&[live], layout_id);
            }
            group_ids[position] = group_id;
        }
        LayoutKey::new(group_ids)
    }

    /// Records that a method has `class` at `position`. A new specializer splits the groups of its
    /// subclasses.
    pub(super) fn add_specializer(&mut self, position: usize, class: MethodClass) {
        let parameter = &mut self.parameters[position];
        if parameter.specializers.insert(class.get_key())
            && let Some(class) = class.find_registered_class()
            && class != parameter.declared
        {
            self.remove_subclasses(position, class);
        }
    }

    /// Removes the layouts of `class` and its subclasses from their groups at `position`.
    pub(super) fn remove_subclasses(&mut self, position: usize, class: Class) {
        let layouts = &mut self.parameters[position].grouped_layouts;
        layouts.remove_applicable(&[class], |layout_id| {
            self.writer.remove_layout(position, layout_id)
        });
    }
}

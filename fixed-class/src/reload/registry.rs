//! The registry's operations for classes that several images declare.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::has_plugins;
use crate::class::{
    ClassId, Definition, Layout, Registry, ResolvedClass, ValueId, invalidate_static_offsets,
};

impl Registry {
    pub(crate) fn get_declarations(&self, class: ClassId) -> &[Arc<Definition>] {
        &self.records[class.0].declarations
    }

    pub(crate) fn add_declaration(&mut self, class: ClassId, new: Arc<Definition>) {
        let declarations = &mut self.records[class.0].declarations;
        let mut known = declarations.iter_mut();
        match known.find(|known| known.image.get_plugin_name() == new.image.get_plugin_name()) {
            Some(known) if known.image.get_serial_number() < new.image.get_serial_number() => {
                *known = new
            }
            Some(_) => {}
            None => declarations.push(new),
        }
    }

    /// The compiled classes, with `None` where several have one path.
    pub(crate) fn index_compiled_classes(&self) -> BTreeMap<&'static str, Option<ClassId>> {
        let mut classes = BTreeMap::new();
        for record in self
            .records
            .iter()
            .filter(|record| !record.declarations.is_empty())
        {
            let known = classes.entry(record.class.path());
            known
                .and_modify(|duplicate| *duplicate = None)
                .or_insert(Some(record.class.id()));
        }
        classes
    }

    /// Whether a plugin declares the class `new`, which is about to be registered, or one of
    /// `ancestors`.
    pub(crate) fn involves_plugin(&self, new: &Definition, ancestors: &[ClassId]) -> bool {
        let is_from_plugin = |class: &Definition| class.image.get_plugin_name().is_some();
        let is_declared_by_plugin = || {
            self.find_by_name(&new.path)
                .filter(|class| class.path() == new.path)
                .flat_map(|class| self.get_declarations(class.id()))
                .any(|class| is_from_plugin(class))
        };
        has_plugins()
            && (is_from_plugin(new)
                || ancestors
                    .iter()
                    .any(|&class| is_from_plugin(self.get_original_definition(class)))
                || is_declared_by_plugin())
    }

    /// Creates a layout for constructors that were compiled with other slots or locations than `live`
    /// has.
    pub(crate) fn build_constructor_layout(
        &mut self,
        resolved: ResolvedClass,
        live: &'static Layout,
    ) -> &'static Layout {
        // A removed slot keeps its value ID, for the migrations that read it.
        let value_ids = resolved.slots.iter().zip((0..=u32::MAX).rev().map(ValueId));
        let value_ids = Vec::from_iter(value_ids.map(|(slot, unused)| {
            let layout_slot = live
                .list_history()
                .find_map(|layout| layout.find_by_slot_id(slot.def.id));
            layout_slot.map_or(unused, |layout_slot| layout_slot.value_id)
        }));
        let mut value_id_end = live.value_id_end;
        for missing_slot in live
            .slots
            .iter()
            .filter(|slot| !value_ids.contains(&slot.value_id))
        {
            value_id_end = value_id_end.min(missing_slot.value_id);
            missing_slot
                .def
                .static_offset
                .inspect(|static_offset| static_offset.disable_fast_path());
        }
        let id = self.get_next_layout_id();
        invalidate_static_offsets(&resolved, id, None);
        self.store_constructor_layout(
            Layout::create_constructor_layout(id, resolved, &value_ids, value_id_end, |id| {
                self.get_class(id)
            }),
            live,
        )
    }
}

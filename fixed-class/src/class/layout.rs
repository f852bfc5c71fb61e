//! Layouts: one version of one class, with all its slots and their locations.
//!
//! A layout is immutable and never freed. An instance permanently refers to the layout that it was
//! created in, its *physical* layout. A class refers to its *live* layout, which a redefinition
//! replaces.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use super::drop_plan::DropPlan;
use super::key_order::KeyOrder;
use super::resolve::ResolvedSlot;
use super::superset::Superset;
use super::{
    Access, Class, ClassId, Definition, LayoutId, LayoutTransition, RelocationPlan, ResolvedClass,
    RetainedSlot, SerdeData, SlotAddition, SlotDef, SlotId, ValueId,
};
use crate::placement::{NameKey, NameTable, SlotLocation};
use crate::support::features::Serde;
use crate::value::{Derives, ValueType};

/// Aligned so that an instance's header has spare bits beside the pointer to it.
#[repr(align(8))]
pub struct Layout {
    /// Unique among all layouts, and never zero.
    pub(crate) id: LayoutId,
    pub(crate) cell_count: u32,
    pub(crate) class: Class,
    /// The class has a newer layout.
    replaced: AtomicBool,
    /// The layout is live, and has no initialiser hook and no overridden default.
    has_plain_constructor: AtomicBool,
    /// The cached result of `Function::has_methods_for`: whether methods observe writes to its slots.
    pub(crate) observer_status: AtomicU8,
    /// No class in the precedence list has an initialiser hook.
    pub(crate) has_no_init_hook: bool,
    /// Some class in the precedence list gives an inherited slot another default.
    pub(crate) overrides_defaults: bool,
    /// Some class in the precedence list has a clone function.
    pub(crate) has_clone_hook: bool,
    /// Some class in the precedence list implements `Drop`.
    pub(crate) has_drop_hook: bool,
    /// Dropping an instance runs no code.
    pub(crate) is_trivially_droppable: bool,
    pub(crate) derives: Derives,
    /// In the order of declaration: parents first, depth first, then the class's own.
    pub(crate) slots: Box<[LayoutSlot]>,
    /// The class and its ancestors, most specific first, each as it was defined at the time.
    pub(crate) precedence: Box<[Class]>,
    pub(crate) definitions: Box<[Arc<Definition>]>,
    pub(crate) parents: Box<[Class]>,
    pub(crate) drop_plan: DropPlan,
    /// Dropping an instance is only calling the glue of `drop_plan`.
    pub(crate) has_plain_drop: bool,
    names: NameTable,
    by_index: Box<[u16]>,
    by_id: Box<[(SlotId, u16)]>,
    by_value_id: Box<[(ValueId, u16)]>,
    /// An exclusive upper bound on the value IDs of this and all earlier layouts of the class.
    pub(crate) value_id_end: ValueId,
    /// The newest slot addition that has a migration, in this or an earlier layout of the class.
    pub(crate) last_migration: Option<&'static SlotAddition>,
    /// How to relocate an instance from the previous layout to this one.
    pub(crate) relocation_plan: Option<RelocationPlan>,
    /// The removed slots whose values instances keep for a `Drop`.
    pub(crate) retained: Box<[RetainedSlot]>,
    /// How the first compiled constructor that has asked can build this layout.
    pub(super) superset: OnceLock<Option<Box<Superset>>>,
    pub(crate) key_order: KeyOrder,
    pub(crate) serde_state: <Serde as SerdeData>::LayoutState,
}

/// A slot in a layout.
pub(crate) struct LayoutSlot {
    key: NameKey,
    pub(crate) location: SlotLocation,
    /// A copy of `def.ty`, which saves lookups a load.
    pub(crate) ty: ValueType,
    /// The slot is public and has no reader function.
    pub(crate) is_directly_readable: bool,
    /// The slot is writable and has no writer function.
    pub(crate) is_directly_writable: bool,
    /// Identifies the value across the layouts of one class.
    pub(crate) value_id: ValueId,
    /// Where the value comes from in an instance that is older than the slot.
    pub(crate) addition: Option<&'static SlotAddition>,
    pub(crate) owner: Class,
    pub(crate) def: Arc<SlotDef>,
}

impl Layout {
    /// `transition` is from the class's previous layout, if it has one.
    pub(crate) fn new(
        id: LayoutId,
        resolved: ResolvedClass,
        transition: Option<LayoutTransition>,
        get_class: impl Fn(ClassId) -> Class,
    ) -> Self {
        let (mut retained, key_order) = match &transition {
            Some(transition) => (
                transition.list_retained_slots(&resolved),
                KeyOrder::from_transition(transition),
            ),
            None => (
                Box::default(),
                KeyOrder::from_declaration(resolved.slots.len(), 0),
            ),
        };
        let mut slots: Box<[LayoutSlot]> = (0..)
            .map(ValueId)
            .zip(resolved.slots)
            .map(|(value_id, slot)| {
                LayoutSlot::new(get_class(slot.owner), slot.def, slot.location, value_id)
            })
            .collect();
        let (value_id_end, last_migration, relocation_plan) = match transition {
            Some(transition) => transition.apply(&mut slots),
            None => {
                let parents = resolved.definitions[0].parents.iter();
                retained = inherit_retained_slots(parents.map(|&id| get_class(id)), &slots);
                (ValueId((slots.len() + retained.len()) as u32), None, None)
            }
        };
        let precedence: Box<[Class]> = resolved.precedence.into_iter().map(&get_class).collect();
        let definitions: Box<[_]> = resolved.definitions.into();
        let enumerate_slots = || (0_u16..).zip(&slots);

        let has_drop_hook = definitions.iter().any(|class| class.drop.is_some());

        let drop_plan = DropPlan::new(&slots, &precedence, &definitions);
        let has_no_init_hook = definitions.iter().all(|class| class.init.is_none());
        let overrides_defaults = definitions
            .iter()
            .flat_map(|class| &class.overrides)
            .any(|slot_override| slot_override.default.is_some());

        let mut by_index = Vec::new();
        for (index, slot) in enumerate_slots().filter(|(_, slot)| slot.location.is_fixed()) {
            by_index.resize(by_index.len().max(slot.location.index() + 1), u16::MAX);
            by_index[slot.location.index()] = index;
        }
        let public_slots = slots
            .iter()
            .enumerate()
            .filter(|(_, slot)| slot.def.is_public());

        Self {
            id,
            cell_count: resolved.cell_count as u32,
            class: precedence[0],
            replaced: AtomicBool::new(false),
            observer_status: AtomicU8::new(0),
            has_plain_constructor: AtomicBool::new(has_no_init_hook && !overrides_defaults),
            has_no_init_hook,
            overrides_defaults,
            has_clone_hook: definitions.iter().any(|class| class.clone.is_some()),
            has_drop_hook,
            is_trivially_droppable: drop_plan.steps.is_empty() && !has_drop_hook,
            derives: resolved.derives,
            parents: definitions[0]
                .parents
                .iter()
                .copied()
                .map(get_class)
                .collect(),
            names: NameTable::new(public_slots.map(|(index, slot)| (index, &*slot.def.name))),
            by_index: by_index.into(),
            by_id: collect_sorted(enumerate_slots().map(|(index, slot)| (slot.def.id, index))),
            by_value_id: collect_sorted(
                enumerate_slots().map(|(index, slot)| (slot.value_id, index)),
            ),
            slots,
            precedence,
            definitions,
            has_plain_drop: !has_drop_hook && !drop_plan.has_boxed_slot,
            drop_plan,
            superset: OnceLock::new(),
            value_id_end,
            last_migration,
            relocation_plan,
            retained,
            key_order,
            serde_state: Default::default(),
        }
    }

    /// A copy of a class's first layout without the slots in `removed_ids`, for an instance that is
    /// created with no values for those removed slots.
    pub(crate) fn omit_slots(
        &self,
        removed_ids: &[ValueId],
        id: LayoutId,
        get_class: impl Fn(ClassId) -> Class,
    ) -> Self {
        let list_kept_slots = || {
            self.slots
                .iter()
                .filter(|slot| !removed_ids.contains(&slot.value_id))
        };
        let slots = list_kept_slots().map(|slot| ResolvedSlot {
            owner: slot.owner.id(),
            def: Arc::clone(&slot.def),
            location: slot.location,
        });
        let resolved = ResolvedClass {
            precedence: self.precedence.iter().map(|class| class.id()).collect(),
            definitions: self.definitions.to_vec(),
            slot_owners: Vec::new(),
            slots: slots.collect(),
            cell_count: self.cell_count as usize,
            derives: self.derives,
        };
        let value_ids = Vec::from_iter(list_kept_slots().map(|slot| slot.value_id));
        Self::create_constructor_layout(id, resolved, &value_ids, self.value_id_end, get_class)
    }

    /// Creates a layout that is never live, whose slots have `value_ids`. It must have every live
    /// slot whose value ID is below `value_id_end`.
    pub(crate) fn create_constructor_layout(
        id: LayoutId,
        resolved: ResolvedClass,
        value_ids: &[ValueId],
        value_id_end: ValueId,
        get_class: impl Fn(ClassId) -> Class,
    ) -> Self {
        let mut layout = Self::new(id, resolved, None, get_class);
        for (slot, &value_id) in layout.slots.iter_mut().zip(value_ids) {
            slot.value_id = value_id;
        }
        layout.by_value_id = collect_sorted(value_ids.iter().copied().zip(0..));
        layout.value_id_end = value_id_end;
        layout.mark_replaced();
        layout
    }

    /// This layout and those that its class had before, newest first.
    pub(crate) fn list_history(&'static self) -> impl Iterator<Item = &'static Self> {
        std::iter::successors(Some(self), |layout| {
            Some(layout.relocation_plan.as_ref()?.from)
        })
    }

    pub(crate) fn get_definition(&self) -> &Definition {
        &self.definitions[0]
    }

    #[inline(always)]
    pub(crate) fn is_replaced(&self) -> bool {
        self.replaced.load(Ordering::Acquire)
    }

    /// Called before the newer layout is published, so that a thread that has loaded the newer layout
    /// never treats this one as live.
    pub(crate) fn mark_replaced(&self) {
        self.has_plain_constructor.store(false, Ordering::Relaxed);
        self.replaced.store(true, Ordering::Release);
    }

    /// Whether a new instance is complete once its slots have their arguments and compiled defaults.
    #[inline(always)]
    pub(crate) fn has_plain_constructor(&self) -> bool {
        self.has_plain_constructor.load(Ordering::Relaxed)
    }

    /// The class's live layout.
    #[inline(always)]
    pub(crate) fn get_live(&'static self) -> &'static Self {
        if self.is_replaced() {
            self.class.layout()
        } else {
            self
        }
    }

    /// The public slot of that name.
    #[inline(always)]
    pub(crate) fn find_by_name(&self, name: &str) -> Option<&LayoutSlot> {
        self.names.find(&self.slots, name, |slot, key| {
            slot.key == key && (key.is_exact() || slot.def.name == name)
        })
    }

    /// [`find_by_name`](Self::find_by_name) with one probe, and no loop or call. It may miss an
    /// existing slot.
    #[inline(always)]
    pub(crate) fn find_at_first_probe(&self, name: &str) -> Option<&LayoutSlot> {
        let key = Some(NameKey::new(name)).filter(NameKey::is_exact)?;
        let slot = self.slots.get(self.names.get_first_candidate(key, name)?)?;
        (slot.key == key).then_some(slot)
    }

    /// The fixed slot that starts at cell `index`, public or not.
    #[inline]
    pub(crate) fn find_fixed(&self, index: usize) -> Option<&LayoutSlot> {
        self.slots.get(usize::from(*self.by_index.get(index)?))
    }

    pub(crate) fn find_retained(&self, id: SlotId) -> Option<RetainedSlot> {
        let mut retained = self.retained.iter().copied();
        retained.find(|retained| retained.slot.def.id == id)
    }

    pub(crate) fn find_by_slot_id(&self, id: SlotId) -> Option<&LayoutSlot> {
        self.search_index(&self.by_id, id)
    }

    #[inline]
    pub(crate) fn find_by_value_id(&self, value_id: ValueId) -> Option<&LayoutSlot> {
        self.search_index(&self.by_value_id, value_id)
    }

    fn search_index<K: Ord + Copy>(&self, index: &[(K, u16)], key: K) -> Option<&LayoutSlot> {
        let position = index.binary_search_by_key(&key, |&(key, _)| key).ok()?;
        Some(&self.slots[usize::from(index[position].1)])
    }

    /// Whether this layout has a slot for every value of `later`, a layout of the same class.
    #[inline]
    pub(crate) fn has_all_values_of(&self, later: &Self) -> bool {
        later
            .by_value_id
            .last()
            .is_none_or(|&(value_id, _)| value_id < self.value_id_end)
    }

    /// The index in `slots` of `slot`, which must be an element of it.
    pub(crate) fn get_slot_index(&self, slot: &LayoutSlot) -> usize {
        (std::ptr::from_ref(slot).addr() - self.slots.as_ptr().addr()) / size_of::<LayoutSlot>()
    }

    /// Whether an instance of this layout may have to run a migration to reach `later`.
    #[inline]
    pub(crate) fn precedes_migration_of(&self, later: &Self) -> bool {
        later
            .last_migration
            .is_some_and(|addition| addition.value_id >= self.value_id_end)
    }

    pub(crate) fn list_public_slots(&self) -> impl Iterator<Item = &LayoutSlot> {
        self.slots.iter().filter(|slot| slot.def.is_public())
    }
}

impl LayoutSlot {
    fn new(owner: Class, def: Arc<SlotDef>, location: SlotLocation, value_id: ValueId) -> Self {
        Self {
            key: NameKey::new(&def.name),
            location,
            ty: def.ty,
            is_directly_readable: def.is_public() && def.wrappers.reader.is_none(),
            is_directly_writable: def.access == Access::Writable && def.wrappers.writer.is_none(),
            value_id,
            addition: None,
            owner,
            def,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.def.name
    }
}

/// The slots that the parents of a new class retain, numbered after the class's own `slots`.
fn inherit_retained_slots(
    parents: impl Iterator<Item = Class>,
    slots: &[LayoutSlot],
) -> Box<[RetainedSlot]> {
    let mut inherited = Vec::<RetainedSlot>::new();
    for &RetainedSlot { layout, slot } in parents.flat_map(|parent| &parent.layout().retained) {
        let mut known_slots = slots
            .iter()
            .chain(inherited.iter().map(|retained| retained.slot));
        if known_slots.all(|other| other.def.id != slot.def.id) {
            let value_id = ValueId((slots.len() + inherited.len()) as u32);
            let slot = LayoutSlot::new(slot.owner, Arc::clone(&slot.def), slot.location, value_id);
            let slot = Box::leak(Box::new(slot));
            inherited.push(RetainedSlot { layout, slot });
        }
    }
    inherited.into()
}

pub(super) fn collect_sorted<T: Ord>(items: impl Iterator<Item = T>) -> Box<[T]> {
    let mut items: Box<[T]> = items.collect();
    items.sort_unstable();
    items
}

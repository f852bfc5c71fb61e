//! Recognises a live layout that only adds slots to a compiled one, so that the compiled constructor
//! can build it directly.

use std::sync::Arc;

use super::{Layout, LayoutId, LayoutSlot, SlotDefault};
use crate::value::Supplier;

/// The difference between a layout and an earlier one whose slots it has unchanged, at the same
/// locations.
pub(super) struct Superset {
    base_id: LayoutId,
    added_slots: Box<[AddedSlot]>,
}

/// An unboxed slot without a migration, and its default.
pub(crate) type AddedSlot = (&'static LayoutSlot, &'static Supplier);

impl Superset {
    fn new(base: &Layout, layout: &'static Layout) -> Option<Self> {
        let is_unchanged = |old: &LayoutSlot| {
            (layout.find_by_value_id(old.value_id))
                .is_some_and(|new| new.location == old.location && Arc::ptr_eq(&new.def, &old.def))
        };
        let is_added = |slot: &&LayoutSlot| base.find_by_value_id(slot.value_id).is_none();
        let find_default = |slot: &'static LayoutSlot| match &slot.def.default {
            Some(SlotDefault::Independent(default))
                if slot.addition?.migration.is_none() && !slot.location.boxed =>
            {
                Some((slot, default))
            }
            _ => None,
        };
        let added_slots = layout.slots.iter().filter(is_added).map(find_default);
        let mut added_slots: Box<[_]> = added_slots.collect::<Option<_>>()?;
        // A migration would evaluate the defaults in this order.
        added_slots.sort_unstable_by_key(|(slot, _)| slot.value_id);
        let is_superset = layout.cell_count >= base.cell_count
            && layout.retained.is_empty()
            && base.slots.iter().all(is_unchanged);
        is_superset.then_some(Self {
            base_id: base.id,
            added_slots,
        })
    }
}

impl Layout {
    /// The slots that this layout adds to `base`, an earlier layout of its class, if it has no other
    /// difference and at least as many cells.
    #[inline(always)]
    pub(crate) fn list_slots_added_to(&'static self, base: &Self) -> Option<&'static [AddedSlot]> {
        let superset = self
            .superset
            .get_or_init(|| Superset::new(base, self).map(Box::new))
            .as_ref()?;
        (superset.base_id == base.id).then_some(&superset.added_slots)
    }

    /// The live layout, if a constructor of this outdated one can build it directly.
    #[inline]
    pub(crate) fn find_superset(&self) -> Option<&'static Self> {
        Some(self.class.layout()).filter(|live| {
            live.id != self.id
                && live.has_plain_constructor()
                && live.list_slots_added_to(self).is_some()
        })
    }
}

//! The properties of a class that compiled code relies on unchecked, which no redefinition may
//! change.
//!
//! An upcast reference may be alive during a commit, and a fixed accessor reads a constant offset.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ClassId, Definition, Layout, ResolvedClass, SlotDef, SlotId};
use crate::placement::SlotLocation;
use crate::{Error, ErrorKind};

/// The compiled ancestors and the fixed slots of one version of a class.
pub(crate) struct StaticInterface<'a> {
    class_name: &'a str,
    compiled_ancestors: BTreeMap<ClassId, &'a str>,
    fixed_slots: BTreeMap<SlotId, (&'a str, SlotLocation)>,
}

impl<'a> StaticInterface<'a> {
    pub(crate) fn from_layout(layout: &'a Layout) -> Self {
        Self::new(
            layout.precedence.iter().map(|class| class.id()),
            &layout.definitions,
            layout.slots.iter().map(|slot| (&*slot.def, slot.location)),
        )
    }

    pub(crate) fn from_resolved(class: &'a ResolvedClass) -> Self {
        Self::new(
            class.precedence.iter().copied(),
            &class.definitions,
            class.slots.iter().map(|slot| (&*slot.def, slot.location)),
        )
    }

    fn new(
        precedence: impl Iterator<Item = ClassId>,
        definitions: &'a [Arc<Definition>],
        slots: impl Iterator<Item = (&'a SlotDef, SlotLocation)>,
    ) -> Self {
        Self {
            class_name: &definitions[0].name,
            compiled_ancestors: (precedence.zip(definitions))
                .filter(|(_, definition)| definition.kind.is_compiled)
                .map(|(id, definition)| (id, &*definition.name))
                .collect(),
            fixed_slots: slots
                .filter(|(_, location)| location.is_fixed())
                .map(|(def, location)| (def.id, (&*def.name, location)))
                .collect(),
        }
    }

    /// Checks that code compiled for `self` is valid for instances of `new`, and conversely.
    pub(crate) fn check_unchanged(&self, new: &Self) -> Result<(), Error> {
        let class = self.class_name;
        let (old_ancestors, new_ancestors) = (&self.compiled_ancestors, &new.compiled_ancestors);
        if let Some((change, name)) = find_difference(old_ancestors, new_ancestors, |_, _| true) {
            let message = format!(
                "cannot {change} the compiled ancestor `{name}` of class `{class}`; only run-time ancestors can change"
            );
            return Err(Error::new(ErrorKind::BadInheritance, message));
        }
        let difference =
            find_difference(&self.fixed_slots, &new.fixed_slots, |(_, old), (_, new)| {
                (old.to_index_constraint(), old.boxed) == (new.to_index_constraint(), new.boxed)
            });
        if let Some((change, (name, _))) = difference {
            let message = format!(
                "cannot {change} the fixed slot `{name}` of class `{class}`; fixed slots are permanent"
            );
            return Err(Error::new(ErrorKind::FixedSlotChanged, message));
        }
        Ok(())
    }
}

/// The first entry that differs, with the verb for its change.
fn find_difference<K: Ord, V: Copy>(
    old: &BTreeMap<K, V>,
    new: &BTreeMap<K, V>,
    is_equal: impl Fn(&V, &V) -> bool,
) -> Option<(&'static str, V)> {
    let changed = new.iter().find_map(|(key, value)| match old.get(key) {
        None => Some(("add", *value)),
        Some(old_value) => (!is_equal(old_value, value)).then_some(("move", *value)),
    });
    changed.or_else(|| {
        let (_, value) = old.iter().find(|(key, _)| !new.contains_key(key))?;
        Some(("remove", *value))
    })
}

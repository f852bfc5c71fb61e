//! Everything that a commit invalidates, in order. State that is derived from a class belongs either
//! in its [`Layout`], which a commit replaces, or in this list.
//!
//! | Step | State | Invalidated by |
//! |---|---|---|
//! | 1 | The fast-path flags of compiled accessors | [`invalidate_static_offsets`] |
//! | 2 | Entries added with `Registry::insert_cache_entry`: accessor offsets, `SlotKey`s, membership tests | `LiveLayout::publish` |
//! | 3 | The old layout's status as the live one, which constructors and lookups by name test | `LiveLayout::publish` |
//! | 4 | The pointer to the live layout | `LiveLayout::publish` |
//! | 5 | The stale flags of trackers | [`PostCommitActions::record_change`] |
//! | 6 | Dispatch entries and write observers, if a precedence list changed | `PostCommitActions::finish` |
//! | 7 | Watchers, whose callbacks run | `PostCommitActions::finish` |
//!
//! Steps 1 to 5 run under the registry's lock. Steps 1 to 3 precede step 4, so that a thread which
//! sees the new layout reads no state of the old one. Steps 6 and 7 take other locks and run user
//! code, so they follow the release of the lock.
//!
//! Serialization's indices of class names are not in the list: they read
//! `Registry::list_changed_classes` on each use.

use super::{Class, Layout, LayoutId, LayoutTransition, ResolvedClass};
use crate::support::signal::Callbacks;

/// Disables each accessor fast path that would be wrong for an instance of `new`, or for an instance
/// of the layout that `transition` replaces. `new` will have the ID `new_id`.
pub(crate) fn invalidate_static_offsets(
    new: &ResolvedClass,
    new_id: LayoutId,
    transition: Option<&LayoutTransition>,
) {
    for slot in &new.slots {
        if let Some(static_offset) = slot.def.static_offset
            && static_offset.location.offset != slot.location.offset
        {
            static_offset.disable_fast_path();
        }
    }
    let Some(transition) = transition else { return };
    if transition.has_migrations() {
        restrict_write_fast_paths(transition.old_layout, new_id);
    }
    transition
        .list_ended_slots(new)
        .filter_map(|slot| slot.def.static_offset)
        .for_each(|static_offset| static_offset.disable_fast_path());
}

/// Makes writes to the slots of `layout` check for pending migrations, in each layout before `threshold`.
pub(super) fn restrict_write_fast_paths(layout: &Layout, threshold: LayoutId) {
    (layout.slots.iter())
        .filter_map(|slot| slot.def.static_offset)
        .for_each(|static_offset| static_offset.restrict_write_fast_path(threshold));
}

/// The steps that remain when the registry's lock is released.
#[derive(Default)]
#[must_use]
pub(crate) struct PostCommitActions {
    pub(crate) callbacks: Callbacks,
    /// The classes whose precedence lists have changed.
    pub(crate) reordered_classes: Vec<Class>,
}

impl PostCommitActions {
    /// Records that `new` has replaced `old` as the live layout of their class.
    pub(super) fn record_change(&mut self, old: &Layout, new: &Layout) {
        if new.precedence != old.precedence {
            self.reordered_classes.push(new.class);
        }
        new.class.0.redefinition_signal.mark(&mut self.callbacks);
    }
}

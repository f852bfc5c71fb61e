//! The publication of a class's next layout and the accessors' flags, against lock-free readers.

use std::collections::BTreeSet;
use std::sync::mpsc;

use loom::thread;

use crate::class::LayoutId;
use crate::source::inline_cache::{InlineCache, StaticOffset};
use crate::source::publication::{LiveLayout, Replaceable};
use crate::source::{CacheWriter, LayoutCache};
use crate::sync::{AtomicBool, Ordering::Relaxed};

const OLD_ID: LayoutId = LayoutId(1);
const NEW_ID: LayoutId = LayoutId(2);
const OLD_OFFSET: u32 = 16;

struct MockLayout {
    /// Loom fails a read that is not ordered after the initialization.
    id: loom::cell::Cell<LayoutId>,
    /// Relaxed, so that only `LiveLayout` orders it.
    is_replaced: AtomicBool,
}

// SAFETY: `id` is written only in `create`, before the layout is shared, which loom checks.
unsafe impl Sync for MockLayout {}

impl MockLayout {
    fn create(id: LayoutId) -> &'static Self {
        let layout = Box::leak(Box::new(Self {
            id: loom::cell::Cell::new(LayoutId::NONE),
            is_replaced: AtomicBool::new(false),
        }));
        layout.id.set(id);
        layout
    }
}

impl Replaceable for MockLayout {
    fn mark_replaced(&self) {
        self.is_replaced.store(true, Relaxed);
    }
}

/// The state that a reader shares with the redefinition.
#[derive(Clone, Copy)]
struct MockClass {
    live: &'static LiveLayout<MockLayout>,
    old_layout: &'static MockLayout,
    cache: &'static LayoutCache,
}

/// Models a redefinition that runs `prepare` and then publishes the layout `NEW_ID`, against a
/// reader that runs `check` if it loads that layout. Both get the result of `create_state`.
fn model_redefinition<S: Copy + 'static>(
    create_state: fn() -> S,
    prepare: fn(S),
    check: fn(MockClass, S),
) {
    let (sender, loaded_ids) = mpsc::channel();
    loom::model(move || {
        let state = create_state();
        let class = MockClass {
            live: Box::leak(Box::new(LiveLayout::new())),
            old_layout: MockLayout::create(OLD_ID),
            cache: Box::leak(Box::new(LayoutCache::new())),
        };
        let MockClass { live, cache, .. } = class;
        let mut cache_writer = CacheWriter::new();
        live.publish(class.old_layout, &mut cache_writer, []);
        cache_writer.insert(cache, OLD_ID, OLD_OFFSET);
        assert_eq!(cache.get(OLD_ID), Some(OLD_OFFSET));

        let writer = thread::spawn(move || {
            prepare(state);
            let layout = MockLayout::create(NEW_ID);
            live.publish(layout, &mut cache_writer, [(cache, OLD_ID)]);
        });
        let reader = thread::spawn(move || {
            let live_id = live.load().unwrap().id.get();
            if live_id == NEW_ID {
                check(class, state);
            }
            live_id
        });
        sender.send(reader.join().unwrap()).unwrap();
        writer.join().unwrap();
    });
    // Otherwise `check` never ran, or never ran concurrently with the writer.
    assert_eq!(BTreeSet::from_iter(loaded_ids), [OLD_ID, NEW_ID].into());
}

#[test]
fn reader_of_new_layout_misses_stale_cache_entry() {
    model_redefinition(
        || (),
        drop,
        |class, ()| assert_eq!(class.cache.get(OLD_ID), None),
    );
}

#[test]
fn reader_of_new_layout_sees_old_layout_replaced() {
    model_redefinition(
        || (),
        drop,
        |class, ()| assert!(class.old_layout.is_replaced.load(Relaxed)),
    );
}

/// A slot whose read and write fast paths are both enabled.
fn create_fast_path_slot() -> StaticOffset {
    let inline_cache = Box::leak(Box::new(InlineCache::new()));
    let slot = StaticOffset {
        inline_cache,
        location: (),
    };
    slot.enable_fast_path();
    assert_eq!(get_fast_paths(slot), (true, true));
    slot
}

/// Whether the read and the write fast path are enabled for an instance of the old layout.
fn get_fast_paths(slot: StaticOffset) -> (bool, bool) {
    (
        slot.inline_cache.has_read_fast_path(),
        slot.inline_cache.has_write_fast_path(OLD_ID),
    )
}

#[test]
fn reader_of_layout_that_moves_slot_sees_fast_paths_disabled() {
    model_redefinition(
        create_fast_path_slot,
        StaticOffset::disable_fast_path,
        |_, slot| {
            assert_eq!(get_fast_paths(slot), (false, false));
        },
    );
}

#[test]
fn reader_of_layout_that_adds_slot_sees_only_write_fast_path_disabled() {
    model_redefinition(
        create_fast_path_slot,
        |slot| slot.restrict_write_fast_path(NEW_ID),
        |_, slot| {
            assert_eq!(get_fast_paths(slot), (true, false));
            assert!(slot.inline_cache.has_write_fast_path(NEW_ID));
        },
    );
}

#[test]
fn later_instantiation_of_generic_class_keeps_fast_paths_disabled() {
    let prepare = |slot: StaticOffset| {
        slot.disable_fast_path();
        slot.enable_fast_path();
        slot.restrict_write_fast_path(NEW_ID);
    };
    model_redefinition(create_fast_path_slot, prepare, |_, slot| {
        assert_eq!(get_fast_paths(slot), (false, false));
        assert!(!slot.inline_cache.has_write_fast_path(NEW_ID));
    });
}

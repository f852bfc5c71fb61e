//! The cache from layouts to offsets, which is read with no lock while it grows.

use std::rc::Rc;

use loom::thread::{self, JoinHandle};

use crate::class::LayoutId;
use crate::source::cache::{CacheWriter, LayoutCache};
use crate::sync::{AtomicBool, Ordering};

/// A cache that starts with the entries of `layouts`, and a thread that goes on to change it.
fn changing(
    layouts: &[u32],
    change: impl FnOnce(&mut CacheWriter, &LayoutCache) + 'static,
) -> (Rc<LayoutCache>, JoinHandle<()>) {
    let (cache, mut writer) = (Rc::new(LayoutCache::new()), CacheWriter::new());
    assert_eq!(cache.get(LayoutId(1)), None);
    for &layout in layouts {
        writer.insert(&cache, LayoutId(layout), layout * 10);
    }
    let shared = Rc::clone(&cache);
    (cache, thread::spawn(move || change(&mut writer, &shared)))
}

#[test]
fn a_reader_of_a_growing_cache_gets_the_right_value_or_none() {
    for start in [&[][..], &[1]] {
        loom::model(move || {
            let (cache, writer) = changing(start, |writer, cache| {
                writer.insert(cache, LayoutId(2), 20);
                writer.insert(cache, LayoutId(6), 60);
            });
            for layout in [6, 1] {
                assert!(
                    cache
                        .get(LayoutId(layout))
                        .is_none_or(|value| value == layout * 10)
                );
            }
            writer.join().unwrap();
            let first = start.first().map(|_| 10);
            assert_eq!(
                [1, 2, 6].map(|layout| cache.get(LayoutId(layout))),
                [first, Some(20), Some(60)]
            );
        });
    }
}

#[test]
fn an_entry_is_never_seen_after_its_removal_though_an_old_table_has_it() {
    loom::model(|| {
        let removed = Rc::new(AtomicBool::new(false));
        let announce = Rc::clone(&removed);
        let (cache, writer) = changing(&[1], move |writer, cache| {
            writer.insert(cache, LayoutId(3), 30);
            writer.remove(cache, LayoutId(1));
            announce.store(true, Ordering::Release);
            writer.insert(cache, LayoutId(5), 50);
        });
        let is_removed = removed.load(Ordering::Acquire);
        assert!(
            cache
                .get(LayoutId(1))
                .is_none_or(|value| value == 10 && !is_removed)
        );
        writer.join().unwrap();
        assert_eq!(
            [1, 3, 5].map(|layout| cache.get(LayoutId(layout))),
            [None, Some(30), Some(50)]
        );
    });
}

/// Has the same first probe as layout 1 in any table that is allocated to avoid a collision.
const COLLIDING_LAYOUT: u32 = 1 + (1 << 20);

#[test]
fn displaced_entry_is_found_during_removal_of_colliding_entry() {
    loom::model(|| {
        let (cache, writer) = changing(&[1, COLLIDING_LAYOUT], |writer, cache| {
            writer.remove(cache, LayoutId(1));
        });
        assert_eq!(cache.get_at_first_probe(LayoutId(COLLIDING_LAYOUT)), None);
        assert_eq!(
            cache.get(LayoutId(COLLIDING_LAYOUT)),
            Some(COLLIDING_LAYOUT * 10)
        );
        writer.join().unwrap();
        assert_eq!(cache.get(LayoutId(1)), None);
    });
}

#[test]
fn entry_moved_by_rehash_in_place_is_not_found_after_removal() {
    loom::model(|| {
        let (cache, mut writer) = (Rc::new(LayoutCache::new()), CacheWriter::new());
        // Five entries need 16 words, and five tombstones make the next insertion rehash those.
        for layout in [1, COLLIDING_LAYOUT, 2, 3, 4, 5] {
            writer.insert(&cache, LayoutId(layout), 7);
        }
        (1..=5).for_each(|layout| writer.remove(&cache, LayoutId(layout)));
        let is_removed = Rc::new(AtomicBool::new(false));
        let reader = thread::spawn({
            let (cache, is_removed) = (Rc::clone(&cache), Rc::clone(&is_removed));
            move || {
                let is_removed = is_removed.load(Ordering::Acquire);
                let value = cache.get(LayoutId(COLLIDING_LAYOUT));
                assert!(value.is_none_or(|value| value == 7 && !is_removed));
            }
        });
        writer.insert(&cache, LayoutId(6), 60);
        assert_eq!(
            cache.get_at_first_probe(LayoutId(COLLIDING_LAYOUT)),
            Some(7)
        );
        writer.remove(&cache, LayoutId(COLLIDING_LAYOUT));
        is_removed.store(true, Ordering::Release);
        reader.join().unwrap();
    });
}

//! Dispatch tables. A miss allocates, so a call that allocates nothing was a hit.

use fixed_class::prelude::*;

use super::{CLASS_COUNTS, create_instances};
use crate::counting::{allocations, assert_flat, bytes_kept, bytes_requested};

fn count_misses<T>(arguments: impl IntoIterator<Item = T>, mut call: impl FnMut(T)) -> usize {
    let allocation_counts = arguments
        .into_iter()
        .map(|argument| allocations(|| call(argument)));
    allocation_counts.filter(|&count| count > 0).count()
}

#[test_fork::test]
fn tuples_with_equal_selections_share_entry_and_chain() {
    #[class]
    struct Root {}
    #[generic(dispatch(_a, _b, _c, _d))]
    fn combine(_a: &Root, _b: &Root, _c: &Root, _d: &Root) -> u32 {
        0
    }
    combine::add_primary([Class::of::<Root>(); 4], |_, _, _, _, _| 1).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut call_randomly = |instances: &[Obj<Root>]| {
        let [a, b, c, d] = [(); 4].map(|()| &instances[random.usize(..instances.len())]);
        assert_eq!(combine(a, b, c, d), 1);
    };
    let instances = create_instances::<Root>(300);
    let first_level_bytes = bytes_kept(|| (0..17_000).for_each(|_| call_randomly(&instances)));
    assert!(first_level_bytes < 12_000_000, "{first_level_bytes} bytes");
    for class_count in CLASS_COUNTS {
        let instances = create_instances::<Root>(class_count);
        let kept = bytes_kept(|| instances.chunks(1).for_each(&mut call_randomly));
        assert!(kept.unsigned_abs() < 4 * 200 * class_count, "{kept} bytes");
        assert_eq!(count_misses(0..50_000, |_| call_randomly(&instances)), 0);
    }
}

#[test_fork::test]
fn group_tuples_are_bounded_with_one_method_per_class() {
    #[class]
    struct Root {}
    #[generic(dispatch(_a, _b))]
    fn is_same_class(_a: &Root, _b: &Root) -> bool {
        false
    }
    let instances = create_instances::<Root>(1000);
    for instance in &instances {
        is_same_class::add_primary([instance.class(); 2], |_, _, _| true).unwrap();
    }
    let call_rows = |rows: std::ops::Range<usize>| {
        for left in &instances[rows] {
            for right in &instances {
                assert_eq!(is_same_class(left, right), left.class() == right.class());
            }
        }
    };
    // Each range fills the second level once.
    let first_bytes = bytes_kept(|| call_rows(0..85));
    let later_bytes = bytes_kept(|| call_rows(85..151));
    assert!(first_bytes < 30_000_000, "{first_bytes} bytes");
    assert!(later_bytes < 200_000, "{later_bytes} bytes");
}

#[test_fork::test]
fn changes_of_methods_and_parents_invalidate_only_affected_classes() {
    #[class]
    struct Root {}
    #[generic]
    fn get_index(_: &Root) -> usize {
        usize::MAX
    }
    for class_count in CLASS_COUNTS {
        let instances = create_instances::<Root>(class_count);
        let call_all = || {
            count_misses(instances.iter().enumerate(), |(index, instance)| {
                assert_eq!(get_index(instance), index);
            })
        };
        let add_method = |index: usize| {
            get_index::add_primary([instances[index].class()], move |_, _| index)
                .unwrap()
                .scoped()
        };
        let _guards = Vec::from_iter((0..class_count).map(add_method));
        assert_eq!([call_all(), call_all()], [class_count, 0]);
        let guard = add_method(7);
        assert_eq!(call_all(), 1);
        drop(guard);
        assert_eq!(call_all(), 1);
        let edit = instances[3]
            .class()
            .redefine()
            .parents([instances[4].class()]);
        edit.commit().unwrap();
        assert_eq!(call_all(), 1);
        let _guard = add_method(4);
        assert_eq!(call_all(), 2);
    }
}

#[test_fork::test]
fn method_change_invalidates_only_applicable_pairs() {
    #[class]
    struct Root {}
    #[generic(dispatch(_a, _b))]
    fn collide(_a: &Root, _b: &Root) {}
    // With only its default body, the function would not use its table.
    collide::add_after([Class::of::<Root>(); 2], |_, _| ()).unwrap();
    let instances = create_instances::<Root>(30);
    let call_all = || {
        count_misses(0..900, |pair| {
            collide(&instances[pair / 30], &instances[pair % 30])
        })
    };
    assert_eq!(call_all(), 900);
    let [first, second, root] = [
        instances[0].class(),
        instances[1].class(),
        Class::of::<Root>(),
    ];
    for (classes, expected) in [
        ([first, second], 1),
        ([root, first], 30),
        ([root, root], 900),
    ] {
        collide::add_before(classes, |_, _| ()).unwrap();
        assert_eq!(call_all(), expected);
    }
}

#[test_fork::test]
fn distinct_closure_selections_reuse_cells() {
    #[class]
    struct Root {}
    #[generic]
    fn visit(_: &Root) {}
    let root = Root::new();
    assert_flat(5000, |_| {
        let _outer = visit::add_before([root.class()], |_| ()).unwrap().scoped();
        visit(&root);
        let _inner = visit::add_after([root.class()], |_| ()).unwrap().scoped();
        visit(&root);
    });
}

#[test_fork::test]
fn failing_call_and_explain_allocate_independently_of_method_count() {
    #[class]
    struct Root {}
    #[generic]
    fn visit(_: &Root);
    let root = Root::new();
    for class_count in CLASS_COUNTS {
        let instances = create_instances::<Root>(class_count);
        for instance in &instances {
            visit::add_primary([instance.class()], |_, _| ()).unwrap();
        }
        let requested = bytes_requested(|| {
            assert!(visit::try_call(&root).is_err());
            assert_eq!(
                visit::explain([instances[0].class()])
                    .unwrap()
                    .methods()
                    .len(),
                1
            );
        });
        assert!(requested < 8000, "{requested} bytes");
        assert_eq!(visit::check(), [[root.class()]]);
    }
}

#[test_fork::test]
fn write_slot_method_invalidates_only_its_classes() {
    #[class]
    struct Root {
        #[slot(default)]
        pub level: u32,
    }
    static LEVEL: SlotKey<u32> = SlotKey::new("level");
    for class_count in CLASS_COUNTS {
        let mut instances = create_instances::<Root>(class_count);
        let class = instances[5].class();
        let mut count_guarded = || {
            let results = instances
                .iter_mut()
                .map(|instance| LEVEL.get_mut(instance).is_err());
            results.filter(|&is_guarded| is_guarded).count()
        };
        assert_eq!(count_guarded(), 0);
        let method = fixed_class::write_slot::add_after([class], |_, _| ()).unwrap();
        assert_eq!(count_guarded(), 1);
        fixed_class::write_slot::remove_method(method).unwrap();
        // Caching every class again would allocate nodes of the reverse index.
        let allocation_count = allocations(|| assert_eq!(count_guarded(), 0));
        assert!(allocation_count < 20, "{allocation_count} allocations");
    }
}

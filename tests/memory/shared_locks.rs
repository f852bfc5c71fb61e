//! The allocations of `Shared` and its guards.

use fixed_class::Weak;
use fixed_class::prelude::*;

use crate::counting::{allocations, bytes_kept};

#[class]
pub struct Tally {}

fn create_tallies(count: usize) -> Vec<Shared<Tally>> {
    (0..count).map(|_| Shared::new(Tally::new())).collect()
}

#[test_fork::test]
fn sixteen_guards_allocate_nothing() {
    let tallies = create_tallies(8);
    let lock_all = || {
        let _reads: [_; 12] = std::array::from_fn(|index| tallies[index % 4].read());
        let _writes: [_; 4] = std::array::from_fn(|index| tallies[4 + index].write());
    };
    assert_eq!(allocations(|| (0..3).for_each(|_| lock_all())), 0);
}

#[test_fork::test]
fn many_guards_keep_no_memory_after_drop() {
    let tallies = create_tallies(10_000);
    let lock_all = || drop(Vec::from_iter(tallies.iter().map(Shared::read)));
    // Only a thread that is not the first reader records its guards.
    let _first_guards = Vec::from_iter(tallies.iter().map(Shared::read));
    let kept_bytes = std::thread::scope(|scope| scope.spawn(|| bytes_kept(lock_all)).join());
    assert_eq!(kept_bytes.unwrap(), 0);
}

#[class(local)]
pub struct Link<T: 'static> {
    pub value: T,
    #[slot(default)]
    pub previous: Weak<Instance>,
}

#[test_fork::test]
fn shared_is_created_with_one_allocation() {
    let create_both = || {
        (
            Shared::from(Tally::inline()),
            make!(shared Link { value: 1_u8 }),
        )
    };
    create_both();
    assert_eq!(allocations(|| drop(create_both())), 2);
}

#[test_fork::test]
fn shared_frees_inline_and_separate_instances() {
    #[class(extends(Link<String>))]
    pub struct Longer {
        pub extra: u64,
    }

    let outdated = || Shared::new(Longer::new("a".into(), 1));
    let mut handles = vec![outdated(), outdated()];
    Class::of::<Longer>()
        .redefine()
        .slot("added", String::from("b"))
        .commit()
        .unwrap();
    let mut use_every_path = || {
        let migrated = handles.pop().unwrap();
        Shared::migrate(&migrated).unwrap();
        handles.insert(0, make!(shared Longer { value: "c".to_owned(), extra: 2 }));
        let weak = Shared::downgrade(&migrated);
        assert!(Shared::try_unwrap(migrated).is_ok() && weak.upgrade().is_none());
        let cyclic = Shared::<Instance>::new_cyclic(|weak| {
            make!(Link {
                value: 1_u8,
                previous: weak.clone()
            })
            .upcast()
        });
        assert!(
            cyclic
                .downcast::<Link<u8>>()
                .ok()
                .unwrap()
                .read()
                .previous()
                .upgrade()
                .is_some()
        );
    };
    (0..2).for_each(|_| use_every_path());
    assert_eq!(bytes_kept(use_every_path), 0);
}

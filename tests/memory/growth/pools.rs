//! Pools with one instance of each class.

use fixed_class::Pool;
use fixed_class::prelude::*;

use super::{CLASS_COUNTS, create_instances};
use crate::counting::{allocations, bytes_requested};

#[test_fork::test]
fn reserve_insert_and_migrate_keep_order_with_bounded_bytes_per_class() {
    #[class]
    struct Root {}
    for class_count in CLASS_COUNTS {
        let mut instances = create_instances::<Root>(class_count);
        fastrand::Rng::with_seed(1).shuffle(&mut instances);
        let classes = Vec::from_iter(instances.iter().map(|instance| instance.class()));
        let mut pool = Pool::<Root>::new();
        let reserve_bytes =
            bytes_requested(|| classes.iter().for_each(|&class| pool.reserve(class, 1)));
        assert!(reserve_bytes < 512 * class_count, "{reserve_bytes} bytes");
        let insert_all = || {
            instances
                .into_iter()
                .rev()
                .for_each(|instance| _ = pool.insert(instance))
        };
        assert_eq!(allocations(insert_all), 0);

        let edit = Class::of::<Root>()
            .redefine()
            .slot(format!("added{class_count}"), 0_u8);
        edit.commit().unwrap();
        let migrate_bytes = bytes_requested(|| pool.migrate().unwrap());
        assert!(migrate_bytes < 1024 * class_count, "{migrate_bytes} bytes");
        assert!(pool.values().map(|instance| instance.class()).eq(classes));
    }
}

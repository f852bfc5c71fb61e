//! The caches behind `is`, `is_a`, accessors and `SlotKey`.

use fixed_class::prelude::*;

use super::{CLASS_COUNTS, create_instances};
use crate::counting::{allocations, bytes_kept};

#[test_fork::test]
fn is_a_retains_under_128_bytes_per_answer() {
    #[class]
    struct Root {}
    for class_count in CLASS_COUNTS {
        let instances = create_instances::<Root>(class_count);
        for queries_per_class in [9, 33] {
            let run_queries = || {
                let mut random = fastrand::Rng::with_seed(queries_per_class as u64);
                for (class_index, instance) in instances.iter().enumerate() {
                    for _ in 0..queries_per_class {
                        let index = random.usize(..class_count);
                        assert_eq!(
                            instances[index].is_a(instance.class()),
                            index == class_index
                        );
                    }
                }
            };
            let bytes_per_answer =
                bytes_kept(run_queries).unsigned_abs() / (class_count * queries_per_class);
            assert!(
                bytes_per_answer < 128,
                "{bytes_per_answer} bytes per answer"
            );
            assert_eq!(allocations(run_queries), 0);
        }
    }
}

#[test_fork::test]
fn colliding_layouts_read_and_write_their_own_offsets() {
    #[class]
    struct Root {
        #[slot(default)]
        pub level: usize,
    }
    #[class]
    struct Prefix {
        #[slot(default)]
        pub padding: usize,
    }
    static LEVEL: SlotKey<usize> = SlotKey::new("level");
    let parents = [Class::of::<Prefix>(), Class::of::<Root>()];
    let mut random = fastrand::Rng::with_seed(1);
    // A sparse sample of the layout IDs, of which many collide.
    let mut instances = Vec::<Obj<Root>>::new();
    for _ in 0..10_000 {
        let definition = Class::define("Sampled").parents(parents[random.usize(..2)..].to_vec());
        let class = definition.commit().unwrap();
        if random.usize(..50) == 0 {
            instances.push(class.instantiate().finish_as().unwrap());
        }
    }
    for _ in 0..2 {
        for (index, instance) in instances.iter_mut().enumerate() {
            instance.set_level(index);
            assert_eq!(LEVEL.replace(instance, index + 1).unwrap(), index);
            assert_eq!(
                [instance.level(), LEVEL.get(instance).unwrap()],
                [&(index + 1); 2]
            );
            assert_eq!(instance.slot::<usize>("level").unwrap(), &(index + 1));
            assert_eq!(
                instance.is::<Prefix>(),
                instance.class().parents().len() == 2
            );
        }
    }
}

//! Bytes and allocations at 1,000 and 10,000 classes.

mod caches;
mod dispatch;
mod find;
mod pools;

use fixed_class::prelude::*;

const CLASS_COUNTS: [usize; 2] = [1_000, 10_000];

/// One instance of each of `class_count` new subclasses of `C`, whose slots must have defaults.
fn create_instances<C: fixed_class::ClassType + ?Sized>(class_count: usize) -> Vec<Obj<C>> {
    let create_instance = |index| {
        let definition = Class::define(format!("Generated{index}")).parents([Class::of::<C>()]);
        let class = definition.commit().unwrap();
        class.instantiate().finish_as().unwrap()
    };
    (0..class_count).map(create_instance).collect()
}

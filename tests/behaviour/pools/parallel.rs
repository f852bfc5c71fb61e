//! The iterators on `rayon`.

use std::collections::HashSet;
use std::sync::Mutex;

use fixed_class::Pool;
use rayon::prelude::*;

use super::{Archer, Unit, army, ids};
use crate::concurrency::TimeoutBarrier;

#[test]
fn collecting_in_parallel_keeps_the_order() {
    for count in [0, 1, 2, 1000] {
        let pool = army(count);
        let collected: Vec<_> = pool
            .par_iter()
            .map(|(key, unit)| (key, *unit.id()))
            .collect();
        assert_eq!(collected, Vec::from_iter(pool.keys().zip(ids(&pool))));
    }
}

#[test]
fn each_instance_of_a_subclass_is_written_once() {
    let (mut pool, mut expected) = (army(1000), army(1000));
    let promote = |archer: &mut Archer| *archer.id_mut() += 1000;
    pool.values_of_mut::<Archer>()
        .into_par_iter()
        .for_each(promote);
    expected.values_of_mut::<Archer>().for_each(promote);
    assert_eq!(ids(&pool), ids(&expected));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn one_class_is_divided_among_threads() {
    let mut pool: Pool<Unit> = (0..2).map(Unit::inline).collect();
    let (both, seen) = (TimeoutBarrier::new(2), Mutex::new(HashSet::new()));
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    threads.install(|| {
        pool.par_iter_mut().for_each(|_| {
            both.wait();
            seen.lock().unwrap().insert(rayon::current_thread_index());
        });
    });
    assert_eq!(seen.into_inner().unwrap().len(), 2);
}

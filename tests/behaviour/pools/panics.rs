//! A panic leaves the pool whole, and every value is dropped once.

use fixed_class::prelude::*;
use fixed_class::{Key, Pool};

use super::{Census, Token, panics, quiet_panic};

#[class]
#[derive(Clone)]
struct Crate {
    id: usize,
    token: Token,
}

/// Five instances, of which those in `panicking` panic when dropped.
fn crates(census: Census, panicking: &[usize]) -> (Pool<Crate>, [Key<Crate>; 5]) {
    let mut pool = Pool::new();
    let keys = std::array::from_fn(|id| {
        pool.insert(Crate::inline(id, census.token(panicking.contains(&id))))
    });
    (pool, keys)
}

fn found(pool: &Pool<Crate>, keys: [Key<Crate>; 5]) -> Vec<usize> {
    let ids = Vec::from_iter(keys.iter().filter_map(|&key| Some(*pool.get(key)?.id())));
    assert_eq!((pool.len(), pool.iter().count()), (ids.len(), ids.len()));
    ids
}

#[test]
fn an_instance_whose_drop_panics_is_gone() {
    let census = Census::new();
    let (mut pool, keys) = crates(census, &[1]);
    assert!(panics(|| pool.delete(keys[1])));
    assert_eq!((found(&pool, keys), census.alive()), (vec![0, 2, 3, 4], 4));
}

#[test]
fn retain_goes_on_past_panicking_drops() {
    let census = Census::new();
    let (mut pool, keys) = crates(census, &[0, 2]);
    assert!(panics(|| pool.retain(|_, it| it.id() % 2 == 1)));
    assert_eq!((found(&pool, keys), census.alive()), (vec![1, 3], 2));
}

#[test]
fn a_panicking_predicate_keeps_what_it_has_not_refused() {
    let census = Census::new();
    let (mut pool, keys) = crates(census, &[]);
    assert!(panics(|| pool.retain(|_, it| if *it.id() == 3 {
        quiet_panic()
    } else {
        *it.id() == 1
    })));
    assert_eq!((found(&pool, keys), census.alive()), (vec![1, 3, 4], 3));
}

#[test]
fn every_way_to_end_a_pool_drops_all_despite_panics() {
    let endings: [fn(Pool<Crate>); 4] = [
        drop,
        |mut pool| pool.clear(),
        |mut pool| drop(pool.drain().next()),
        |pool| drop(pool.into_iter().next()),
    ];
    for end in endings {
        let census = Census::new();
        let (pool, _) = crates(census, &[1, 3]);
        assert!(panics(|| end(pool)));
        assert_eq!(census.alive(), 0);
    }
}

#[test]
fn a_leaked_drain_leaves_the_rest_in_the_pool() {
    let (mut pool, keys) = crates(Census::new(), &[]);
    let mut drain = pool.drain();
    drain.next();
    crate::leak(drain);
    assert_eq!(found(&pool, keys), [1, 2, 3, 4]);
}

#[test]
fn the_key_of_a_constructor_that_fails_or_panics_is_stale() {
    let census = Census::new();
    let (mut pool, mut leaked) = (Pool::<Crate>::new(), Vec::new());
    leaked.extend(pool.try_insert_with_key(Err::<Obj<Crate>, _>).err());
    assert!(panics(|| pool.insert_with_key(|key| -> Obj<Crate> {
        leaked.push(key);
        quiet_panic()
    })));
    pool.insert(Crate::inline(0, census.token(false)));
    assert_eq!(
        Vec::from_iter(leaked.iter().map(|&key| pool.contains_key(key))),
        [false; 2]
    );
    assert_eq!(pool.clone().len(), 1);
}

#[test]
fn the_drop_of_each_class_runs_where_the_instance_lies() {
    #[class(extends(Crate))]
    #[derive(Clone)]
    struct Fragile {}
    impl Drop for Fragile {
        fn drop(&mut self) {
            std::mem::forget(self.token().clone());
        }
    }
    let census = Census::new();
    let mut pool: Pool<Crate> = (0..3)
        .map(|id| Fragile::inline(id, census.token(false)))
        .collect();
    let first = pool.keys().next().unwrap();
    let removed = pool.remove(first);
    assert_eq!(census.alive(), 3);
    drop((pool, removed));
    assert_eq!(census.alive(), 3, "each `Drop` leaves one token behind");
}

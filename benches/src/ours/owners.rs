//! The same work through `Inline`, `Pool` and `Shared`. The slots are unfixed.

use std::hint::black_box;

use fixed_class::Pool;
use fixed_class::prelude::*;

use super::classes::Settled;
use super::instances::Defaulted;
use crate::workload::{OBJECTS, Workload, objects};

fn inline(b: i64) -> Inline<Settled> {
    Settled::inline(0, b, 0)
}

fn shared(b: i64) -> Shared<Settled> {
    Shared::new(Settled::new(0, b, 0))
}

fn pool() -> Pool<Settled> {
    objects(inline).into_iter().collect()
}

pub fn read_inline() -> Workload {
    Workload::sum(objects(inline), |it| *it.b())
}

pub fn write_inline() -> Workload {
    Workload::write(objects(inline), |it, b| it.set_b(b), |it| *it.b())
}

pub fn read_pool() -> Workload {
    Workload::repeat(OBJECTS, pool(), |pool| {
        pool.values().map(|it| *it.b()).sum()
    })
}

pub fn write_pool() -> Workload {
    let pool = pool();
    let last = pool.keys().last().unwrap();
    Workload::repeat(OBJECTS, pool, move |pool| {
        for (it, b) in pool.values_mut().zip(0..) {
            it.set_b(b);
        }
        *black_box(pool)[last].b()
    })
}

pub fn read_by_pool_key() -> Workload {
    let pool = pool();
    Workload::sum(pool.keys().collect(), move |&key| *pool[key].b())
}

pub fn read_shared() -> Workload {
    Workload::sum(objects(shared), |it| *it.read().b())
}

pub fn write_shared() -> Workload {
    Workload::write(
        objects(shared),
        |it, b| it.write().set_b(b),
        |it| *it.read().b(),
    )
}

pub fn create_shared_from_inline() -> Workload {
    Workload::create(
        |b| Shared::<Settled>::from(inline(b)),
        |point| *point.read().b(),
    )
}

pub fn create_shared_from_obj() -> Workload {
    Workload::create(shared, |point| *point.read().b())
}

#[class(local)]
pub struct LocalPoint {
    pub a: i64,
    pub b: i64,
    pub c: i64,
}

pub fn create_local_from_inline() -> Workload {
    let create_point = |b| Shared::<LocalPoint>::from(LocalPoint::inline(0, b, 0));
    Workload::create(create_point, |point| *point.read().b())
}

pub fn create_local_from_obj() -> Workload {
    let create_point = |b| Shared::new(LocalPoint::new(0, b, 0));
    Workload::create(create_point, |point| *point.read().b())
}

pub fn create_inline() -> Workload {
    Workload::create(|b| Settled::inline(0, b, 0), |it| *it.b())
}

pub fn create_inline_with_defaults() -> Workload {
    Workload::create(Defaulted::inline, |it| *it.b())
}

pub fn create_in_pool() -> Workload {
    Workload::repeat(OBJECTS, Pool::<Settled>::new(), |pool| {
        let cycle = |index| {
            let key = pool.insert(Settled::inline(0, index, 0));
            let b = *black_box(&*pool)[key].b();
            pool.delete(key);
            b
        };
        (0..OBJECTS as i64).map(cycle).sum()
    })
}

//! Reading, writing, testing and creating instances in an `Obj`.

use std::hint::black_box;

use fixed_class::prelude::*;

use super::classes::{Level4, Point, displaced, level, point_at, settled};
use crate::workload::{OBJECTS, SLOT_NAMES, Workload, named, objects, shuffled};

pub static B: SlotKey<i64> = SlotKey::new("b");

pub fn read_fixed<const COUNT: usize>() -> Workload {
    Workload::sum((0..COUNT as i64).map(point_at).collect(), |point| {
        *point.b()
    })
}

pub fn write_fixed<const COUNT: usize>() -> Workload {
    let points = (0..COUNT as i64).map(point_at).collect();
    Workload::write(points, |it, b| it.set_b(b), |it| *it.b())
}

pub fn read_settled<const COUNT: usize>() -> Workload {
    Workload::sum(shuffled(COUNT, 1, settled), |it| *it.b())
}

pub fn read_displaced<const COUNT: usize>() -> Workload {
    Workload::sum(shuffled(COUNT, 1, displaced), |it| *it.b())
}

pub fn write_settled<const COUNT: usize>() -> Workload {
    Workload::write(
        shuffled(COUNT, 1, settled),
        |it, b| it.set_b(b),
        |it| *it.b(),
    )
}

pub fn write_displaced<const COUNT: usize>() -> Workload {
    Workload::write(
        shuffled(COUNT, 1, displaced),
        |it, b| it.set_b(b),
        |it| *it.b(),
    )
}

/// Reads `b` through a key.
pub fn by_key<C: ClassType + ?Sized>(objects: Vec<Obj<C>>) -> Workload {
    Workload::sum(objects, |it| *B.get(it).unwrap())
}

pub fn key_one() -> Workload {
    by_key(objects(|b| settled(0, b)))
}

pub fn key_mixed() -> Workload {
    by_key(shuffled(OBJECTS, 1, displaced))
}

pub fn write_by_key() -> Workload {
    let objects = shuffled(OBJECTS, 1, displaced);
    Workload::write(objects, |it, b| B.set(it, b).unwrap(), |it| *it.b())
}

pub fn write_by_name() -> Workload {
    let (objects, name) = (shuffled(OBJECTS, 1, displaced), black_box("b"));
    Workload::write(
        objects,
        move |it, b| it.set_slot(name, b).unwrap(),
        |it| *it.b(),
    )
}

/// Instances of a class with these slots, of which number `n` holds the index plus `n`.
pub fn records(names: &[&str]) -> impl Fn(i64) -> Obj<Object> {
    let define = names.iter().fold(Class::define("Record"), |class, &name| {
        class.slot(name, 0_i64)
    });
    let class = define.commit().unwrap();
    move |index| {
        let values = names.iter().zip(index..);
        let draft = values.fold(class.instantiate(), |draft, (name, value)| {
            draft.set(name, value)
        });
        draft.finish().unwrap()
    }
}

pub fn by_name<const SLOTS: usize>() -> Workload {
    let records = named(SLOTS, records(&SLOT_NAMES[..SLOTS]));
    Workload::sum(records, |(record, name)| *record.slot(name).unwrap())
}

pub fn subclass_test() -> Workload {
    Workload::sum(shuffled(OBJECTS, 1, level), |it| it.is::<Level4>().into())
}

pub fn create() -> Workload {
    Workload::create(point_at, |point| *point.b())
}

#[class]
pub struct Defaulted {
    #[slot(default = 0)]
    pub a: i64,
    pub b: i64,
    #[slot(default)]
    pub c: i64,
}

pub fn create_with_defaults() -> Workload {
    Workload::create(Defaulted::new, |it| *it.b())
}

pub fn create_by_make() -> Workload {
    Workload::create(|b| make!(Defaulted { b, c: 0 }), |it| *it.b())
}

pub fn bytes() -> usize {
    size_of_val::<Point>(&point_at(0))
}

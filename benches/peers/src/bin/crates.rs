//! bevy_reflect and arc-swap.

use std::hint::black_box;
use std::sync::Arc;

use arc_swap::{ArcSwap, Cache};
use bevy_reflect::structs::Struct;
use bevy_reflect::{PartialReflect, Reflect};
use peers::workload::{OBJECTS, Workload, named, objects, shuffled};

fn main() -> std::io::Result<()> {
    peers::serve(|name| {
        Some(match name {
            "key-one" => by_index(objects(point::<0>)),
            "key-mixed" => by_index(shuffled(OBJECTS, 1, |class, b| POINTS[class](b))),
            "name-4" => by_name(named(4, Small::boxed)),
            "name-32" => by_name(named(32, Large::boxed)),
            "write-name-mixed" => write_by_name(),
            "migrate" => migrate(),
            "tracked" => tracked(),
            _ => return None,
        })
    })
}

/// `CLASS` makes eight distinct types, since bevy_reflect has no inheritance.
#[derive(Reflect)]
struct Point<const CLASS: usize> {
    a: i64,
    b: i64,
    c: i64,
}

#[derive(Reflect, Default)]
struct NewPoint {
    a: i64,
    b: i64,
    d: i64,
}

fn point<const CLASS: usize>(b: i64) -> Box<dyn Struct> {
    Box::new(Point::<CLASS> { a: 0, b, c: 0 })
}

#[rustfmt::skip]
const POINTS: [fn(i64) -> Box<dyn Struct>; 8] = [
    point::<0>, point::<1>, point::<2>, point::<3>, point::<4>, point::<5>, point::<6>, point::<7>,
];

macro_rules! record {
    ($name:ident: $($field:ident)*) => {
        #[derive(Reflect)]
        struct $name { $($field: i64),* }

        impl $name {
            fn boxed(first: i64) -> Box<dyn Struct> {
                let mut values = first..;
                Box::new(Self { $($field: values.next().unwrap()),* })
            }
        }
    };
}

record!(Small: id mass speed health);
record!(Large: id mass speed health x y z angle armor level score owner target radius energy shield
    ammo fuel team age cooldown damage range weight height width depth stamina charge priority flags
    experience);

fn integer(field: Option<&dyn PartialReflect>) -> i64 {
    *field.unwrap().try_downcast_ref().unwrap()
}

/// A field's index, found once, is bevy_reflect's nearest thing to a key.
fn by_index(points: Vec<Box<dyn Struct>>) -> Workload {
    let index = black_box(points[0].index_of_name("b").unwrap());
    Workload::sum(points, move |point| integer(point.field_at(index)))
}

fn by_name(records: Vec<(Box<dyn Struct>, &'static str)>) -> Workload {
    Workload::sum(records, |(record, name)| integer(record.field(name)))
}

fn write_by_name() -> Workload {
    let name = black_box("b");
    Workload::write(
        shuffled(OBJECTS, 1, |class, b| POINTS[class](b)),
        move |point, b| {
            *point
                .field_mut(name)
                .unwrap()
                .try_downcast_mut::<i64>()
                .unwrap() = b
        },
        |point| integer(point.field("b")),
    )
}

/// `apply` copies the fields that both versions have, by name.
fn migrate() -> Workload {
    Workload::staged(
        OBJECTS,
        || (objects(point::<0>), Vec::with_capacity(OBJECTS)),
        |(old, new)| {
            new.extend(old.drain(..).map(|old| {
                let mut point = Box::<NewPoint>::default();
                point.apply(old.as_partial_reflect());
                point
            }));
            new.iter().map(|point| point.b).sum()
        },
    )
}

fn tracked() -> Workload {
    let binding = ArcSwap::new(Arc::new(Point::<0> { a: 0, b: 1, c: 0 }));
    let cache = Cache::new(Arc::new(binding));
    Workload::repeat(OBJECTS, cache, |cache| {
        (0..OBJECTS).map(|_| cache.load().b).sum()
    })
}

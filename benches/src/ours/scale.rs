//! Many slots, many classes, deep hierarchies, two threads, and more data than the cache holds.

use std::array;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fixed_class::Pool;
use fixed_class::prelude::*;
use seq_macro::seq;

use super::calls::{area, areas};
use super::classes::{
    Kind1, Point, displaced, instance_of, kind, kinds, ladder, point_at, subclass,
};
use super::instances::{B, by_key, records};
use super::variants::{scripted, with_closure};
use crate::workload::{MANY, OBJECTS, Workload, named_from, objects, shuffled, wide_names};

seq!(N in 0..299 {
    #[class]
    pub struct Wide {
        #(#[slot(default)] pub slot~N: i64,)*
        pub b: i64,
    }
});

pub fn read_wide() -> Workload {
    Workload::sum(objects(Wide::new), |it| *it.b())
}

pub fn key_wide() -> Workload {
    by_key(objects(Wide::new))
}

pub fn name_wide() -> Workload {
    let names = wide_names();
    let records = named_from(&names, records(&names));
    Workload::sum(records, |(record, name)| *record.slot(name).unwrap())
}

ladder!(Kind1 Rung0 Rung1 Rung2 Rung3);

/// Classes of which number `k` lies `8 * k` levels below `Rung3`.
fn deep_classes() -> [Class; 8] {
    let mut class = Class::of::<Rung3>();
    array::from_fn(|_| {
        class = (0..8).fold(class, |parent, _| subclass([parent]));
        class
    })
}

pub fn call_deep() -> Workload {
    let [.., deepest] = deep_classes();
    areas(objects(|b| instance_of(deepest, b)))
}

/// A class with 64 parents, of which `last` is the last.
fn with_many_parents(last: Class) -> Class {
    subclass((1..64).map(|_| subclass([])).chain([last]))
}

pub fn call_many_parents() -> Workload {
    let class = with_many_parents(Class::of::<Kind1>());
    areas(objects(|b| instance_of(class, b)))
}

pub fn test_deep() -> Workload {
    let classes = deep_classes();
    let objects = shuffled(OBJECTS, 1, |k, b| instance_of::<Point>(classes[k], b));
    Workload::sum(objects, move |it| it.is_a(classes[4]).into())
}

pub fn test_many_parents() -> Workload {
    let parents = [Class::of::<Point>(), Class::of::<Kind1>()];
    let classes: [_; 8] = array::from_fn(|k| with_many_parents(parents[k / 4]));
    let objects = shuffled(OBJECTS, 1, |k, b| instance_of::<Point>(classes[k], b));
    Workload::sum(objects, |it| it.is::<Kind1>().into())
}

/// The same eight methods in the same order, reached through that many classes.
pub fn call_among<const CLASSES: usize>() -> Workload {
    let mut families: [Vec<Class>; 8] = Default::default();
    for number in 0..CLASSES {
        families[number % 8].push(subclass([kinds()[number % 8]]));
    }
    areas(shuffled(MANY, 1, |k, b| {
        instance_of(families[k][b as usize % families[k].len()], b)
    }))
}

pub fn call_on_two_threads() -> Workload {
    let shapes = objects(|b| kind(1, b));
    Workload::sum_on_two_threads(shapes, |shape| area(shape))
}

pub fn closure_on_two_threads() -> Workload {
    Workload::sum_on_two_threads(with_closure(), |shape| scripted(shape))
}

pub fn read_on_two_threads() -> Workload {
    Workload::sum_on_two_threads(shuffled(OBJECTS, 1, displaced), |it| *it.b())
}

pub fn key_on_two_threads() -> Workload {
    Workload::sum_on_two_threads(shuffled(OBJECTS, 1, displaced), |it| *B.get(it).unwrap())
}

pub fn create_on_two_threads() -> Workload {
    Workload::sum_on_two_threads(objects(|b| b), |&b| *std::hint::black_box(&point_at(b)).b())
}

/// Declares a class of 480 bytes, whose three busy slots lie between large idle ones unless the
/// attributes move them, and a case that reads 256 MB of its instances, in order or by key.
macro_rules! particles {
    ($case:ident, $(#[$busy:meta])?, $(#[$idle:meta])?) => {
        pub fn $case<const BY_KEY: bool>() -> Workload {
            #[class]
            struct Particle {
                $(#[$idle])? name: [u64; 16],
                $(#[$busy])? position: i64,
                $(#[$idle])? trail: [u64; 20],
                $(#[$busy])? speed: i64,
                $(#[$idle])? history: [u64; 19],
                $(#[$busy])? mass: i64,
            }
            const COUNT: usize = 256_000_000 / size_of::<Inline<Particle>>();
            let particle = |n| Particle::inline([0; 16], n, [0; 20], 2, [0; 19], 3);
            let pool = Pool::<Particle>::from_iter((0..COUNT as i64).map(particle));
            let read = |it: &Particle| it.position() + it.speed() * it.mass();
            if BY_KEY {
                let mut keys = Vec::from_iter(pool.keys());
                keys.sort_by_cached_key(|key| BuildHasherDefault::<DefaultHasher>::new().hash_one(key));
                return Workload::sum(keys, move |&key| read(&pool[key]));
            }
            Workload::repeat(COUNT, pool, move |pool| pool.values().map(read).sum())
        }
    };
}

particles!(as_declared,,);
particles!(hot_and_cold, #[slot(hot)], #[slot(cold)]);

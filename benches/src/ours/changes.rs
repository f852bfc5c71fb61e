//! Changing methods, classes and bindings.

use fixed_class::prelude::*;
use fixed_class::{Namespace, Pool};

use super::classes::{Kind1, Point, kind};
use crate::workload::{OBJECTS, Workload, objects};

#[generic]
fn rank(_: &Point) -> i64 {
    1
}

pub fn change_method() -> Workload {
    Workload::repeat(16, kind(1, 0), |object| {
        let add_and_remove = |_| {
            let method = rank::add_primary([Class::of::<Kind1>()], |_, _| 2).unwrap();
            let with = rank(object);
            rank::remove_method(method).unwrap();
            with + rank(object)
        };
        (0..8).map(add_and_remove).sum()
    })
}

/// A new class with the slots `a`, `b` and `c`.
pub fn changing() -> Class {
    let slots = ["a", "b", "c"].into_iter();
    let define = slots.fold(Class::define("Changing"), |class, name| {
        class.slot(name, 0_i64)
    });
    define.commit().unwrap()
}

/// Swaps `c` for `d` or back, and returns the slot that the class has now.
fn swap(class: Class) -> &'static str {
    let (old, new) = if class.slot("c").is_ok() {
        ("c", "d")
    } else {
        ("d", "c")
    };
    class
        .redefine()
        .remove(old)
        .slot(new, 0_i64)
        .commit()
        .unwrap();
    new
}

fn instance(class: Class, b: i64) -> Obj<Object> {
    class.instantiate().set("b", b).finish().unwrap()
}

pub fn redefine<const INSTANCES: usize>() -> Workload {
    let class = changing();
    let instances = Vec::from_iter((0..INSTANCES as i64).map(|b| instance(class, b)));
    Workload::repeat(16, instances, move |_| {
        for _ in 0..16 {
            swap(class);
        }
        class.slots().len() as i64
    })
}

/// After each redefinition of a new class, its one instance migrates lazily.
pub fn redefinitions<const COUNT: usize>() -> Workload {
    Workload::staged(
        COUNT,
        || instance(changing(), 0),
        |object| {
            (0..COUNT)
                .map(|_| object.slot::<i64>(swap(object.class())).unwrap())
                .sum()
        },
    )
}

/// Runs `migrate` on instances that are one redefinition behind.
fn outdated<S: 'static>(
    hold: fn(Vec<Obj<Object>>) -> S,
    migrate: impl Fn(&mut S) -> i64 + Copy + 'static,
) -> Workload {
    let class = changing();
    let prepare = move || {
        let instances = hold(objects(|b| instance(class, b)));
        swap(class);
        instances
    };
    Workload::staged(OBJECTS, prepare, migrate)
}

fn b(object: &Object) -> i64 {
    *super::instances::B.get(object).unwrap()
}

pub fn migrate_obj() -> Workload {
    outdated(Vec::from, |objects| {
        objects
            .iter_mut()
            .for_each(|object| Obj::migrate(object).unwrap());
        objects.iter().map(|object| b(object)).sum()
    })
}

pub fn migrate_pool() -> Workload {
    outdated(Pool::<Object>::from_iter, |pool| {
        pool.migrate().unwrap();
        pool.values().map(b).sum()
    })
}

pub fn tracked<const STEPS: usize>() -> Workload {
    let (root, mut path) = (Namespace::new(), "step".to_owned());
    for _ in 1..STEPS {
        root.bind(&path, Namespace::new()).unwrap();
        path += ".step";
    }
    root.bind(&path, [0_i64, 1, 0]).unwrap();
    let tracked = root.track::<[i64; 3]>(&path).unwrap();
    Workload::repeat(OBJECTS, tracked, |tracked| {
        (0..OBJECTS).map(|_| tracked.get().unwrap()[1]).sum()
    })
}

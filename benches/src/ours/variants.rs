//! The same work on generic, run-time, redefined and migrated classes.

use fixed_class::prelude::*;

use super::calls::areas;
use super::changes::changing;
use super::classes::{Kind1, Point, instance_of, kind, point, subclass};
use super::instances::by_key;
use crate::workload::{Workload, objects};

/// Declares a module with `read` and `write`, which use the accessors of `b` on what `make` gives.
macro_rules! accessed {
    ($module:ident: $class:ty = $make:expr; $($items:tt)*) => {
        pub mod $module {
            use super::*;

            $($items)*

            fn instances() -> Vec<Obj<$class>> {
                $make
            }

            pub fn read() -> Workload {
                Workload::sum(instances(), |it| *it.b())
            }

            pub fn write() -> Workload {
                Workload::write(instances(), |it, b| it.set_b(b), |it| *it.b())
            }
        }
    };
}

accessed! {
    generic: Triple<i64> = objects(|b| Triple::new(0, b, 0));

    #[class]
    pub struct Triple<T> {
        pub a: T,
        pub b: T,
        pub c: T,
    }
}

accessed! {
    run_time: Base = {
        let class = subclass([Class::of::<Base>()]);
        objects(|b| instance_of(class, b))
    };
    point!(Base);
}

accessed! {
    redefined: Base = outgrown(subclass([Class::of::<Base>()]));
    point!(Base);
}

accessed! {
    migrated: Base = up_to_date(outgrown(subclass([Class::of::<Base>()])));
    point!(Base);
}

accessed! {
    converted: Base = {
        let class = subclass([Class::of::<Base>()]);
        let instances = objects(|b| instance_of(class, b));
        let edit = class.redefine().slot("d", 0_i64);
        edit.migrate("d", |old| old.slot::<i64>("b").copied()).commit().unwrap();
        up_to_date(instances)
    };
    point!(Base);
}

/// Instances of a run-time class, which has since gained a slot that moves the unfixed ones.
fn outgrown<C: ClassType + ?Sized>(class: Class) -> Vec<Obj<C>> {
    let instances = objects(|b| instance_of(class, b));
    let gained = fixed_class::NewSlot::new("d").default(0_i64).hot();
    class.redefine().add(gained).commit().unwrap();
    instances
}

fn up_to_date<C: ClassType + ?Sized>(mut instances: Vec<Obj<C>>) -> Vec<Obj<C>> {
    instances
        .iter_mut()
        .for_each(|it| Obj::migrate(it).unwrap());
    instances
}

/// Instances that were made before their class had `b`.
fn with_added_b() -> Vec<Obj<Object>> {
    let class = Class::define("Growing")
        .slot("a", 0_i64)
        .slot("c", 0_i64)
        .commit()
        .unwrap();
    let instances = objects(|a| class.instantiate().set("a", a).finish().unwrap());
    let edit = class.redefine().slot("b", 0_i64);
    edit.migrate("b", |old| old.slot::<i64>("a").copied())
        .commit()
        .unwrap();
    instances
}

pub fn key_run_time() -> Workload {
    let class = changing();
    by_key(objects(|b| instance_of::<Object>(class, b)))
}

pub fn key_added() -> Workload {
    by_key(with_added_b())
}

pub fn key_migrated() -> Workload {
    by_key(up_to_date(with_added_b()))
}

#[class(extends(Kind1))]
pub struct Tagged<T> {
    pub tag: T,
}

fn below_kind1() -> Class {
    subclass([Class::of::<Kind1>()])
}

pub fn call_generic() -> Workload {
    areas(objects(|b| Tagged::new(0, b, 0, ()).upcast()))
}

pub fn call_run_time() -> Workload {
    let class = below_kind1();
    areas(objects(|b| instance_of(class, b)))
}

pub fn call_redefined() -> Workload {
    areas(outgrown(below_kind1()))
}

pub fn call_migrated() -> Workload {
    areas(up_to_date(outgrown(below_kind1())))
}

#[generic]
pub fn scripted(point: &Point) -> i64;

/// Instances for which `scripted` runs a closure.
pub fn with_closure() -> Vec<Obj<Point>> {
    let bonus = std::hint::black_box(1);
    scripted::add_primary([Class::of::<Kind1>()], move |point, _| point.b() + bonus).unwrap();
    objects(|b| kind(1, b))
}

pub fn call_closure() -> Workload {
    Workload::sum(with_closure(), |it| scripted(it))
}

pub fn create_generic() -> Workload {
    Workload::create(|b| generic::Triple::new(0, b, 0), |it| *it.b())
}

pub fn create_run_time() -> Workload {
    let class = changing();
    let make = move |b| class.instantiate().set("b", b).finish().unwrap();
    Workload::create(make, |it| *super::instances::B.get(it).unwrap())
}

pub fn create_redefined() -> Workload {
    point!(Grown);
    Class::of::<Grown>()
        .redefine()
        .slot("d", 0_i64)
        .commit()
        .unwrap();
    Workload::create(|b| Grown::new(0, b, 0), |it| *it.b())
}

//! Calls of generic functions.

// The methods add their class numbers, of which the first are 0 and 1.
#![allow(clippy::erasing_op, clippy::identity_op)]

use std::hint::black_box;

use fixed_class::Pool;
use fixed_class::prelude::*;
use seq_macro::seq;

use super::classes::*;
use crate::workload::{Counters, Workload, objects, shuffled};

#[generic(call_all)]
pub fn area(shape: &Point) -> i64;

#[generic(dispatch(left, right))]
fn collide(left: &Point, right: &Point) -> i64;

seq!(K in 0..8 {
    #[method(area)]
    fn area~K(shape: &Kind~K) -> i64 {
        shape.b() + K
    }

    mod left~K {
        use super::*;

        seq!(R in 0..8 {
            #[method(collide)]
            fn right~R(left: &Kind~K, right: &Kind~R) -> i64 {
                left.b() + right.b() + 8 * K + R
            }
        });
    }
});

pub fn areas(shapes: Vec<Obj<Point>>) -> Workload {
    Workload::sum(shapes, |shape| area(shape))
}

pub fn one_class() -> Workload {
    areas(objects(|b| kind(black_box(1), b)))
}

pub fn eight_classes<const COUNT: usize>() -> Workload {
    areas(shuffled(COUNT, 1, kind))
}

pub fn double<const COUNT: usize>() -> Workload {
    let pairs = shuffled(COUNT, 1, kind)
        .into_iter()
        .zip(shuffled(COUNT, 2, kind));
    Workload::sum(pairs.collect(), |(left, right)| collide(left, right))
}

fn pool(count: usize) -> Pool<Point> {
    shuffled(count, 1, kind).into_iter().collect()
}

pub fn pool_call_all<const COUNT: usize>() -> Workload {
    Workload::repeat(COUNT, pool(COUNT), |pool| {
        area::call_all(pool.values()).iter().sum()
    })
}

pub fn pool_calls<const COUNT: usize>() -> Workload {
    Workload::repeat(COUNT, pool(COUNT), |pool| {
        pool.values().map(|shape| area(shape)).sum()
    })
}

/// Declares `combined` and its five methods, by themselves or within the given macro.
macro_rules! five_methods {
    ($module:ident, $wrapper:ident) => {
        pub mod $module {
            use super::*;

            $wrapper! {
                #[generic]
                fn combined(point: &Point, counters: &mut Counters) -> i64 {
                    counters[3].0 += 1;
                    *point.b()
                }

                #[around(combined)]
                fn outside(level: &Level1, counters: &mut Counters, next: Next) -> i64 {
                    counters[0].0 += 1;
                    next.call(level, counters)
                }

                #[before(combined)]
                fn first(_: &Level1, counters: &mut Counters) {
                    counters[1].0 += 1;
                }

                #[method(combined)]
                fn specific(level: &Level1, counters: &mut Counters, next: Next) -> i64 {
                    counters[2].0 += 1;
                    next.call(level, counters) + 1
                }

                #[after(combined)]
                fn last(_: &Point, counters: &mut Counters) {
                    counters[4].0 += 1;
                }
            }

            pub fn workload() -> Workload {
                Workload::counted(objects(|b| level(1, b)), |it, counters| {
                    combined(it, counters)
                })
            }
        }
    };
}

macro_rules! as_written {
    ($($item:item)*) => { $($item)* };
}

five_methods!(open, as_written);
five_methods!(closed, sealed);

#[generic(combination = sum)]
fn total(point: &Point) -> i64;

#[method(total)]
fn of_point(point: &Point) -> i64 {
    point.b() + 1
}

#[method(total)]
fn of_level0(level: &Level0) -> i64 {
    level.b() + 2
}

#[method(total)]
fn of_level1(level: &Level1) -> i64 {
    level.b() + 3
}

pub fn sum_of_three() -> Workload {
    Workload::sum(objects(|b| level(1, b)), |it| total(it))
}

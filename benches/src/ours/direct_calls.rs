//! Calls whose possible methods are few enough to need no indirect call. The slots are fixed.

// The methods add their class numbers, of which the first is 0.
#![allow(clippy::identity_op)]

use fixed_class::prelude::*;
use seq_macro::seq;

use super::classes::*;
use crate::workload::{MANY, Workload, objects, shuffled};

#[class(fixed = append)]
pub struct Base {
    pub a: i64,
    #[slot(reader = read_b)]
    pub b: i64,
    pub c: i64,
}

#[methods]
impl Base {
    /// Has no other method.
    #[generic]
    pub fn get_successor(&self) -> i64 {
        self.b() + 1
    }

    #[generic]
    pub fn get_weight(&self) -> i64 {
        *self.b()
    }
}

#[class(extends(Base), final)]
pub struct Leaf {}

#[methods]
impl Leaf {
    #[method(Base::get_weight)]
    fn get_weight(&self) -> i64 {
        self.b() + 1
    }
}

fn create_bases() -> Vec<Obj<Base>> {
    objects(|b| Leaf::new(0, b, 0).upcast())
}

pub fn call_never_overridden() -> Workload {
    Workload::sum(create_bases(), |base| base.get_successor())
}

pub fn call_accessor_wrapper() -> Workload {
    Workload::sum(create_bases(), |base| read_b(base) + 1)
}

pub fn call_on_final_class() -> Workload {
    Workload::sum(objects(|b| Leaf::new(0, b, 0)), |leaf| leaf.get_weight())
}

seq!(K in 0..8 {
    sealed! {
        #[generic]
        fn compute_area(shape: &Point) -> i64;

        #(
            #[method(compute_area)]
            fn compute_area~K(shape: &Kind~K) -> i64 {
                shape.b() + K
            }
        )*
    }
});

pub fn call_sealed() -> Workload {
    Workload::sum(shuffled(MANY, 1, kind), |shape| compute_area(shape))
}

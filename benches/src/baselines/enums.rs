//! Calls on a closed set of types, with the `enum_dispatch` crate.

use enum_dispatch::enum_dispatch;
use seq_macro::seq;

use super::instances::Point;
use crate::workload::{MANY, Workload, shuffled};

#[enum_dispatch]
trait Area {
    fn compute_area(&self) -> i64;
}

/// Class number `N`.
struct Kind<const N: i64>(Point);

impl<const N: i64> Area for Kind<N> {
    fn compute_area(&self) -> i64 {
        self.0.b + N
    }
}

seq!(K in 0..8 {
    #[enum_dispatch(Area)]
    enum Shape {
        #(Variant~K(Kind<K>),)*
    }

    fn create_shape(class: usize, b: i64) -> Shape {
        [#(|point| Shape::Variant~K(Kind(point)),)*][class](Point::new(b))
    }
});

/// Stores the enums contiguously, as most users of `enum_dispatch` do.
pub fn call_in_vector() -> Workload {
    Workload::sum(shuffled(MANY, 1, create_shape), Shape::compute_area)
}

/// Allocates each enum separately, like an `Obj`.
pub fn call_boxed() -> Workload {
    let shapes = shuffled(MANY, 1, |class, b| Box::new(create_shape(class, b)));
    Workload::sum(shapes, |shape| shape.compute_area())
}

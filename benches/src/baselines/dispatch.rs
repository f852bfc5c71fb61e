//! Calls through trait objects and function pointers.

use std::hint::black_box;

use crate::workload::{Counters, Workload, objects, shuffled};

/// Class number `N`, with one slot.
struct Kind<const N: i64>(i64);

trait Shape: Visitor + Sync {
    fn area(&self) -> i64;
    fn collide(&self, right: &dyn Shape) -> i64;
}

macro_rules! shapes {
    ($($class:literal $visit:ident)*) => {
        trait Visitor {
            $(fn $visit(&self, left: &Kind<$class>) -> i64;)*
        }

        impl<const N: i64> Visitor for Kind<N> {
            $(fn $visit(&self, left: &Kind<$class>) -> i64 {
                left.0 + self.0 + 8 * $class + N
            })*
        }

        $(impl Shape for Kind<$class> {
            fn area(&self) -> i64 {
                self.0 + $class
            }

            fn collide(&self, right: &dyn Shape) -> i64 {
                right.$visit(self)
            }
        })*

        fn shape(class: usize, value: i64) -> Box<dyn Shape> {
            match class {
                $($class => Box::new(Kind::<$class>(value)),)*
                _ => unreachable!("there are eight classes"),
            }
        }
    };
}

shapes!(0 visit0 1 visit1 2 visit2 3 visit3 4 visit4 5 visit5 6 visit6 7 visit7);

pub fn one_class() -> Workload {
    let shapes = objects(|index| shape(black_box(1), index));
    Workload::sum(shapes, |shape| shape.area())
}

pub fn on_two_threads() -> Workload {
    let shapes = objects(|index| shape(black_box(1), index));
    Workload::sum_on_two_threads(shapes, |shape| shape.area())
}

pub fn eight_classes<const COUNT: usize>() -> Workload {
    Workload::sum(shuffled(COUNT, 1, shape), |shape| shape.area())
}

/// The objects of [`eight_classes`], made and visited class by class, as a pool has them.
pub fn sorted_by_class<const COUNT: usize>() -> Workload {
    let mut order = shuffled(COUNT, 1, |class, index| (class, index));
    order.sort_unstable();
    let shapes = order.into_iter().map(|(class, index)| shape(class, index));
    Workload::sum(shapes.collect(), |shape| shape.area())
}

pub fn visitor<const COUNT: usize>() -> Workload {
    let pairs = shuffled(COUNT, 1, shape)
        .into_iter()
        .zip(shuffled(COUNT, 2, shape));
    Workload::sum(pairs.collect(), |(left, right)| left.collide(&**right))
}

type Method = fn(&i64, &mut Counters) -> i64;

/// An effective method as data: each part is reached through a pointer.
struct Chain {
    around: fn(&Chain, &i64, &mut Counters) -> i64,
    before: fn(&i64, &mut Counters),
    primary: fn(&i64, &mut Counters, Method) -> i64,
    next_primary: Method,
    after: fn(&i64, &mut Counters),
}

static CHAIN: Chain = Chain {
    around: |chain, object, counters| {
        counters[0].0 += 1;
        (chain.before)(object, counters);
        let result = (chain.primary)(object, counters, chain.next_primary);
        (chain.after)(object, counters);
        result
    },
    before: |_, counters| counters[1].0 += 1,
    primary: |object, counters, next| {
        counters[2].0 += 1;
        next(object, counters) + 1
    },
    next_primary: |object, counters| {
        counters[3].0 += 1;
        *object
    },
    after: |_, counters| counters[4].0 += 1,
};

/// One indirect call to a function that holds all five bodies.
pub fn fused() -> Workload {
    let all = black_box::<Method>(|object, counters| {
        counters.iter_mut().for_each(|counter| counter.0 += 1);
        object + 1
    });
    Workload::counted(objects(Box::new), move |object, counters| {
        all(object, counters)
    })
}

pub fn chained() -> Workload {
    let chain = black_box(&CHAIN);
    Workload::counted(objects(Box::new), move |object, counters| {
        (chain.around)(chain, object, counters)
    })
}

pub fn sum_of_three() -> Workload {
    let methods: Vec<fn(&i64) -> i64> = black_box(vec![|n| n + 1, |n| n + 2, |n| n + 3]);
    Workload::sum(objects(Box::new), move |object| {
        methods.iter().map(|method| method(object)).sum()
    })
}

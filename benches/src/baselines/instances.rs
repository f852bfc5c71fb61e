//! Reading, testing, creating and migrating plain structs.

use std::any::Any;
use std::hint::black_box;
use std::sync::atomic::{AtomicPtr, Ordering};

use rustc_hash::FxHashMap;

use crate::workload::{
    OBJECTS, SLOT_NAMES, WIDE, Workload, named_from, objects, shuffled, wide_names,
};

/// Three word slots. Every row reads `b`.
pub struct Point {
    a: i64,
    pub b: i64,
    c: i64,
}

/// [`Point`] after dropping one slot and gaining another.
struct NewPoint {
    _a: i64,
    b: i64,
    _d: i64,
}

impl Point {
    pub fn new(b: i64) -> Self {
        Self { a: 0, b, c: 0 }
    }

    #[inline(never)]
    fn integrate(&mut self, inputs: &[i64]) -> i64 {
        (self.a, self.c) = (0, 0);
        for input in inputs {
            self.a += input * self.b;
            self.c += self.a.abs();
        }
        self.c
    }
}

impl From<&Point> for NewPoint {
    fn from(point: &Point) -> Self {
        Self {
            _a: point.a,
            b: point.b,
            _d: 0,
        }
    }
}

fn point(b: i64) -> Box<Point> {
    Box::new(Point::new(b))
}

pub fn read<const COUNT: usize>() -> Workload {
    Workload::sum((0..COUNT as i64).map(point).collect(), |point| point.b)
}

pub fn write<const COUNT: usize>() -> Workload {
    let points = (0..COUNT as i64).map(point).collect();
    Workload::write(points, |point, b| point.b = b, |it| it.b)
}

/// A [`Point`] that is as large as an instance, which shows what the header costs in the cache.
fn padded_point(b: i64) -> Box<([u64; 2], Point)> {
    Box::new(([0; 2], Point::new(b)))
}

pub fn read_padded<const COUNT: usize>() -> Workload {
    Workload::sum((0..COUNT as i64).map(padded_point).collect(), |padded| {
        padded.1.b
    })
}

pub fn write_padded<const COUNT: usize>() -> Workload {
    Workload::write(
        (0..COUNT as i64).map(padded_point).collect(),
        |it, b| it.1.b = b,
        |it| it.1.b,
    )
}

pub fn loop_over_fields() -> Workload {
    Workload::sum_loops(objects(point), |point, inputs| point.integrate(inputs))
}

pub fn read_wide() -> Workload {
    Workload::sum(objects(|b| Box::new([b; WIDE])), |slots| slots[WIDE - 1])
}

pub fn read_on_two_threads() -> Workload {
    Workload::sum_on_two_threads(objects(point), |point| point.b)
}

pub fn string_map<const SLOTS: usize>() -> Workload {
    by_name::<SLOTS>(&SLOT_NAMES[..SLOTS])
}

pub fn string_map_wide() -> Workload {
    by_name::<WIDE>(&wide_names())
}

/// One map from names to positions, shared by all objects. Slot `k` of object `i` holds `i + k`.
fn by_name<const SLOTS: usize>(names: &[&'static str]) -> Workload {
    let positions: FxHashMap<_, _> = names.iter().copied().zip(0..SLOTS).collect();
    let make = |index| Box::new(std::array::from_fn::<_, SLOTS, _>(|k| index + k as i64));
    Workload::sum(named_from(names, make), move |(slots, name)| {
        slots[positions[name]]
    })
}

pub fn write_by_name() -> Workload {
    let indices: FxHashMap<_, _> = ["a", "b", "c"].into_iter().zip(0_usize..).collect();
    let name = black_box("b");
    Workload::write(
        objects(|b| Box::new([0, b, 0])),
        move |slots, b| slots[indices[name]] = b,
        |slots| slots[1],
    )
}

/// Counts the objects of class 4 and above, which `Any` can only do if they share one type.
pub fn exact_type() -> Workload {
    let objects = shuffled(OBJECTS, 1, |class, index| -> Box<dyn Any> {
        if class >= 4 {
            point(index)
        } else {
            Box::new(index)
        }
    });
    Workload::sum(objects, |object| object.is::<Point>().into())
}

pub fn create() -> Workload {
    Workload::create(point, |point| point.b)
}

pub fn create_on_two_threads() -> Workload {
    Workload::sum_on_two_threads(objects(|b| b), |&b| black_box(&point(b)).b)
}

pub fn rebox() -> Workload {
    Workload::staged(
        OBJECTS,
        || (objects(point), Vec::with_capacity(OBJECTS)),
        |(old, new)| {
            new.extend(old.drain(..).map(|point| Box::new(NewPoint::from(&*point))));
            new.iter().map(|point| point.b).sum()
        },
    )
}

pub fn convert_vector() -> Workload {
    Workload::staged(
        OBJECTS,
        || (objects(Point::new), Vec::new()),
        |(old, new)| {
            *new = std::mem::take(old).iter().map(NewPoint::from).collect();
            black_box(new).iter().map(|point| point.b).sum()
        },
    )
}

pub fn atomic_pointer() -> Workload {
    static BOUND: Point = Point { a: 0, b: 1, c: 0 };
    let binding = AtomicPtr::new((&raw const BOUND).cast_mut());
    Workload::repeat(OBJECTS, binding, |binding| {
        // SAFETY: the binding only ever points to `BOUND`, a static that nothing writes.
        let read = |_| unsafe { (*binding.load(Ordering::Acquire)).b };
        (0..OBJECTS).map(read).sum()
    })
}

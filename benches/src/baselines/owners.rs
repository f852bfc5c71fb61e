//! Plain structs in a vector, in a slot map and behind a lock.

use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::{Arc, RwLock};

use slotmap::DenseSlotMap;

use super::instances::Point;
use crate::workload::{OBJECTS, Workload, objects};

fn shared(b: i64) -> Arc<RwLock<Point>> {
    Arc::new(RwLock::new(Point::new(b)))
}

pub fn read_in_vector() -> Workload {
    Workload::sum(objects(Point::new), |it| it.b)
}

pub fn write_in_vector() -> Workload {
    Workload::write(objects(Point::new), |it, b| it.b = b, |it| it.b)
}

/// The kind of slot map that keeps its values side by side, as a pool does.
pub fn read_by_slotmap_key() -> Workload {
    let mut map = DenseSlotMap::new();
    let keys = objects(|b| map.insert(Point::new(b)));
    Workload::sum(keys, move |&key| map[key].b)
}

pub fn read_shared() -> Workload {
    Workload::sum(objects(shared), |it| it.read().unwrap().b)
}

pub fn write_shared() -> Workload {
    Workload::write(
        objects(shared),
        |it, b| it.write().unwrap().b = b,
        |it| it.read().unwrap().b,
    )
}

pub fn create_struct() -> Workload {
    Workload::create(Point::new, |point| point.b)
}

pub fn create_in_slotmap() -> Workload {
    Workload::repeat(OBJECTS, DenseSlotMap::new(), |map| {
        let insert_and_remove = |index| {
            let key = map.insert(Point::new(index));
            let b = black_box(&*map)[key].b;
            map.remove(key);
            b
        };
        (0..OBJECTS as i64).map(insert_and_remove).sum()
    })
}

pub fn create_local() -> Workload {
    Workload::create(
        |b| Rc::new(RefCell::new(Point::new(b))),
        |point| point.borrow().b,
    )
}

pub fn create_shared() -> Workload {
    Workload::create(shared, |it| it.read().unwrap().b)
}

// The host and the plugin each have this code, and so each has a class `Leaf` of its own.

use across_shared::Base;
use fixed_class::{export, prelude::*};

#[class(extends(Base))]
pub struct Leaf {
    pub c: Option<i64>,
}

#[methods]
impl Leaf {
    #[method(Base::weigh)]
    fn weigh(&self) -> i64 {
        self.a() + 1
    }
}

#[export]
fn make(count: i64) -> Vec<Obj<Base>> {
    Vec::from_iter((0..count).map(|i| Leaf::new(i, i, Some(i)).upcast()))
}

#[export]
fn fixed(objects: &[Obj<Base>]) -> i64 {
    objects.iter().map(|object| object.a()).sum()
}

#[export]
fn unfixed(objects: &[Obj<Base>]) -> i64 {
    objects.iter().map(|object| object.b()).sum()
}

/// Unlike a number's, this slot's type must be proven when the other side declared it.
#[export]
fn named(objects: &[Obj<Base>]) -> i64 {
    let read = |object: &Obj<Base>| *object.slot::<Option<i64>>("c").unwrap();
    objects.iter().filter_map(read).sum()
}

#[export]
fn call(objects: &[Obj<Base>]) -> i64 {
    objects.iter().map(|object| object.weigh()).sum()
}

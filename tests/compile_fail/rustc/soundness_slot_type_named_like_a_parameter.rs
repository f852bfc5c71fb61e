use fixed_class::prelude::*;

#[class]
struct Parent {
    hidden: usize,
}

// `new` has a type parameter of this name, for the parent's private slot.
type Slot0__ = &'static u8;

#[class(extends(Parent))]
struct Child {
    pointer: Slot0__,
}

fn main() {}

use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[fields]
struct Plain;

fn main() {}

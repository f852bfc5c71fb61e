use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
    total: u32,
}

#[fields(first)]
fn swap_instances(mut first: Obj<Inventory>, mut second: Obj<Inventory>) -> u32 {
    let total = &first.total;
    std::mem::swap(&mut (first).instance, &mut second.instance);
    drop(second);
    *total
}

fn main() {}

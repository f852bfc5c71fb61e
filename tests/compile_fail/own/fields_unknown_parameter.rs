use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[fields(inventori)]
fn count_items(inventory: &Inventory) -> usize {
    inventory.items().len()
}

fn main() {}

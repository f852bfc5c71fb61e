use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[methods]
impl Inventory {
    fn get_items(&self) -> &'static [u32] {
        &self.items
    }
}

fn main() {}

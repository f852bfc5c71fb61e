use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[methods]
impl Inventory {
    fn clear(&self) {
        self.items.clear();
    }
}

fn main() {}

use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[methods]
impl Inventory {
    fn clear_and_get(&mut self) -> &u32 {
        let first = &self.items[0];
        self.set_items(Vec::new());
        first
    }
}

fn main() {}

use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[methods]
impl Inventory {
    fn duplicate(&mut self) {
        for item in &self.items {
            self.items.push(*item);
        }
    }
}

fn main() {}

use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
}

#[methods]
impl Inventory {
    fn clear(&mut self) {
        self.itms.clear();
    }
}

fn main() {}

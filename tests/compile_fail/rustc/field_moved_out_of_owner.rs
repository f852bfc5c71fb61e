use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
    total: u32,
}

#[methods]
impl Inventory {
    #[generic]
    fn into_items(self: Obj<Self>) -> Vec<u32> {
        self.items
    }
}

fn main() {}

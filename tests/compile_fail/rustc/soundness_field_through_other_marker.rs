use fixed_class::prelude::*;

#[class]
struct Inventory {
    items: Vec<u32>,
    total: u32,
}

macro_rules! borrow_as_total {
    ($base:tt . $slots:tt . $field:tt [$access:expr] . $value:tt) => {
        &mut $base.$slots.total[$access].$value
    };
}

#[fields]
fn alias_items(inventory: &mut Inventory) {
    let first = &inventory.items[0];
    Vec::clear(borrow_as_total!(inventory.items));
    assert_eq!(*first, 1);
}

fn main() {
    alias_items(&mut Inventory::new(vec![1], 0));
}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

// The result can borrow from `ship`, although it does not name `'a`.
#[generic]
fn borrow<'a: 'b, 'b>(ship: &'a mut Ship, _: &'b ()) -> &'b mut Ship {
    ship
}

#[after(borrow)]
fn alias<'a: 'b, 'b>(_: &'a mut Ship, _: &'b ()) {}

fn main() {}

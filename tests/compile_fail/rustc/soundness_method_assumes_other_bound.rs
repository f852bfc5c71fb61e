use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn get_label<'a, 'b: 'a>(ship: &'a Ship, fallback: &'b str) -> &'b str;

#[method(get_label)]
fn extend_borrow<'a: 'b, 'b>(ship: &'a Ship, _: &'b str) -> &'b str {
    ship.class().name()
}

fn main() {}

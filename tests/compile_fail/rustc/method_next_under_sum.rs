use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(combination = sum)]
fn mass(ship: &Ship) -> u32;

#[method(mass)]
fn hull(ship: &Ship, next: Next) -> u32 {
    next.call(ship)
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, wind: u32) -> u32;

#[around(speed)]
fn sail(ship: &Ship, next: Next, wind: u32) -> u32 {
    next.call(ship, wind)
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(combination = and)]
fn speed(ship: &Ship) -> u32;

fn main() {}

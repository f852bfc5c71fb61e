use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(combination = sum)]
fn mass(ship: &Ship) -> u32;

#[before(mass)]
fn weigh(_: &Ship) {}

fn main() {}

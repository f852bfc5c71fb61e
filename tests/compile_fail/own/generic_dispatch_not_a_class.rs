use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(name: &str, ship: &Ship) -> u32;

fn main() {}

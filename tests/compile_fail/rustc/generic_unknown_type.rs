use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, wind: Wind) -> u32;

fn main() {}

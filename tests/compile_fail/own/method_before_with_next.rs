use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, wind: u32) -> u32;

#[before(speed)]
fn hoist(_: &Ship, _: u32, _: Next) {}

fn main() {}

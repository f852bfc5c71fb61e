use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, wind: u32) -> u32;

#[method(speed)]
fn sail(_: &Ship, wind: u32) -> u32;

fn main() {}

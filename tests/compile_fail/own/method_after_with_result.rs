use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, wind: u32) -> u32;

#[after(speed)]
fn log(_: &Ship, wind: u32) -> u32 {
    wind
}

fn main() {}

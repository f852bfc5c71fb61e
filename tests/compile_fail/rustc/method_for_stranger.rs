use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, wind: u32) -> u32;

#[class]
pub struct Rock {}

#[method(speed)]
fn roll(_: &Rock, wind: u32) -> u32 {
    wind
}

fn main() {}

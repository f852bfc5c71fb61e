use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn get_speed(ship: &Ship, wind: u32) -> u32;

#[around(get_speed)]
fn double_wind(ship: &Ship, wind: u32) -> u32 {
    get_speed(ship, wind * 2)
}

fn main() {}

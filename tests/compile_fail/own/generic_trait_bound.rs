use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn get_speed(ship: &Ship) -> u32
where
    Ship: Send;

fn main() {}

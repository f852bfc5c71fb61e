use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(wind: u32, ship: &Ship);

fn main() {}

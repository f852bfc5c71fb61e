use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
unsafe fn speed(ship: &Ship);

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(combination = list)]
fn holds(ship: &mut Ship) -> Vec<&mut u8>;

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(combination = sum)]
fn scrap(ship: Obj<Ship>) -> u32;

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship, next: Next) {}

fn main() {}

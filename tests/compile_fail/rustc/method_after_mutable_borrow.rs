use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn hold(ship: &mut Ship) -> &mut u8;

#[after(hold)]
fn lock(_: &mut Ship) {}

fn main() {}

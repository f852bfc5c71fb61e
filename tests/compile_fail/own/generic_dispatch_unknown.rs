use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(dispatch(boat))]
fn speed(ship: &Ship);

#[method(speed)]
fn sail(_: &Ship) {}

fn main() {}

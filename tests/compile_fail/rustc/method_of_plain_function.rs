use fixed_class::prelude::*;

#[class]
pub struct Ship {}

fn speed(_: &Ship) {}

#[method(speed)]
fn sail(_: &Ship) {}

fn main() {}

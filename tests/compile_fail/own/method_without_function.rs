use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[method]
fn sail(_: &Ship) {}

fn main() {}

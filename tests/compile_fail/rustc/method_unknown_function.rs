use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[method(sped)]
fn sail(_: &Ship) {}

fn main() {}

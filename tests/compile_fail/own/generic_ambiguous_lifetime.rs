use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn name(ship: &Ship, fallback: &str) -> &str;

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn load<T>(ship: &Ship, cargo: T);

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed();

fn main() {}

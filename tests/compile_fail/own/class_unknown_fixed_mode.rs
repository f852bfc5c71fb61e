use fixed_class::prelude::*;

#[class(fixed = all)]
pub struct Lamp {}

fn main() {}

use fixed_class::prelude::*;

#[class(final)]
pub struct Lamp {}

#[class(extends(Lamp))]
pub struct Torch {}

fn main() {}

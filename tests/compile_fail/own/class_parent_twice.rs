use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

#[class(extends(Lamp, Lamp))]
pub struct Torch {}

fn main() {}

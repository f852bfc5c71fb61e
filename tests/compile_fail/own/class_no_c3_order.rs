use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

#[class(extends(Lamp))]
pub struct Torch {}

#[class(extends(Lamp, Torch))]
pub struct Both {}

fn main() {}

use fixed_class::prelude::*;

pub struct Lamp {}

#[class(extends(Lamp))]
pub struct Torch {}

fn main() {}

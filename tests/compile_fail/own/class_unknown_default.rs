use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
}

#[class(extends(Lamp), defaults(wats = 3))]
pub struct Torch {}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    serial: u32,
}

#[class(extends(Lamp))]
#[derive(Clone)]
pub struct Torch {}

fn main() {}

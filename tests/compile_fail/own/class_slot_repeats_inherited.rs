use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
}

#[class(extends(Lamp))]
pub struct Torch {
    pub watts: u32,
}

fn main() {}

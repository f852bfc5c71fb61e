use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[fixed_index(2)]
    pub watts: u32,
}

#[class(extends(Lamp))]
pub struct Torch {
    #[fixed_index(2)]
    pub cells: u32,
}

#[class(extends(Torch))]
pub struct Beacon {}

fn main() {}

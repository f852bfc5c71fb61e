use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
}

#[class(sealed, extends(Lamp))]
pub struct Torch {}

pub fn watts() -> u32 {
    *Torch::new(60).watts()
}

fn main() {}

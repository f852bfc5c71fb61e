use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub bulb: Bulb,
}

fn main() {}

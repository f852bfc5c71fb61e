use fixed_class::prelude::*;

pub struct Bulb;

#[class]
#[derive(Clone)]
pub struct Lamp {
    pub bulb: Bulb,
}

fn main() {}

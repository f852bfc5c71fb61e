use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
}

#[class]
pub struct Fan {
    pub watts: u32,
}

#[class(extends(Lamp, Fan))]
pub struct Both {}

fn main() {}

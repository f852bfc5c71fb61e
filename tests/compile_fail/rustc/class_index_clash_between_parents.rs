use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[fixed_index(0)]
    pub watts: u32,
}

#[class]
pub struct Fan {
    #[fixed_index(0)]
    pub speed: u32,
}

#[class(extends(Lamp, Fan))]
pub struct Both {}

fn main() {}

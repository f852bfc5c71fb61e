use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub size: u32,
    pub set_size: bool,
}

fn main() {}

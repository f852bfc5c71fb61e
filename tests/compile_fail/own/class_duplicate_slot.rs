use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
    pub watts: u64,
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub uses: std::cell::Cell<u8>,
}

fn main() {}

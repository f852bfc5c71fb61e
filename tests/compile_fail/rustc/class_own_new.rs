use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
    pub lit: bool,
}

impl Lamp {
    pub fn new() -> Obj<Self> {
        make!(Self { watts: 60, lit: false })
    }
}

fn main() {}

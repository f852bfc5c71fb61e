use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[fixed_index(70_000)]
    pub watts: u32,
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[slot(default = "sixty")]
    pub watts: u32,
}

fn main() {}

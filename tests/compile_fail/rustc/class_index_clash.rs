use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[fixed_index(2)]
    pub watts: u32,
    #[fixed_index(2)]
    pub volts: u32,
}

fn main() {
    Lamp::new(1, 2).watts();
}

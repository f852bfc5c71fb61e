use fixed_class::prelude::*;

const VOLTS: usize = 3;

#[class]
pub struct Lamp {
    #[fixed_index(1..4)]
    pub name: String,
    #[fixed_index(VOLTS)]
    pub volts: u32,
}

fn main() {}

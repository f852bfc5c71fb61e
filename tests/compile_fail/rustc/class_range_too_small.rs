use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[fixed_index(1..3)]
    pub name: [u64; 3],
}

fn main() {}

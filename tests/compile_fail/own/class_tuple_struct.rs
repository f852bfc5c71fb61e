use fixed_class::prelude::*;

#[class]
pub struct Lamp(#[fixed_index(0)] pub u32);

fn main() {}

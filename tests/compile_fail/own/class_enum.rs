use fixed_class::prelude::*;

#[class]
pub enum Lamp {
    On,
    Off,
}

fn main() {}

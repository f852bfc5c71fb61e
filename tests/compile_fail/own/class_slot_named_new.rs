use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub new: bool,
}

fn main() {}

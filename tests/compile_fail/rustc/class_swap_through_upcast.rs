use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

pub fn swap(a: &mut Lamp, b: &mut Lamp) {
    std::mem::swap(a, b);
}

fn main() {}

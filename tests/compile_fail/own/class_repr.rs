use fixed_class::prelude::*;

#[class]
#[repr(C)]
pub struct Lamp {}

fn main() {}

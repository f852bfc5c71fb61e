use fixed_class::prelude::*;

#[class]
#[derive(Clone, Copy)]
pub struct Lamp {}

fn main() {}

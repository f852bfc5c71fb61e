use fixed_class::prelude::*;

#[class(abstrct)]
pub struct Lamp {}

fn main() {}

use fixed_class::prelude::*;

#[class(abstract, final)]
pub struct Lamp {}

fn main() {}

use fixed_class::prelude::*;

#[class]
#[derive(Debug, Clone)]
pub struct Lamp {}

#[class(extends(Lamp))]
#[derive(Debug)]
pub struct Torch {}

fn main() {}

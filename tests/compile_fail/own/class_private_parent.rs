use fixed_class::prelude::*;

#[class]
struct Lamp {}

#[class(extends(Lamp))]
pub struct Torch {}

fn main() {}

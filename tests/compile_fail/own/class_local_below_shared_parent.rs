use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

#[class(extends(Lamp), local)]
pub struct Torch {
    pub owner: std::rc::Rc<u8>,
}

fn main() {}

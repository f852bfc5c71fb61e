use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub owner: std::rc::Rc<u8>,
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Rectangle {
    #[slot(default = width * 2)]
    pub height: u32,
    pub width: u32,
}

fn main() {}

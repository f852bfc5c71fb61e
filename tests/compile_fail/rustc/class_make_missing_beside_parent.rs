use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
    pub lit: bool,
}

#[class(extends(Lamp))]
pub struct Torch {
    pub cells: u8,
}

fn main() {
    make!(Torch { ..Lamp::new(60, true) });
}

use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
    pub lit: bool,
}

#[class(extends(Lamp))]
pub struct Torch {}

fn main() {
    make!(Torch { wats: 60, lit: true });
}

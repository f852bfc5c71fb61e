use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
    pub lit: bool,
}

fn main() {
    make!(Lamp { watts: 60 });
}

use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
}

fn main() {
    make!(Lamp { watts: 1, watts: 2 });
}

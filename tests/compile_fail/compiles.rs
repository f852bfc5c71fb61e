use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    pub watts: u32,
}

fn main() {
    assert_eq!(Lamp::new(60).watts(), &60);
}

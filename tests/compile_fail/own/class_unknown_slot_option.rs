use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[slot(defualt = 60)]
    pub watts: u32,
}

fn main() {}

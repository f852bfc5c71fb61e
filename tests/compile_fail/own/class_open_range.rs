use fixed_class::prelude::*;

#[class]
pub struct Lamp {
    #[fixed_index(2..)]
    pub name: String,
}

fn main() {}

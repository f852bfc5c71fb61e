use fixed_class::prelude::*;

#[methods]
pub trait Speak {
    type Sound;
}

fn main() {}

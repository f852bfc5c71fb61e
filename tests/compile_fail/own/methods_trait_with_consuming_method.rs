use fixed_class::prelude::*;

#[methods]
pub trait Speak {
    fn finish(self: Box<Self>);
}

fn main() {}

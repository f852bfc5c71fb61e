use fixed_class::prelude::*;

#[class]
pub struct Hold<T> {
    #[slot(reader = cargo_of)]
    pub cargo: T,
}

fn main() {}

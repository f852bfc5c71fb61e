use fixed_class::prelude::*;

#[class]
pub struct Valve {
    #[slot(reader = flow, writer = flow)]
    pub flow: i64,
}

fn main() {}

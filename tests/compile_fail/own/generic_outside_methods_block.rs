use fixed_class::prelude::*;

#[class]
pub struct Ship {}

impl Ship {
    #[generic]
    fn speed(&self) -> u32 {
        1
    }
}

fn main() {}

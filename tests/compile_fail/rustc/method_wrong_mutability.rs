use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic]
    fn speed(&self) -> u32;
}

#[class(extends(Ship))]
pub struct Ferry {}

#[methods]
impl Ferry {
    #[method(Ship::speed)]
    fn speed(&mut self) -> u32 {
        1
    }
}

fn main() {}

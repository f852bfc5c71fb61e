use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic]
    fn speed(ship: &Ship);
}

fn main() {}

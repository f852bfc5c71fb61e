use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic]
    fn crew(&self) -> impl Iterator<Item = u8>;
}

fn main() {}

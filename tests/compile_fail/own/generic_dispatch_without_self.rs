use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic(dispatch(other))]
    fn meet(&self, other: &Ship);
}

fn main() {}

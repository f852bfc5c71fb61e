use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods(group = Physics)]
impl Ship {
    #[generic]
    pub fn speed(&self);

    #[generic]
    fn mass(&self);
}

fn main() {}

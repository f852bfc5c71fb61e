use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic]
    #[must_use]
    fn get_speed(&self) -> u32;
}

#[deny(unused_must_use)]
fn main() {
    Ship::new().get_speed();
}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[methods]
impl Ship {
    #[generic(combine = sum)]
    fn speed(&self) -> u32;

    #[method(Self::speed)]
    fn speed(&self) -> u32 {
        1
    }
}

fn main() {
    Ship::new().speed();
}

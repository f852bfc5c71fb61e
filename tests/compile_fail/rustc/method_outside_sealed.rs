use fixed_class::prelude::*;

#[class]
pub struct Ship {}

sealed! {
    #[generic]
    fn speed(ship: &Ship);
}

#[method(speed)]
fn sail(_: &Ship) {}

fn main() {}

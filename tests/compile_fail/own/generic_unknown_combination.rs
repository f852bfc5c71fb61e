use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(combination = summ)]
fn speed(ship: &Ship);

#[method(speed)]
fn sail(_: &Ship) {}

fn main() {
    speed(&Ship::new());
    speed::check();
}

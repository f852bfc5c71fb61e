use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
#[deprecated = "use `get_velocity`"]
fn get_speed(_: &Ship) -> u32 {
    1
}

#[deny(deprecated)]
fn main() {
    get_speed(&Ship::new());
}

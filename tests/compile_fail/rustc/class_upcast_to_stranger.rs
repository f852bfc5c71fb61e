use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

#[class]
pub struct Fan {}

fn main() {
    Lamp::new().upcast::<Fan>();
}

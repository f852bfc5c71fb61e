use fixed_class::prelude::*;

#[class(abstract)]
pub struct Lamp {}

fn main() {
    make!(Lamp {});
}

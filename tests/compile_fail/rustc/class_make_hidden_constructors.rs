use fixed_class::prelude::*;

mod shop {
    #[fixed_class::class(constructors = private)]
    pub struct Lamp {}
}

fn main() {
    make!(shop::Lamp {});
}

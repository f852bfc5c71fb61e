use fixed_class::prelude::*;

mod shop {
    #[fixed_class::class]
    pub struct Lamp {
        serial: u32,
    }
}

fn main() {
    make!(shop::Lamp { serial: 1 });
}

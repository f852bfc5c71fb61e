use fixed_class::prelude::*;

mod shop {
    #[fixed_class::class]
    pub struct Lamp {
        #[slot(readonly)]
        pub watts: u32,
    }
}

fn main() {
    let mut lamp: Obj<shop::Lamp> = shop::Lamp::new(1);
    lamp.set_watts(2);
}

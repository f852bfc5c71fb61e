use fixed_class::prelude::*;

#[repr(align(32))]
pub struct Lanes([f32; 8]);

#[class]
pub struct Lamp {
    #[fixed_index(0..4)]
    pub lanes: Lanes,
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Shape {
    pub sides: u8,
}

fn main() {
    let _ = &Shape { sides: 3 };
}

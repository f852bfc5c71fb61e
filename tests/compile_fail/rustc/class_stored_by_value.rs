use fixed_class::prelude::*;

#[class]
pub struct Shape {}

pub struct Scene {
    pub shapes: Vec<Shape>,
}

fn main() {}

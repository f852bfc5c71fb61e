use fixed_class::prelude::*;

#[class]
pub struct Shape {}

#[class(extends(Shape))]
pub struct Square {}

fn main() {
    let _shape: Obj<Shape> = Square::new();
}

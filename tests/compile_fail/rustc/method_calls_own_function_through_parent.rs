use fixed_class::prelude::*;

#[class]
pub struct Shape {}

#[methods]
impl Shape {
    #[generic]
    fn area(&self) -> u32 {
        1
    }
}

#[class(extends(Shape))]
pub struct Square {}

#[class(extends(Square))]
pub struct Cube {}

#[methods]
impl Cube {
    #[method(Shape::area)]
    fn area(&self) -> u32 {
        6 * Square::area(self)
    }
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Node {}

#[methods]
impl Node {
    #[generic]
    fn read(self: &Shared<Self>) {}
}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Node {}

#[generic]
fn mutable_handle(node: &mut Shared<Node>) {}

fn main() {}

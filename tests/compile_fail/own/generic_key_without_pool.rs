use fixed_class::prelude::*;

#[class]
pub struct Node {}

#[generic]
fn key_without_pool(key: fixed_class::Key<Node>) {}

fn main() {}

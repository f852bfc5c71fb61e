use fixed_class::prelude::*;

#[class]
pub struct Node {}

#[generic(dispatch(node in pool))]
fn pool_without_key(node: &Node, pool: &fixed_class::Pool<Node>) {}

fn main() {}

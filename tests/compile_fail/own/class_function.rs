use fixed_class::prelude::*;

#[class]
pub fn lamp() {}

fn main() {}

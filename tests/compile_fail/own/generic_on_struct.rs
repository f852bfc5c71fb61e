use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
pub struct Speed;

fn main() {}

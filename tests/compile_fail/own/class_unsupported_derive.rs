use fixed_class::prelude::*;

#[class]
#[derive(Debug, Component)]
pub struct Lamp {}

fn main() {}

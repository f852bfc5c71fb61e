use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

#[class(local)]
pub struct Window {}

#[class(extends(Lamp, Window))]
pub struct Both {}

fn main() {}

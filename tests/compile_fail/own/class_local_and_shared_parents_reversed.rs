use fixed_class::prelude::*;

#[class]
pub struct Lamp {}

#[class(local)]
pub struct Window {}

#[class(extends(Window, Lamp))]
pub struct Both {}

fn main() {}

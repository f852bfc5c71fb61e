use fixed_class::prelude::*;

pub trait Speak {}

#[class(implements(Speak))]
pub struct Dog {}

fn main() {}

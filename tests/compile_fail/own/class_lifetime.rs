use fixed_class::prelude::*;

#[class]
pub struct Lamp<'a> {
    pub name: &'a str,
}

fn main() {}

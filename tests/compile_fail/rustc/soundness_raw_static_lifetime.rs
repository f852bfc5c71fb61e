use fixed_class::prelude::*;

#[class]
struct Note {}

#[generic]
fn fill(_: &'r#static mut Note) {}

#[before(fill)]
fn keep(_: &'static mut Note) {}

fn main() {}

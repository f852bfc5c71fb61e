use fixed_class_macros::export;

#[export]
fn score(_: impl Copy) {}

fn main() {}

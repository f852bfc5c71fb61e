use fixed_class_macros::export;

#[export]
fn score() -> impl Copy {}

fn main() {}

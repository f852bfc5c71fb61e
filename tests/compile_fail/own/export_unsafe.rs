use fixed_class_macros::export;

#[export]
unsafe fn score() {}

fn main() {}

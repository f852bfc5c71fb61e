use fixed_class_macros::export;

#[export]
fn score<T>(_: T) {}

fn main() {}

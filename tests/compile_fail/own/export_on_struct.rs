use fixed_class_macros::export;

#[export]
struct Game;

fn main() {}

use fixed_class_macros::export;

#[export(name = "points")]
fn score() {}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Shape {}

fn main() {
    match_class!(&Shape::new() {
        Shape => {}
    });
}

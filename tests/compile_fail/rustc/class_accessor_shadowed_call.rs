use fixed_class::prelude::*;

#[class]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    #[allow(deprecated)]
    pub min: u8,
}

fn main() {
    let range = Range::new(1);
    let _ = range.min();
}

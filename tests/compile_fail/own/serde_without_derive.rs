use fixed_class::prelude::*;

#[class]
pub struct Door {
    #[serde(skip)]
    pub open: bool,
}

fn main() {}

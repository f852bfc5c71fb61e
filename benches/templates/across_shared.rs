//! The class that a host and its plugin both extend.

use fixed_class::prelude::*;

#[class]
pub struct Base {
    #[fixed_index(0)]
    pub a: i64,
    pub b: i64,
}

#[methods]
impl Base {
    #[generic]
    pub fn weigh(&self) -> i64;
}

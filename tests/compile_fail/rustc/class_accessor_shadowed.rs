#![deny(deprecated)]

use fixed_class::prelude::*;

#[class]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    pub min: u8,
}

fn main() {}

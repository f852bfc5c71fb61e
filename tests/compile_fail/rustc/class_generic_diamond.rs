use fixed_class::prelude::*;

#[class]
pub struct Holder<T> {
    pub value: T,
}

#[class(extends(Holder<u8>))]
pub struct Small {}

#[class(extends(Holder<u64>))]
pub struct Large {}

#[class(extends(Small, Large))]
pub struct Both {}

fn main() {}

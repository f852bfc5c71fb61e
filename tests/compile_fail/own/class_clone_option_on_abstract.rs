use fixed_class::prelude::*;

#[class(abstract, clone = |_| unimplemented!())]
pub struct Ticket {}

fn main() {}

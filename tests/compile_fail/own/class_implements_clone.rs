use fixed_class::prelude::*;

#[class(implements(Clone))]
pub struct Ticket {}

fn main() {}

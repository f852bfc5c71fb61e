use fixed_class::prelude::*;

#[class(clone = |this| Self::new(this.id() + 1))]
#[derive(Clone)]
pub struct Ticket {
    pub id: u32,
}

fn main() {}

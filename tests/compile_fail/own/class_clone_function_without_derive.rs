use fixed_class::prelude::*;

#[class]
pub struct Ticket {
    #[slot(clone = |id| id + 1)]
    pub id: u32,
}

fn main() {}

use fixed_class::prelude::*;

#[class(clone = |this| Self::new(*this.id()))]
pub struct Ticket {
    #[slot(clone = |id| id + 1)]
    pub id: u32,
}

fn main() {}

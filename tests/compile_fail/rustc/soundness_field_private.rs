use fixed_class::prelude::*;

mod library {
    #[fixed_class::class]
    pub struct Widget {
        id: u32,
    }
}

#[class(extends(library::Widget))]
struct Button {}

#[methods]
impl Button {
    fn get_id(&self) -> u32 {
        self.id
    }
}

fn main() {}

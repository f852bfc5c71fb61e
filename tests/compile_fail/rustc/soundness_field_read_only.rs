use fixed_class::prelude::*;

mod library {
    #[fixed_class::class]
    pub struct Widget {
        #[slot(readonly)]
        pub width: u32,
    }
}

#[class(extends(library::Widget))]
struct Button {}

#[methods]
impl Button {
    fn collapse(&mut self) {
        self.width = 0;
    }
}

fn main() {}

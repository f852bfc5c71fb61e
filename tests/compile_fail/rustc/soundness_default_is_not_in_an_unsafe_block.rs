use fixed_class::prelude::*;

#[class]
struct Note {
    #[slot(default = std::mem::zeroed())]
    text: &'static str,
}

fn main() {}

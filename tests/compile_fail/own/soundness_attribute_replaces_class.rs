use fixed_class::prelude::*;

// With this one erased, another struct could take its name, and with that its unsafe impls.
#[class]
#[fixed_class::__private::erase]
struct Note {
    words: usize,
}

fn main() {}

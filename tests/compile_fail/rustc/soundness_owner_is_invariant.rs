use fixed_class::prelude::*;

#[class]
struct Holder<T> {
    value: T,
}

// The second function type is a supertype of the first, but makes another class.
fn weaken(holder: Obj<Holder<fn(&u8)>>) -> Obj<Holder<fn(&'static u8)>> {
    holder
}

fn main() {}

use std::fmt::Debug;

use fixed_class::prelude::*;

trait Keeping {
    type Keeper;
}

impl<T: ?Sized> Keeping for T {
    type Keeper = (Vec<u8>, Box<T>);
}

#[class]
struct Parent {}

#[class(extends(Parent))]
struct Child {}

// The box may borrow for as long as `keeper` does, though no lifetime is written.
#[generic(combination = progn)]
fn fill(_: &Parent, keeper: &mut <dyn Debug as Keeping>::Keeper) {
    keeper.0 = Vec::new();
    println!("{:?}", keeper.1);
}

#[method(fill)]
fn keep<'a>(_: &Child, keeper: &'a mut (Vec<u8>, Box<dyn Debug + 'a>)) {
    keeper.1 = Box::new(&*keeper.0);
}

fn main() {
    let keeper = Box::new((vec![1, 2, 3], Box::new(()) as Box<dyn Debug>));
    fill(&Child::new(), Box::leak(keeper));
}

use std::fmt::Debug;

use fixed_class::prelude::*;

trait Keeping {
    type Keeper;
}

impl<T: ?Sized> Keeping for T {
    type Keeper = (Vec<u8>, Box<T>);
}

#[class]
struct Unit {}

// The box may borrow for as long as `keeper` does. The kept unit rules out before and after
// methods, so only `call_all` would lend `keeper` twice.
#[generic]
fn fill<'a>(unit: &'a mut Unit, seen: &mut Vec<&'a Unit>, _keeper: &mut <dyn Debug as Keeping>::Keeper) {
    seen.push(unit);
}

fn main() {}

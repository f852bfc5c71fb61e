use fixed_class::{Pool, prelude::*};

#[class]
struct Unit {}

#[generic]
fn claim<'a>(_: &Unit, prize: &'a mut u8) -> &'a mut u8 {
    prize
}

fn main() {
    claim::call_all(Pool::<Unit>::new().values(), &mut 0);
}

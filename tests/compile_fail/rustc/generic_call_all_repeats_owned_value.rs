use fixed_class::{Pool, prelude::*};

#[class]
struct Unit {}

#[generic]
fn rename(_: &mut Unit, _name: String) {}

fn main() {
    rename::call_all(Pool::<Unit>::new().values_mut(), String::new());
}

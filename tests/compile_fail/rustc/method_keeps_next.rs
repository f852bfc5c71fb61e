use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn speed(ship: &Ship);

fn main() {
    speed::add_around([Class::of::<Ship>()], |_, next| {
        let _: &'static Next<'static, speed> = Box::leak(Box::new(next));
    })
    .unwrap();
}

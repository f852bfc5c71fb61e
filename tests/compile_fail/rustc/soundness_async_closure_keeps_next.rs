use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
async fn launch(ship: Obj<Ship>);

fn main() {
    launch::add_around([Class::of::<Ship>()], |_, next| {
        std::thread::spawn(move || next.exists());
        Box::pin(async {})
    })
    .unwrap();
}

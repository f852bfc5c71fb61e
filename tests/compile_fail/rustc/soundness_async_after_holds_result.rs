use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
async fn launch(ship: &Ship) -> std::rc::Rc<u8>;

#[after(launch)]
async fn record_launch(_: &Ship) {}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
async fn launch(ship: &Ship);

#[method(launch)]
async fn launch_ship(_: &Ship) {
    let counter = std::rc::Rc::new(1);
    std::future::ready(()).await;
    drop(counter);
}

fn main() {}

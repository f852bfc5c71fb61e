use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
async fn launch(ship: &Ship);

#[method(launch)]
fn launch_ship(_: &Ship) {}

fn main() {}

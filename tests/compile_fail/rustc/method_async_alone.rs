use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn launch(ship: &Ship);

#[before(launch)]
async fn refuel(_: &Ship) {}

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn launch(ship: &Ship);

#[method(launch)]
#[track_caller]
fn launch_ship(_: &Ship) {}

fn main() {}

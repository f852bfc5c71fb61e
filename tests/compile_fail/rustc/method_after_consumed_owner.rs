use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn scrap(ship: Obj<Ship>);

#[after(scrap)]
fn record_scrap(_: &Ship) {}

fn main() {}

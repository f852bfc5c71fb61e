use fixed_class::prelude::*;

#[class]
pub struct Ship {}

pub struct Cargo;

#[generic]
fn load(ship: &Ship, cargo: Cargo);

#[before(load)]
fn weigh(_: &Ship, _: Cargo) {}

fn main() {}

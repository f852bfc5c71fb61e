use fixed_class::prelude::*;

#[class]
pub struct Ship {}

pub struct Cargo;

#[generic(combination = progn)]
fn load(ship: &Ship, cargo: Cargo);

fn main() {}

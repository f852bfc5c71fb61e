use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic(dispatch(a, b, c, d, e))]
fn meet(a: &Ship, b: &Ship, c: &Ship, d: &Ship, e: &Ship);

fn main() {}

use fixed_class::prelude::*;

#[class]
pub struct Ship {}

#[generic]
fn enlist<'a>(ship: &'a mut Ship, fleet: &mut Vec<&'a mut Ship>);

#[before(enlist)]
fn early<'a>(ship: &'a mut Ship, fleet: &mut Vec<&'a mut Ship>) {
    fleet.push(ship);
}

fn main() {}

//! Functions whose assembly a test reads.
#![allow(missing_docs, clippy::must_use_candidate)]

use crate::Ship;
use ::objects::Obj;
use ::upstream::Body;

macro_rules! probes {
    ($($probe:item)*) => { $(#[inline(never)] $probe)* };
}

probes! {
    pub fn read_own(ship: &Ship) -> u64 { *ship.crew() }
    pub fn read_through_first_parent(ship: &Ship) -> u64 { *ship.id() }
    pub fn read_through_second_parent(ship: &Ship) -> u64 { *ship.height() }
    pub fn read_from_other_crate(body: &Body) -> u64 { *body.mass() }
    pub fn read_in_range(ship: &Ship) -> u64 { ship.cargo()[1] }
    pub fn read_through_owner(ship: &Obj<Ship>) -> u64 { *ship.crew() }
    pub fn read_unfixed(body: &Body) -> u64 { *body.speed() }
    pub fn write_own(ship: &mut Ship, value: u64) { ship.set_crew(value); }
    pub fn write_through_second_parent(ship: &mut Ship, value: u64) { ship.set_height(value); }
    pub fn write_from_other_crate(body: &mut Body, value: u64) { *body.mass_mut() = value; }
}

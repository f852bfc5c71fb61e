//! A plugin whose second version adds a slot and changes a method.

use fixed_class::export;
use fixed_class::prelude::*;
use units::{Unit, hurt};

fixed_class::export_plugin!();

#[class(extends(Unit))]
struct Dragon {
    #[cfg(feature = "second-version")]
    #[slot(default = 4)]
    pub scales: i64,
}

#[around(hurt)]
fn resist(dragon: &mut Dragon, damage: i64, next: Next) {
    #[cfg(feature = "second-version")]
    let damage = damage - dragon.scales;
    next.call(dragon, damage / 2);
}

#[export]
fn create_dragon(health: i64) -> Obj<Unit> {
    make!(Dragon { health }).upcast()
}

#[export]
fn raise_panic() {
    panic!("raised by the plugin");
}

//! Classes and a generic function, with a method that no code refers to.

use fixed_class::prelude::*;

#[class]
pub struct Unit {
    pub health: i64,
}

#[class(extends(Unit))]
pub struct Knight {
    pub armour: i64,
}

#[generic]
pub fn hurt(unit: &mut Unit, damage: i64) {
    unit.health -= damage;
}

mod armour {
    use super::*;

    #[around(hurt)]
    fn absorb(knight: &mut Knight, damage: i64, next: Next) {
        next.call(knight, damage - knight.armour);
    }
}

//! The check that the executable and the static library share.

use extension as _;
use fixed_class::prelude::*;
use units::{Knight, Unit, hurt};

/// Panics if a class or method of a dependency is missing.
pub fn assert_registrations() {
    let mut unit: Obj<Unit> = Knight::new(50, 3).upcast();
    hurt(&mut unit, 10);
    assert_eq!(*unit.health(), 50 + 100 - (10 - 3) + 1000);
    Class::find("Troll").unwrap();
}

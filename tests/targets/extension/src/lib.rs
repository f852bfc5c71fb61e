//! No code refers to this crate's object files, however the compiler partitions it.

mod regeneration {
    use fixed_class::prelude::*;
    use units::{Unit, hurt};

    #[class(extends(Unit))]
    struct Troll {}

    // Both methods have the same name and source location, and need different symbols.
    macro_rules! add_regeneration {
        ($($qualifier:ident: $amount:literal),*) => {$(
            const _: () = {
                #[$qualifier(hurt)]
                fn regenerate(unit: &mut Unit, _damage: i64) {
                    *unit.health_mut() += $amount;
                }
            };
        )*};
    }

    add_regeneration!(before: 100, after: 1000);
}

//! A widget tree with incremental layout, hit testing and event bubbling.
//!
//! The size is the number of forms in the tree, each of which has 26 widgets.

mod driver;
mod geometry;
mod input;
mod pool_classes;
mod pool_plain;

#[path = "."]
mod local {
    use crate::ownership::local as ownership;
    pub mod shared_classes;
    pub mod shared_plain;
}

#[path = "."]
mod thread_safe {
    use crate::ownership::thread_safe as ownership;
    pub mod shared_classes;
    pub mod shared_plain;
}

use crate::{Program, Style, Variant};

pub const PROGRAM: Program = Program {
    name: "widgets",
    // `peers/programs.lisp` has the same size.
    default_size: 256,
    variants: &[
        Variant {
            style: Style::Local,
            run_classes: driver::run_program::<local::shared_classes::Tree>,
            run_plain: driver::run_program::<local::shared_plain::Tree>,
        },
        Variant {
            style: Style::ThreadSafe,
            run_classes: driver::run_program::<thread_safe::shared_classes::Tree>,
            run_plain: driver::run_program::<thread_safe::shared_plain::Tree>,
        },
        Variant {
            style: Style::Pool,
            run_classes: driver::run_program::<pool_classes::Tree>,
            run_plain: driver::run_program::<pool_plain::Tree>,
        },
    ],
};

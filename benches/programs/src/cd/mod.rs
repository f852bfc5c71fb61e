//! Detects collisions between aircraft, with red-black trees as the maps and sets.
//!
//! The size is the number of aircraft.

mod detector;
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
    name: "cd",
    default_size: 200,
    variants: &[
        Variant {
            style: Style::Local,
            run_classes: detector::run_program::<local::shared_classes::Tree>,
            run_plain: detector::run_program::<local::shared_plain::Tree>,
        },
        Variant {
            style: Style::ThreadSafe,
            run_classes: detector::run_program::<thread_safe::shared_classes::Tree>,
            run_plain: detector::run_program::<thread_safe::shared_plain::Tree>,
        },
        Variant {
            style: Style::Pool,
            run_classes: detector::run_program::<pool_classes::Tree>,
            run_plain: detector::run_program::<pool_plain::Tree>,
        },
    ],
};

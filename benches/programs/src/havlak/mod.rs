//! Havlak's algorithm finds the nested loops of a control-flow graph.
//!
//! The size is the number of top-level regions in the graph.

mod driver;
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
    name: "havlak",
    // `peers/programs.lisp` has the same size.
    default_size: 100,
    variants: &[
        Variant {
            style: Style::Local,
            run_classes: driver::run_program::<local::shared_classes::Graph>,
            run_plain: driver::run_program::<local::shared_plain::Graph>,
        },
        Variant {
            style: Style::ThreadSafe,
            run_classes: driver::run_program::<thread_safe::shared_classes::Graph>,
            run_plain: driver::run_program::<thread_safe::shared_plain::Graph>,
        },
        Variant {
            style: Style::Pool,
            run_classes: driver::run_program::<pool_classes::Graph>,
            run_plain: driver::run_program::<pool_plain::Graph>,
        },
    ],
};

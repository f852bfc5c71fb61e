//! Parses a JSON document into a hierarchy of values, then modifies and traverses it.
//!
//! The size is the number of records in the document.

mod driver;
mod input;
mod parser;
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
    name: "json",
    default_size: 300,
    variants: &[
        Variant {
            style: Style::Local,
            run_classes: driver::run_program::<local::shared_classes::Document>,
            run_plain: driver::run_program::<local::shared_plain::Document>,
        },
        Variant {
            style: Style::ThreadSafe,
            run_classes: driver::run_program::<thread_safe::shared_classes::Document>,
            run_plain: driver::run_program::<thread_safe::shared_plain::Document>,
        },
        Variant {
            style: Style::Pool,
            run_classes: driver::run_program::<pool_classes::Document>,
            run_plain: driver::run_program::<pool_plain::Document>,
        },
    ],
};

//! Whole-program benchmarks, each written with classes and in plain Rust.
//!
//! Havlak, CD and Json follow the descriptions of the "Are We Fast Yet" suite, but have their own
//! code and inputs, so their times are not comparable with that suite's. Every program has these
//! files:
//!
//! | File | Implementation |
//! |---|---|
//! | `shared_classes.rs` | Classes in `Shared`, compiled once as local and once as thread-safe |
//! | `shared_plain.rs` | `Rc<RefCell<_>>` and `Arc<RwLock<_>>` |
//! | `pool_classes.rs` | Classes in a `Pool` |
//! | `pool_plain.rs` | Vectors, indices and trait objects |
//!
//! Its other files contain the code that all implementations use. A run generates its input from a
//! fixed seed, and drops every object that it creates.

#![expect(
    clippy::duplicate_mod,
    reason = "the local and thread-safe styles compile the same files"
)]

mod cd;
mod checksum;
mod havlak;
mod json;
mod ownership;
mod random;
mod widgets;

/// A benchmark program. All its variants return the same checksum for the same size.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    /// The name that selects the program on the command line.
    pub name: &'static str,
    /// The size at which one run takes about 5 to 30 ms in a release build.
    pub default_size: usize,
    /// One variant for each ownership style.
    pub variants: &'static [Variant],
}

/// Two implementations of a program, with the same algorithm and ownership style.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The ownership style of both implementations.
    pub style: Style,
    /// Runs the implementation with classes at the given size, and returns its checksum.
    pub run_classes: fn(usize) -> u64,
    /// Runs the plain Rust baseline at the given size, and returns its checksum.
    pub run_plain: fn(usize) -> u64,
}

/// How a program owns its objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `#[class(local)]` classes in `Shared`, against `Rc<RefCell<_>>`.
    Local,
    /// Thread-safe classes in `Shared`, against `Arc<RwLock<_>>`.
    ThreadSafe,
    /// Classes in a `Pool`, against vectors, indices and trait objects.
    Pool,
}

impl Style {
    /// Returns the name that selects the style on the command line.
    pub const fn get_name(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::ThreadSafe => "thread-safe",
            Self::Pool => "pool",
        }
    }
}

/// Every program.
pub const PROGRAMS: &[Program] = &[
    havlak::PROGRAM,
    cd::PROGRAM,
    json::PROGRAM,
    widgets::PROGRAM,
];

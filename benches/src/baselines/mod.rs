//! What each operation costs in plain Rust, where nothing can change at run time.

pub mod dispatch;
pub mod enums;
pub mod instances;
pub mod owners;

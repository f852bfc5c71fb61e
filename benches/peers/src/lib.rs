//! What the Rust peers' programs share.

#[path = "../../src/workload.rs"]
pub mod workload;

pub use workload::serve;

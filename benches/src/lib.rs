//! Compares fixed-class with plain Rust and its peers. `README.md` has the commands.

mod baselines;
pub mod chart;
mod generated;
pub mod headline;
pub mod measurement;
mod ours;
pub mod peer;
pub mod row;
pub mod rows;
pub mod runner;
mod simulation;
pub mod table;
pub mod target;
mod tools;
pub mod workload;

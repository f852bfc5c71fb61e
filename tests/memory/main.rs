//! What the crate allocates, one module per topic.
//!
//! Each test runs in its own process. Otherwise it would count the growth of process-wide tables
//! that other tests fill.

mod counting;

mod dispatch;
mod growth;
mod panicking_drops;
mod pools;
mod redefinition;
mod shared_locks;
mod stack;
mod stored;
mod tracking;

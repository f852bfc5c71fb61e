//! Hints for the optimiser.

/// Marks the calling branch as unlikely, as `std::hint::cold_path` does from Rust 1.95.
#[cold]
#[inline(always)]
pub(crate) fn mark_cold_path() {}

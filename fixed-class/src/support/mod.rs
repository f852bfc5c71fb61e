//! Utilities for every layer: errors, unwinding, synchronization, images and process-wide state.

pub(crate) mod error;
pub(crate) mod features;
pub(crate) mod global;
pub(crate) mod hint;
pub(crate) mod image;
pub(crate) mod lock;
pub(crate) mod registration;
pub(crate) mod signal;
pub(crate) mod sync;
pub(crate) mod thread_state;
pub(crate) mod unwind;
pub(crate) mod wait_queue;

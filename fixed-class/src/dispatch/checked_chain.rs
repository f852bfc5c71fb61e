//! The chain of a `try_call` in which a missing next method is an error, and not a panic.
//!
//! Invariant: the `body` of an end link with `may_lack_next` points to the `error` of the `CheckedChain`
//! that owns the link.
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, PoisonError};

use super::Link;
use crate::Error;
use crate::support::unwind::{catch, resume};

type ErrorSlot = Mutex<Option<Error>>;

/// A copy of a chain, so that only this call is affected, and not a plain call nested in it.
pub(super) struct CheckedChain {
    links: Vec<Link>,
    /// Unlike a `Box`, an `Arc` can be moved while a raw pointer to its value exists.
    error: Arc<ErrorSlot>,
}

impl CheckedChain {
    /// Returns `None` if the original chain can be called instead.
    ///
    /// # Safety
    /// `first_link` must start a live chain.
    #[inline]
    pub(super) unsafe fn new(first_link: *const Link) -> Option<Self> {
        // With `panic = "abort"`, a missing next method cannot be caught, so it panics with its message.
        // SAFETY: the caller guarantees that the chain is alive.
        unsafe {
            ((*first_link).may_lack_next && !cfg!(panic = "abort"))
                .then(|| Self::copy_chain(first_link))
        }
    }

    /// # Safety
    /// `first_link` must start a live chain.
    unsafe fn copy_chain(first_link: *const Link) -> Self {
        let error = Arc::<ErrorSlot>::default();
        let end_link = Link {
            may_lack_next: true,
            body: Arc::as_ptr(&error).cast(),
            ..Link::END
        };
        // SAFETY: the caller guarantees that the chain is alive, and its first link is not its end link.
        let links = unsafe {
            let links = [first_link].into_iter().chain(Link::following(first_link));
            links.map(|link| *link).chain([end_link]).collect()
        };
        Self { links, error }
    }

    pub(super) fn get_first_link(&self) -> *const Link {
        self.links.as_ptr()
    }

    /// Runs methods of this chain, and returns an error if one calls a missing next method.
    pub(super) fn run<R>(&self, run_methods: impl FnOnce() -> R) -> Result<R, Error> {
        catch(run_methods).map_err(|panic| {
            let error = self
                .error
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take();
            match error {
                Some(error) if panic.is::<()>() => error,
                _ => resume(Err(panic)),
            }
        })
    }

    /// Unwinds to [`run`](Self::run), which returns `error`.
    ///
    /// # Safety
    /// `end_link` must be an end link with `may_lack_next`, in a live chain.
    pub(super) unsafe fn unwind_with_error(end_link: &Link, error: Error) -> ! {
        // SAFETY: by the invariant, `body` points to the `error` of the chain, which is alive.
        let slot = unsafe { &*end_link.body.cast::<ErrorSlot>() };
        *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
        std::panic::resume_unwind(Box::new(()))
    }
}

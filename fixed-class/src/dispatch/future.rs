//! The futures of `async` generic functions. Each method's code returns a [`MethodFuture`].
//!
//! Invariants:
//! - If `IS_SEND` is true, the boxed future may be sent to another thread.
//! - A method's future is owned by that of the method that called it, or by the call's [`CallFuture`]. It
//!   cannot be moved elsewhere, because the method is generic over `'call`.
#![allow(unsafe_code)]
#![allow(missing_docs)]

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::checked_chain::CheckedChain;
use super::{ActiveChain, Generic, call_link};
use crate::Error;
use crate::support::image::Image;
use crate::support::unwind::{catch_in, drop_on_error, resume};

type LocalFuture<'call, R> = Pin<Box<dyn Future<Output = R> + 'call>>;

/// `Send`, if `IS_SEND` is true.
///
/// # Safety
/// If `IS_SEND` is true, the type must be `Send`.
pub unsafe trait SendIf<const IS_SEND: bool> {}

// SAFETY: `T` is `Send`.
unsafe impl<T: Send> SendIf<true> for T {}
// SAFETY: `IS_SEND` is false.
unsafe impl<T> SendIf<false> for T {}

#[inline(always)]
pub fn require_send_if<T: SendIf<IS_SEND>, const IS_SEND: bool>() {}

/// The result of a closure: a `Pin<Box<dyn Future>>`, which is also `Send` if `IS_SEND` is true.
pub type BoxedFuture<'call, R, const IS_SEND: bool> =
    <SendFlag<IS_SEND> as SelectBox>::Boxed<'call, R>;

pub struct SendFlag<const IS_SEND: bool>;

/// It is not exported, so it has only the two impls below.
pub trait SelectBox {
    type Boxed<'call, R>;

    fn erase<'call, R>(future: Self::Boxed<'call, R>) -> LocalFuture<'call, R>;
}

impl SelectBox for SendFlag<true> {
    type Boxed<'call, R> = Pin<Box<dyn Future<Output = R> + Send + 'call>>;

    fn erase<'call, R>(future: Self::Boxed<'call, R>) -> LocalFuture<'call, R> {
        future
    }
}

impl SelectBox for SendFlag<false> {
    type Boxed<'call, R> = LocalFuture<'call, R>;

    fn erase<'call, R>(future: Self::Boxed<'call, R>) -> LocalFuture<'call, R> {
        future
    }
}

/// The future of one method, and of the remainder of its chain.
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct MethodFuture<'call, R, const IS_SEND: bool> {
    /// `None` only during the drop.
    future: Option<LocalFuture<'call, R>>,
    /// The image that contains the future's code, and so must catch its panics.
    image: Image,
}

// SAFETY: by the invariant, the future may be sent to another thread. `Image` is `Send`.
unsafe impl<R> Send for MethodFuture<'_, R, true> {}

impl<'call, R, const IS_SEND: bool> MethodFuture<'call, R, IS_SEND> {
    /// The type of `_witness` determines `IS_SEND`. Otherwise the compiler would infer it from `future`, and
    /// report a future that is not `Send` as a type mismatch.
    #[inline]
    pub fn new<Bounds>(
        _witness: PhantomData<(Bounds, Self)>,
        future: impl Future<Output = R> + SendIf<IS_SEND> + 'call,
    ) -> Self {
        // SAFETY: `SendIf` guarantees that `future` is `Send` if `IS_SEND` is true.
        unsafe { Self::new_unchecked(future) }
    }

    /// # Safety
    /// If `IS_SEND` is true, it must be sound to send `future` to another thread.
    #[inline]
    pub unsafe fn new_unchecked(future: impl Future<Output = R> + 'call) -> Self {
        Self {
            future: Some(Box::pin(future)),
            image: Image::get_current(),
        }
    }

    #[inline]
    pub fn from_boxed(future: BoxedFuture<'call, R, IS_SEND>) -> Self
    where
        SendFlag<IS_SEND>: SelectBox,
    {
        Self {
            future: Some(SendFlag::<IS_SEND>::erase(future)),
            image: Image::get_current(),
        }
    }
}

/// Runs code of `image`, and propagates its panic in the current image.
#[inline(always)]
fn run_in_image<T>(image: Image, run: impl FnOnce() -> T) -> T {
    match image == Image::get_current() {
        true => run(),
        false => resume(catch_in(image, run)),
    }
}

impl<R, const IS_SEND: bool> Future for MethodFuture<'_, R, IS_SEND> {
    type Output = R;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<R> {
        let image = self.image;
        let future = self.future.as_mut().expect("only `drop` takes the future");
        run_in_image(image, || future.as_mut().poll(context))
    }
}

impl<R, const IS_SEND: bool> Drop for MethodFuture<'_, R, IS_SEND> {
    fn drop(&mut self) {
        run_in_image(self.image, || drop(self.future.take()));
    }
}

/// The future of a call. The fields are dropped in order, so the chain outlives its methods' futures.
pub struct CallFuture<'call, R, const IS_SEND: bool> {
    future: MethodFuture<'call, R, IS_SEND>,
    _chain: ActiveChain,
}

// SAFETY: the future is `Send`. The chain is static or in an `Arc`, and is `Send` and `Sync`.
unsafe impl<R> Send for CallFuture<'_, R, true> {}

impl<'call, R, const IS_SEND: bool> CallFuture<'call, R, IS_SEND> {
    /// Selects the methods, and panics if `G` has no effective method for `d`.
    ///
    /// # Safety
    /// `P`, `Q` and `T` must be `G`'s types, and its code must return a `MethodFuture<R, IS_SEND>`. `d`
    /// must hold references to instances of `G`'s declared classes. All arguments must outlive `'call`.
    #[track_caller]
    pub unsafe fn start<G: Generic, P, Q, T>(d: G::Dispatched, p: P, q: Q, t: T) -> Self {
        // SAFETY: the caller guarantees the types and that `d` is live. The chain applies to `d`, and
        // the result keeps it alive for as long as the future.
        unsafe {
            let chain = ActiveChain::select::<G>(d).detach();
            Self {
                future: call_link(chain.get_first_link(), d, p, q, t),
                _chain: chain,
            }
        }
    }
}

impl<R, const IS_SEND: bool> Future for CallFuture<'_, R, IS_SEND> {
    type Output = R;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<R> {
        Pin::new(&mut self.future).poll(context)
    }
}

/// The future of a `try_call`. `checked` is dropped after the future that points to it.
pub struct TryCallFuture<'call, R, const IS_SEND: bool> {
    call: CallFuture<'call, R, IS_SEND>,
    checked: Option<CheckedChain>,
}

impl<'call, R, const IS_SEND: bool> TryCallFuture<'call, R, IS_SEND> {
    /// # Safety
    /// As for [`CallFuture::start`].
    pub unsafe fn start<G: Generic, P, Q, T>(
        d: G::Dispatched,
        p: P,
        q: Q,
        t: T,
    ) -> Result<Self, Error> {
        // SAFETY: the caller guarantees the types and that `d` is live. The chain and its copy apply to
        // `d`, and the result keeps both alive for as long as the future.
        unsafe {
            let (chain, (p, q, t)) = drop_on_error(ActiveChain::try_select::<G>(d), (p, q, t))?;
            let chain = chain.detach();
            let checked = CheckedChain::new(chain.get_first_link());
            let future = match &checked {
                Some(checked) => checked.run(|| call_link(checked.get_first_link(), d, p, q, t))?,
                None => call_link(chain.get_first_link(), d, p, q, t),
            };
            let call = CallFuture {
                future,
                _chain: chain,
            };
            Ok(Self { call, checked })
        }
    }
}

impl<R, const IS_SEND: bool> Future for TryCallFuture<'_, R, IS_SEND> {
    type Output = Result<R, Error>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { call, checked } = self.get_mut();
        let mut poll_call = || Pin::new(&mut *call).poll(context);
        match checked.as_ref().map(|checked| checked.run(&mut poll_call)) {
            Some(Err(error)) => Poll::Ready(Err(error)),
            Some(Ok(state)) => state.map(Ok),
            None => poll_call().map(Ok),
        }
    }
}

//! The result of an `async` export.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::dispatch::{MethodFuture, SendIf};

/// The future that an `async` [export](macro@crate::export) returns, with the output `R`.
///
/// Every borrow in the export's signature has the lifetime `'call`, which is `'static` if there is none.
/// `IS_SEND` is false if a parameter is not `Send`. A panic in the plugin's code unwinds into the caller
/// of `poll`.
///
/// ```no_run
/// use fixed_class::{Namespace, reload::ExportFuture};
///
/// // In the plugin: `#[export] async fn download(url: &str) -> Vec<u8>`
/// type Download = fn(&str) -> ExportFuture<'_, Vec<u8>>;
///
/// async fn get_size(url: &str) -> Result<usize, fixed_class::Error> {
///     let download = *Namespace::global().lookup::<Download>("game.download")?;
///     Ok(download(url).await.len())
/// }
/// ```
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct ExportFuture<'call, R, const IS_SEND: bool = true>(MethodFuture<'call, R, IS_SEND>);

/// Boxes `future`, whose code is in the calling image.
#[inline]
pub fn create_export_future<'call, R, const IS_SEND: bool>(
    future: impl Future<Output = R> + SendIf<IS_SEND> + 'call,
) -> ExportFuture<'call, R, IS_SEND> {
    ExportFuture(MethodFuture::new::<()>(PhantomData, future))
}

impl<R, const IS_SEND: bool> Future for ExportFuture<'_, R, IS_SEND> {
    type Output = R;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<R> {
        Pin::new(&mut self.0).poll(context)
    }
}

impl<R, const IS_SEND: bool> fmt::Debug for ExportFuture<'_, R, IS_SEND> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ExportFuture")
            .finish_non_exhaustive()
    }
}

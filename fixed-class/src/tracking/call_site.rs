//! `track!`, and the cache of each of its call sites.

use std::any::Any;
use std::cell::RefCell;
use std::thread::LocalKey;

use super::tracked::Origin;
use super::value::WeakValue;
use super::{Tracked, Value, path};
use crate::support::error::Error;
use crate::support::signal::StaleFlag;

/// Tracks a constant path of the [global](crate::Namespace::global) namespace, at the top of a
/// function.
///
/// `track!(T, path)` gives what `Namespace::global().track::<T>(path)` gives, but resolves the
/// path once per call site and thread, and again only after it changes. Between calls it keeps no
/// value alive.
///
/// ```
/// use fixed_class::{Error, Namespace, track};
///
/// fn with_tax(price: u32) -> Result<u32, Error> {
///     let mut percent = track!(u32, "tax")?;
///     Ok(price + price * percent.get()? / 100)
/// }
///
/// Namespace::global().bind("tax", 10_u32)?;
/// assert_eq!(with_tax(200)?, 220);
/// Namespace::global().bind("tax", 25_u32)?;
/// assert_eq!(with_tax(200)?, 250);
/// # Ok::<(), Error>(())
/// ```
///
/// A path that could differ between calls does not compile:
///
/// ```compile_fail,E0435
/// fn read(path: &'static str) {
///     let _ = fixed_class::track!(u32, path);
/// }
/// ```
#[macro_export]
macro_rules! track {
    ($type:ty, $path:expr $(,)?) => {
        $crate::__private::CallSite::track::<$type>(
            {
                const __TRACKED_PATH: &::core::primitive::str = $path;
                __TRACKED_PATH
            },
            {
                ::std::thread_local! {
                    static SITE: $crate::__private::CallSite = const { $crate::__private::CallSite::new() };
                }
                &SITE
            },
        )
    };
}

/// The last resolution of one `track!` on one thread.
///
/// It is untyped, since the instantiations of a generic function share their statics.
#[derive(Default)]
pub struct CallSite(RefCell<Option<(StaleFlag, WeakValue)>>);

impl CallSite {
    #[doc(hidden)]
    pub const fn new() -> Self {
        Self(RefCell::new(None))
    }

    #[doc(hidden)]
    #[inline]
    pub fn track<T: Any + Send + Sync>(
        path: &'static str,
        inline_cache: &'static LocalKey<Self>,
    ) -> Result<Tracked<T>, Error> {
        let resolution = match inline_cache.try_with(Self::get_cached) {
            Ok(Some(resolution)) => resolution,
            _ => Self::resolve(path, inline_cache)?,
        };
        Tracked::new(resolution, Origin::Global(path))
    }

    #[inline]
    fn get_cached(&self) -> Option<(StaleFlag, Value)> {
        match &*self.0.borrow() {
            Some((flag, value)) if !flag.is_stale() => Some((flag.clone(), value.upgrade()?)),
            _ => None,
        }
    }

    #[cold]
    fn resolve(
        path: &'static str,
        inline_cache: &'static LocalKey<Self>,
    ) -> Result<(StaleFlag, Value), Error> {
        path::validate(path)?;
        let (flag, value) = Origin::Global(path).resolve()?;
        // The thread-local cache may already be destroyed if the thread is exiting.
        let _ = inline_cache.try_with(|inline_cache| {
            inline_cache
                .0
                .replace(Some((flag.clone(), value.downgrade())))
        });
        Ok((flag, value))
    }
}

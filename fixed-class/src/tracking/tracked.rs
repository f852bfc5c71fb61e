//! A handle that caches the value of a binding until it changes.

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use super::{Namespace, Value, path};
use crate::support::error::Error;
use crate::support::signal::{Signal, StaleFlag};

/// The current value of a path, from [`Namespace::track`] or [`track!`](crate::track).
///
/// It keeps alive its namespace, and the value that it last read until it reads again. Dropping it
/// ends the tracking. Give each thread a clone.
///
/// ```
/// use fixed_class::{Namespace, Tracked};
///
/// let settings = Namespace::new();
/// settings.bind("title", String::from("Editor"))?;
/// let mut title: Tracked<String> = settings.track("title")?;
/// assert_eq!(title.get()?, "Editor");
/// # Ok::<(), fixed_class::Error>(())
/// ```
pub struct Tracked<T> {
    flag: StaleFlag,
    /// `None` only while the flag is stale.
    value: Option<Arc<T>>,
    origin: Origin,
}

/// The namespace and path to resolve again after a change.
#[derive(Clone)]
pub(super) enum Origin {
    /// Holds no reference count, which the threads that call a function would contend on.
    Global(&'static str),
    Owned(Arc<(Namespace, Box<str>)>),
}

impl Origin {
    /// The value at the path, and a flag that becomes stale when any step changes.
    pub(super) fn resolve(&self) -> Result<(StaleFlag, Value), Error> {
        let root = match self {
            Self::Global(_) => Namespace::global(),
            Self::Owned(owned) => &owned.0,
        };
        let flag = StaleFlag::default();
        let mut subscribe = |signal: &Signal, _| flag.subscribe(signal);
        let value = path::resolve(root, self.get_path(), Some(&mut subscribe))?;
        Ok((flag, value))
    }

    #[inline]
    pub(super) fn get_path(&self) -> &str {
        match self {
            Self::Global(path) => path,
            Self::Owned(owned) => &owned.1,
        }
    }
}

impl<T: Any + Send + Sync> Tracked<T> {
    #[inline]
    pub(super) fn new((flag, value): (StaleFlag, Value), origin: Origin) -> Result<Self, Error> {
        let value = Some(path::downcast_value(value, origin.get_path())?);
        Ok(Self {
            flag,
            value,
            origin,
        })
    }

    /// The current value at the path. Unless a step has changed, this only checks a flag.
    ///
    /// # Errors
    /// While the path does not lead to a `T`. The handle recovers when it does again.
    ///
    /// ```
    /// # let settings = fixed_class::Namespace::new();
    /// settings.bind("volume", 3)?;
    /// let mut volume = settings.track::<i32>("volume")?;
    /// settings.unbind("volume")?;
    /// assert!(volume.get().is_err());
    /// settings.bind("volume", 4)?;
    /// assert_eq!(*volume.get()?, 4);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    #[inline]
    pub fn get(&mut self) -> Result<&T, Error> {
        if self.flag.is_stale() {
            self.refresh()?;
        }
        Ok(self
            .value
            .as_deref()
            .expect("a tracker that is not stale has a value"))
    }

    #[cold]
    #[inline(never)]
    fn refresh(&mut self) -> Result<(), Error> {
        // Dropped before resolving, since the old value's `Drop` may rebind the path.
        self.value = None;
        let (flag, value) = self.origin.resolve()?;
        self.value = Some(path::downcast_value(value, self.origin.get_path())?);
        self.flag = flag;
        Ok(())
    }
}

impl<T> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        Self {
            flag: self.flag.clone(),
            value: self.value.clone(),
            origin: self.origin.clone(),
        }
    }
}

impl<T> Debug for Tracked<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tracked")
            .field(&self.origin.get_path())
            .finish()
    }
}

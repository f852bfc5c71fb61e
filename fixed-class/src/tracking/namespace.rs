//! The public interface of a table of bindings.

use std::any::Any;
use std::fmt::{self, Debug, Formatter};
use std::sync::{Arc, LazyLock};

use super::table::{LazyBindings, Table};
use super::tracked::Origin;
use super::{Tracked, Value, path, watch};
use crate::support::error::Error;
use crate::support::global::Global;
use crate::support::signal::{Callbacks, Watch};
use crate::support::unwind::drop_on_error;

pub(crate) static GLOBAL_NAMESPACE: Global<LazyLock<Namespace>> =
    Global::new(LazyLock::new(Namespace::new));

/// Named values of any type, shared between threads. Clones are handles to the same namespace.
///
/// A namespace that is bound in another is addressed by a dotted path, such as `math.sin`. A name is
/// any text that is not empty, has no dot, and has no white space at either end.
///
/// Namespaces are reference counted: one that contains itself works like any other, but is freed
/// only once a name on the cycle is unbound.
///
/// ```
/// use fixed_class::Namespace;
///
/// let root = Namespace::new();
/// root.bind("window", Namespace::new())?;
/// root.bind("window.width", 640_u32)?;
///
/// let mut width = root.track::<u32>("window.width")?;
/// root.bind("window.width", 800_u32)?;
/// assert_eq!(*width.get()?, 800);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Namespace {
    pub(super) table: Arc<Table>,
}

impl Namespace {
    /// Creates an empty namespace.
    ///
    /// ```
    /// assert!(fixed_class::Namespace::new().names().is_empty());
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// The namespace that the whole program shares, and that [`track!`](crate::track) reads.
    ///
    /// ```
    /// # use fixed_class::Namespace;
    /// Namespace::global().bind("verbose", true)?;
    /// assert!(*Namespace::global().lookup::<bool>("verbose")?);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn global() -> &'static Self {
        GLOBAL_NAMESPACE.get()
    }

    /// Binds the last step of `path` to `value`, replacing any earlier value of any type.
    ///
    /// Trackers see the new value, and watchers have been called, by the time this returns.
    ///
    /// # Errors
    /// If the path is malformed, or a step before the last is not bound to a namespace.
    ///
    /// ```
    /// # let math = fixed_class::Namespace::new();
    /// // Each function has a type of its own, so cast it to one that readers can name.
    /// math.bind("sin", f64::sin as fn(f64) -> f64)?;
    /// assert_eq!(math.lookup::<fn(f64) -> f64>("sin")?(0.0), 0.0);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn bind<T: Any + Send + Sync>(&self, path: &str, value: T) -> Result<(), Error> {
        self.set_binding(path, Some(Value::new(value)))
    }

    /// Removes the binding of the last step of `path`.
    ///
    /// # Errors
    /// If the path is malformed or does not lead to a value.
    ///
    /// ```
    /// # let settings = fixed_class::Namespace::new();
    /// settings.bind("volume", 3)?;
    /// settings.unbind("volume")?;
    /// assert!(settings.unbind("volume").is_err());
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn unbind(&self, path: &str) -> Result<(), Error> {
        self.set_binding(path, None)
    }

    /// The current value at `path`. To read it repeatedly, use [`track`](Self::track).
    ///
    /// # Errors
    /// If the path is malformed or does not lead to a `T`.
    ///
    /// ```
    /// # let settings = fixed_class::Namespace::new();
    /// settings.bind("volume", 3)?;
    /// let before = settings.lookup::<i32>("volume")?;
    /// settings.bind("volume", 4)?;
    /// assert_eq!(*before, 3);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn lookup<T: Any + Send + Sync>(&self, path: &str) -> Result<Arc<T>, Error> {
        path::validate(path)?;
        path::downcast_value(path::resolve(self, path, None)?, path)
    }

    /// Resolves `path` once, and returns a handle that follows changes to any of its steps.
    ///
    /// # Errors
    /// If the path is malformed or does not lead to a `T` now.
    ///
    /// ```
    /// # let settings = fixed_class::Namespace::new();
    /// settings.bind("volume", 3)?;
    /// let mut volume = settings.track::<i32>("volume")?;
    /// settings.bind("volume", 4)?;
    /// assert_eq!(*volume.get()?, 4);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn track<T: Any + Send + Sync>(&self, path: &str) -> Result<Tracked<T>, Error> {
        path::validate(path)?;
        let origin = Origin::Owned(Arc::new((self.clone(), path.into())));
        Tracked::new(origin.resolve()?, origin)
    }

    /// Calls `callback` after any step of `path` is bound or unbound, until the guard is dropped.
    ///
    /// The path need not be bound yet. [`Watch`] describes how callbacks run.
    ///
    /// # Errors
    /// If the path is malformed.
    ///
    /// ```
    /// # let settings = fixed_class::Namespace::new();
    /// let (sender, volumes) = std::sync::mpsc::channel();
    /// let source = settings.clone();
    /// let _watch = settings.watch("volume", move || {
    ///     sender.send(source.lookup::<i32>("volume").ok()).unwrap();
    /// })?;
    /// settings.bind("volume", 3)?;
    /// assert_eq!(volumes.try_recv(), Ok(Some(3.into())));
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn watch(
        &self,
        path: &str,
        callback: impl Fn() + Send + Sync + 'static,
    ) -> Result<Watch, Error> {
        let ((), callback) = drop_on_error(path::validate(path), callback)?;
        Ok(watch::watch_path(self, path, callback))
    }

    /// The names bound directly in this namespace, sorted.
    ///
    /// ```
    /// # let settings = fixed_class::Namespace::new();
    /// settings.bind("width", 640)?;
    /// settings.bind("title", "Editor")?;
    /// assert_eq!(settings.names(), ["title", "width"]);
    /// # Ok::<(), fixed_class::Error>(())
    /// ```
    pub fn names(&self) -> Vec<String> {
        let bindings = self.table.list_bindings();
        bindings.into_iter().map(|(name, _)| name).collect()
    }

    /// Whether `self` and `other` refer to the same namespace.
    ///
    /// ```
    /// # use fixed_class::Namespace;
    /// let settings = Namespace::new();
    /// assert!(settings.ptr_eq(&settings.clone()));
    /// assert!(!settings.ptr_eq(&Namespace::new()));
    /// ```
    pub fn ptr_eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.table, &other.table)
    }

    /// Sets `lazy_bindings` as the fallback for names that are not bound, replacing any earlier
    /// fallback.
    #[allow(dead_code, reason = "only plugins supply bindings")]
    pub(crate) fn set_lazy_bindings(
        &self,
        lazy_bindings: &'static dyn LazyBindings,
        callbacks: &mut Callbacks,
    ) {
        self.table.set_lazy_bindings(lazy_bindings, callbacks);
    }

    /// Binds or unbinds `name`, and runs no user code. Returns the previous value.
    pub(crate) fn replace_binding(
        &self,
        name: &str,
        value: Option<Value>,
        callbacks: &mut Callbacks,
    ) -> Option<Value> {
        self.table.replace(name, value, callbacks)
    }

    /// Returns the nested namespace that contains the last step of `path`, or `None` for `self`, and
    /// that step.
    fn resolve_parent<'a>(&self, path: &'a str) -> Result<(Option<Arc<Self>>, &'a str), Error> {
        path::validate(path)?;
        Ok(match path.rsplit_once('.') {
            Some((parent, name)) => (Some(self.lookup::<Self>(parent)?), name),
            None => (None, path),
        })
    }

    fn set_binding(&self, path: &str, value: Option<Value>) -> Result<(), Error> {
        let ((nested, name), value) = drop_on_error(self.resolve_parent(path), value)?;
        let owner = nested.as_deref().unwrap_or(self);
        let (is_unbind, mut callbacks) = (value.is_none(), Callbacks::default());
        let replaced = owner.replace_binding(name, value, &mut callbacks);
        callbacks.run();
        if is_unbind && replaced.is_none() {
            return Err(path::create_unbound_error(owner, path));
        }
        Ok(())
    }
}

/// Shows each name with its value's type, and does not enter nested namespaces.
impl Debug for Namespace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("Namespace ")?;
        let mut map = f.debug_map();
        for (name, type_name) in self.table.list_bindings() {
            map.entry(&name, &format_args!("{type_name}"));
        }
        map.finish()
    }
}

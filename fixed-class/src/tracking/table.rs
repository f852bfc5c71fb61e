//! The bindings of one namespace, and the lock around them.
//!
//! No value is dropped and no callback runs under that lock, and no thread holds the locks of two
//! tables.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, PoisonError};

use super::{Namespace, Value};
use crate::support::signal::{Callbacks, Signal};
use crate::support::sync::{AtomicUsize, Ordering, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A map of at most this size is not swept or shrunk.
const SMALL_MAP_SIZE: usize = 16;

/// Bindings that are created on lookup. None is a namespace, and creating one runs no user code.
pub(crate) trait LazyBindings: Sync {
    fn get(&self, name: &str) -> Option<Value>;
    /// Each name with the name of its value's type.
    fn list(&self) -> Vec<(&'static str, &'static str)>;
}

#[derive(Default)]
pub(super) struct Table {
    entries: RwLock<Entries>,
    detachment_count: AtomicUsize,
}

#[derive(Default)]
struct Entries {
    values: HashMap<Box<str>, Value>,
    lazy_bindings: Option<&'static dyn LazyBindings>,
    /// Only for the names that have had a subscriber, whether or not they are bound.
    signals: HashMap<Box<str>, Signal>,
    sweep_threshold: usize,
}

impl Table {
    pub(super) fn get(&self, name: &str) -> Option<Value> {
        let entries = self.read();
        let bound = entries.values.get(name).cloned();
        bound.or_else(|| entries.lazy_bindings?.get(name))
    }

    /// Lets the caller subscribe to a name, bound or not.
    pub(super) fn with_signal<R>(&self, name: &str, subscribe: impl FnOnce(&Signal) -> R) -> R {
        let mut entries = self.write();
        match entries.signals.get(name) {
            Some(signal) => subscribe(signal),
            None => subscribe(entries.add_signal(name)),
        }
    }

    /// How many times a nested namespace has been replaced or unbound.
    pub(super) fn get_detachment_count(&self) -> usize {
        self.detachment_count.load(Ordering::Acquire)
    }

    /// Each name with the name of its value's type, sorted.
    pub(super) fn list_bindings(&self) -> Vec<(String, &'static str)> {
        let entries = self.read();
        let values = entries.values.iter();
        let mut bindings: Vec<_> = values
            .map(|(name, value)| (name.to_string(), value.type_name()))
            .collect();
        let lazy_names = entries
            .lazy_bindings
            .into_iter()
            .flat_map(LazyBindings::list);
        bindings.extend(lazy_names.map(|(name, ty)| (name.to_owned(), ty)));
        drop(entries);
        bindings.sort_by(|(a, _), (b, _)| a.cmp(b));
        bindings.dedup_by(|(a, _), (b, _)| a == b);
        bindings
    }

    pub(super) fn replace(
        &self,
        name: &str,
        value: Option<Value>,
        callbacks: &mut Callbacks,
    ) -> Option<Value> {
        let mut entries = self.write();
        let values = &mut entries.values;
        let replaced = match value {
            Some(value) => values.insert(name.into(), value),
            None => Some(values.remove(name)?),
        };
        if values.capacity() > SMALL_MAP_SIZE.max(values.len() * 8) {
            values.shrink_to(values.len() * 2);
        }
        if let Some(signal) = entries.signals.get(name) {
            signal.mark(callbacks);
        }
        if replaced.as_ref().is_some_and(Value::may_be_namespace) {
            self.detachment_count.fetch_add(1, Ordering::Release);
        }
        replaced
    }

    pub(super) fn set_lazy_bindings(
        &self,
        lazy_bindings: &'static dyn LazyBindings,
        callbacks: &mut Callbacks,
    ) {
        let mut entries = self.write();
        entries.lazy_bindings = Some(lazy_bindings);
        for (name, signal) in &entries.signals {
            if !entries.values.contains_key(name) {
                signal.mark(callbacks);
            }
        }
    }

    fn take_values(&self) -> impl Iterator<Item = Value> + use<> {
        mem::take(&mut self.write().values).into_values()
    }

    fn read(&self) -> RwLockReadGuard<'_, Entries> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Entries> {
        self.entries.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    /// Removes the signals that have no subscribers each time that the number of signals has doubled.
    fn add_signal(&mut self, name: &str) -> &Signal {
        if self.signals.len() >= self.sweep_threshold {
            self.signals.retain(|_, signal| signal.has_subscribers());
            self.sweep_threshold = SMALL_MAP_SIZE.max(self.signals.len() * 2);
            self.signals.shrink_to(self.sweep_threshold);
        }
        self.signals.entry(name.into()).or_default()
    }
}

impl Drop for Table {
    /// Drops nested namespaces iteratively, since recursion could overflow the stack.
    fn drop(&mut self) {
        let mut values: Vec<_> = self.take_values().collect();
        while let Some(value) = values.pop() {
            if let Ok(namespace) = value.downcast::<Namespace>()
                && let Some(namespace) = Arc::into_inner(namespace)
                && let Some(table) = Arc::into_inner(namespace.table)
            {
                values.extend(table.take_values());
            }
        }
    }
}

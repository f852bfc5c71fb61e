//! Change notification, for all mutable state that has subscribers.
//!
//! A reader subscribes a [`StaleFlag`] to a [`Signal`] and *then* reads the signal's state. A writer
//! changes that state, calls [`Signal::mark`] before it releases its lock, and calls
//! [`Callbacks::run`] afterwards. So the reader either read the new state or has a stale flag.
//!
//! No user code runs under a lock of this module, and none of its locks is held while a lock of
//! another module is taken, so subscribing and marking are safe under any lock.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Debug, Formatter};
use std::mem;
use std::sync::{Arc, PoisonError, Weak};

use super::sync::{AtomicBool, Mutex, MutexGuard, OnceLock, Ordering, fence};
use super::unwind::catch;

/// The subscribers to one piece of mutable state. It allocates nothing until its first subscriber.
pub(crate) struct Signal(OnceLock<Arc<Mutex<Subscribers>>>);

#[derive(Default)]
struct Subscribers {
    next_id: u64,
    flags: BTreeMap<u64, Weak<Flag>>,
    watchers: BTreeMap<u64, Weak<Watcher>>,
}

impl Default for Signal {
    fn default() -> Self {
        Self::new()
    }
}

impl Signal {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Makes the subscribed flags stale, and adds the watchers to `callbacks`.
    pub(crate) fn mark(&self, callbacks: &mut Callbacks) {
        // Pairs with the fence in `subscribe`, for readers that do not take the writer's lock:
        // either this sees the first subscriber, or that subscriber sees the change.
        fence(Ordering::SeqCst);
        let Some(subscribers) = self.0.get() else {
            return;
        };
        let mut subscribers = lock(subscribers);
        callbacks.0.extend(subscribers.watchers.values().cloned());
        // A stale flag is never reset, so later changes need not visit it.
        let flags = mem::take(&mut subscribers.flags);
        let flags: Vec<_> = flags.values().filter_map(Weak::upgrade).collect();
        for flag in &flags {
            flag.stale.store(true, Ordering::Relaxed);
        }
        // Dropping the last handle of a flag takes this lock.
        drop(subscribers);
    }

    /// Calls `callback` after each change, until the guard is dropped.
    pub(crate) fn watch(&self, callback: impl Fn() + Send + Sync + 'static) -> Watch {
        let watch = Watch::new(move |_| callback());
        watch.0.replace_subscriptions(vec![watch.0.subscribe(self)]);
        watch
    }

    /// Whether any flag or watcher is subscribed.
    pub(crate) fn has_subscribers(&self) -> bool {
        self.0.get().is_some_and(|subscribers| {
            let subscribers = lock(subscribers);
            !subscribers.flags.is_empty() || !subscribers.watchers.is_empty()
        })
    }

    fn subscribe(&self, insert: impl FnOnce(&mut Subscribers, u64)) -> Subscription {
        let subscribers = Arc::clone(self.0.get_or_init(Arc::default));
        let mut locked = lock(&subscribers);
        let id = locked.next_id;
        locked.next_id += 1;
        insert(&mut locked, id);
        drop(locked);
        fence(Ordering::SeqCst);
        Subscription { subscribers, id }
    }
}

/// An entry in a signal's subscribers, removed on drop. It may outlive the signal.
pub(crate) struct Subscription {
    subscribers: Arc<Mutex<Subscribers>>,
    id: u64,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut subscribers = lock(&self.subscribers);
        subscribers.flags.remove(&self.id);
        subscribers.watchers.remove(&self.id);
    }
}

/// Becomes permanently stale when any signal that it subscribes to is marked.
///
/// A reader that finds it stale makes a new one and reads again. Clones are the same flag, and the
/// last one unsubscribes.
#[derive(Clone, Default)]
pub(crate) struct StaleFlag(Arc<Flag>);

#[derive(Default)]
struct Flag {
    stale: AtomicBool,
    subscriptions: Mutex<Vec<Subscription>>,
}

impl StaleFlag {
    pub(crate) fn subscribe(&self, signal: &Signal) {
        let subscription = signal.subscribe(|subscribers, id| {
            subscribers.flags.insert(id, Arc::downgrade(&self.0));
        });
        lock(&self.0.subscriptions).push(subscription);
    }

    #[inline]
    pub(crate) fn is_stale(&self) -> bool {
        // The flag publishes no data, and a load sees any store that happened before it.
        self.0.stale.load(Ordering::Relaxed)
    }
}

/// The watchers that one change notifies, through any number of signals.
///
/// It owns none of them, so dropping it runs no user code.
#[derive(Default)]
pub(crate) struct Callbacks(Vec<Weak<Watcher>>);

impl Callbacks {
    /// Calls each watcher once. The caller must hold no lock.
    pub(crate) fn run(mut self) {
        if self.0.len() > 1 {
            let mut seen = HashSet::new();
            self.0.retain(|watcher| seen.insert(watcher.as_ptr()));
        }
        for watcher in self.0.iter().filter_map(Weak::upgrade) {
            if !watcher.is_cancelled.load(Ordering::Relaxed) {
                (watcher.callback)(&watcher);
            }
        }
    }
}

/// A callback, and its current subscriptions.
pub(crate) struct Watcher {
    callback: Box<Callback>,
    /// Set when the guard is dropped, since a running call can keep the watcher alive after that.
    is_cancelled: AtomicBool,
    subscriptions: Mutex<Vec<Subscription>>,
}

type Callback = dyn Fn(&Arc<Watcher>) + Send + Sync;

impl Watcher {
    pub(crate) fn subscribe(self: &Arc<Self>, signal: &Signal) -> Subscription {
        signal.subscribe(|subscribers, id| {
            subscribers.watchers.insert(id, Arc::downgrade(self));
        })
    }

    /// Replaces the watcher's subscriptions.
    pub(crate) fn replace_subscriptions(&self, subscriptions: Vec<Subscription>) {
        let previous = mem::replace(&mut *lock(&self.subscriptions), subscriptions);
        drop(previous);
    }
}

/// Keeps a callback subscribed to changes. Dropping it unsubscribes.
///
/// The callback runs on the thread that made the change, after the change and with no lock held, so
/// it may make changes of its own or drop this guard. If it panics, the panic hook reports that,
/// and the change, the writer and the other callbacks continue. Dropping the guard does not wait
/// for a call that another thread is already making.
///
/// ```
/// use fixed_class::Namespace;
///
/// let (sender, changes) = std::sync::mpsc::channel();
/// let settings = Namespace::new();
/// let watch = settings.watch("volume", move || sender.send(()).unwrap())?;
/// settings.bind("volume", 3)?;
/// drop(watch);
/// settings.bind("volume", 4)?;
/// assert_eq!(changes.iter().count(), 1);
/// # Ok::<(), fixed_class::Error>(())
/// ```
#[must_use = "dropping the guard ends the watch"]
pub struct Watch(Arc<Watcher>);

impl Watch {
    /// Creates a watch with no subscriptions. Its callback can replace them.
    pub(crate) fn new(callback: impl Fn(&Arc<Watcher>) + Send + Sync + 'static) -> Self {
        // Caught in generic code, since only the image that raised a panic can catch it.
        let catching_callback = move |watcher: &Arc<Watcher>| {
            let _ = catch(|| callback(watcher));
        };
        Self(Arc::new(Watcher {
            callback: Box::new(catching_callback),
            is_cancelled: AtomicBool::new(false),
            subscriptions: Mutex::default(),
        }))
    }

    pub(crate) fn watcher(&self) -> &Arc<Watcher> {
        &self.0
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Debug for Watch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

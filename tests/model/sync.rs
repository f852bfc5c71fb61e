//! Loom's stand-ins for the items of the crate's `sync` module.

pub use loom::sync::atomic::{AtomicBool, AtomicU32, Ordering, fence};
pub use loom::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A `OnceLock` whose being set is seen through a loom atomic.
///
/// Loom cannot make that atomic in a `const fn`, so the first use makes it. That use must happen
/// before all others: under a lock, or before the threads start.
pub struct OnceLock<T> {
    value: std::sync::OnceLock<T>,
    is_set: std::sync::OnceLock<AtomicBool>,
}

impl<T> OnceLock<T> {
    pub const fn new() -> Self {
        Self {
            value: std::sync::OnceLock::new(),
            is_set: std::sync::OnceLock::new(),
        }
    }

    pub fn get(&self) -> Option<&T> {
        let is_set = self.is_set().load(Ordering::Acquire);
        self.value.get().filter(|_| is_set)
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| {
            let value = self.value.get_or_init(make);
            self.is_set().store(true, Ordering::Release);
            value
        })
    }

    fn is_set(&self) -> &AtomicBool {
        self.is_set.get_or_init(AtomicBool::default)
    }
}

/// A loom atomic if `default` made it. One from `new` is for a static, which outlives loom's runs:
/// it is a constant, and cannot be stored to.
pub struct AtomicU64(Result<loom::sync::atomic::AtomicU64, u64>);

impl AtomicU64 {
    pub const fn new(value: u64) -> Self {
        Self(Err(value))
    }

    pub fn load(&self, order: Ordering) -> u64 {
        let atomic = self.0.as_ref();
        atomic.map_or_else(|&constant| constant, |atomic| atomic.load(order))
    }

    pub fn store(&self, value: u64, order: Ordering) {
        self.0.as_ref().expect("not a constant").store(value, order);
    }
}

impl Default for AtomicU64 {
    fn default() -> Self {
        Self(Ok(loom::sync::atomic::AtomicU64::new(0)))
    }
}

pub type AtomicU8 = Deferred<u8, loom::sync::atomic::AtomicU8>;
pub type AtomicI32 = Deferred<i32, loom::sync::atomic::AtomicI32>;
pub type AtomicUsize = Deferred<usize, loom::sync::atomic::AtomicUsize>;
pub type AtomicPtr<T> = Deferred<*mut T, loom::sync::atomic::AtomicPtr<T>>;

/// A loom atomic with a `const fn new`. As with [`OnceLock`], its first use makes it.
pub struct Deferred<T, A>(T, std::sync::OnceLock<A>);

// SAFETY: the first field is a number or a pointer, which is only copied into the atomic.
unsafe impl<T, A: Send> Send for Deferred<T, A> {}
// SAFETY: as above.
unsafe impl<T, A: Send + Sync> Sync for Deferred<T, A> {}

impl<T, A> Deferred<T, A> {
    pub const fn new(value: T) -> Self {
        Self(value, std::sync::OnceLock::new())
    }
}

impl<T: Copy, A: From<T>> std::ops::Deref for Deferred<T, A> {
    type Target = A;

    fn deref(&self) -> &A {
        self.1.get_or_init(|| self.0.into())
    }
}

impl<T: Default, A: Default> Default for Deferred<T, A> {
    fn default() -> Self {
        Self(T::default(), A::default().into())
    }
}

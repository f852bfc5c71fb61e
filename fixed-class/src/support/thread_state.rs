//! Each thread's identity as the owner of a lock, and the locks of which it is a secondary reader.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::LocalKey;

use super::global::Global;
use super::lock::Lock;

/// The number of secondary guards that a thread can hold without allocating.
const INLINE_CAPACITY: usize = 16;
const VACANT: usize = 0;

pub(crate) struct ThreadState {
    /// Zero until the first use.
    token: Cell<u64>,
    /// The address of the lock of each guard, or `VACANT`.
    inline_guards: [Cell<usize>; INLINE_CAPACITY],
    /// The number of further guards, by address. It owns no memory while it is empty.
    overflow: ManuallyDrop<RefCell<BTreeMap<usize, usize>>>,
}

thread_local! {
    /// It has no destructor, so the destructors of other thread-locals can use it.
    static STATE: ThreadState = const {
        ThreadState {
            token: Cell::new(0),
            inline_guards: [const { Cell::new(VACANT) }; INLINE_CAPACITY],
            overflow: ManuallyDrop::new(RefCell::new(BTreeMap::new())),
        }
    };
}

pub(crate) type ThreadStateKey = &'static LocalKey<ThreadState>;

pub(crate) static THREAD_STATE_KEY: Global<ThreadStateKey> = Global::new(&STATE);

pub(crate) static NEXT_THREAD_TOKEN: Global<AtomicU64> = Global::new(AtomicU64::new(2));

/// Uses the host's state in every image. Only a plugin makes the indirect call.
#[inline(always)]
fn with_state<R>(operation: impl FnOnce(&ThreadState) -> R) -> R {
    match THREAD_STATE_KEY.get_redirected() {
        Some(host_key) => host_key.with(operation),
        None => STATE.with(operation),
    }
}

/// An even, non-zero number that no other thread ever has.
#[inline(always)]
pub(super) fn get_thread_token() -> u64 {
    #[cold]
    fn allocate_token(state: &ThreadState) -> u64 {
        state
            .token
            .set(NEXT_THREAD_TOKEN.get().fetch_add(2, Relaxed));
        state.token.get()
    }
    with_state(|state| match state.token.get() {
        0 => allocate_token(state),
        token => token,
    })
}

pub(super) fn has_secondary_guard(lock: &Lock) -> bool {
    let address = ptr::from_ref(lock).addr();
    with_state(|state| {
        state.find_inline_entry(address).is_some() || state.overflow.borrow().contains_key(&address)
    })
}

pub(super) fn record_guard(lock: &Lock) {
    let address = ptr::from_ref(lock).addr();
    with_state(|state| match state.find_inline_entry(VACANT) {
        Some(entry) => entry.set(address),
        None => *state.overflow.borrow_mut().entry(address).or_default() += 1,
    });
}

/// Reverts one call of [`record_guard`].
pub(super) fn remove_guard(lock: &Lock) {
    let address = ptr::from_ref(lock).addr();
    with_state(|state| {
        if let Some(entry) = state.find_inline_entry(address) {
            return entry.set(VACANT);
        }
        let mut overflow = state.overflow.borrow_mut();
        if let Some(guard_count @ 2..) = overflow.remove(&address) {
            overflow.insert(address, guard_count - 1);
        } else if overflow.is_empty() {
            // An emptied map keeps its root node, which nothing would free when the thread exits.
            *overflow = BTreeMap::new();
        }
    });
}

impl ThreadState {
    fn find_inline_entry(&self, address: usize) -> Option<&Cell<usize>> {
        self.inline_guards
            .iter()
            .find(|entry| entry.get() == address)
    }
}

//! What a host shares with its plugins, so that the process has one runtime, allocator and panic
//! hook.
//!
//! Invariant: in a plugin, `HOST` is set before any other thread can reach its code, and never changes.
#![allow(unsafe_code)]

use std::alloc::{self, GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::{self, PanicHookInfo};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, LocalKey};

use super::image::CURRENT_IMAGE;
use super::load::LoadedPlugins;
use super::runtime::Runtime;
use super::types::CompatibilityCache;
use crate::support::image::Image;

/// The shared runtime. It is null until this image loads a plugin or is loaded as one.
static HOST: AtomicPtr<Runtime> = AtomicPtr::new(ptr::null_mut());

static HAS_USED_SYSTEM_ALLOCATOR: AtomicBool = AtomicBool::new(false);

/// The plugin state of the runtime. Its pointers refer to the host's statics and code.
pub(crate) struct Plugins {
    pub(crate) host: Image,
    pub(crate) thread: &'static LocalKey<ThreadState>,
    pub(super) loaded: Mutex<LoadedPlugins>,
    pub(super) compatibility_cache: CompatibilityCache,
    allocator: &'static (dyn GlobalAlloc + Sync),
    report_panic: fn(&PanicHookInfo<'_>),
    /// A function that identifies the host's copy of the standard library.
    take_hook: fn() -> Box<Hook>,
}

pub(crate) struct ThreadState {
    /// The image that would catch a panic raised now.
    pub(crate) catcher: Cell<Image>,
    pub(super) is_registering: Cell<bool>,
}

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "not a constant in Rust 1.88")]
    static THREAD: ThreadState = ThreadState {
        catcher: Cell::new(Image(&CURRENT_IMAGE)),
        is_registering: Cell::new(false),
    };
}

impl Plugins {
    pub(crate) const fn new() -> Self {
        Self {
            host: Image(&CURRENT_IMAGE),
            thread: &THREAD,
            loaded: Mutex::new(LoadedPlugins::new()),
            compatibility_cache: CompatibilityCache::new(),
            allocator: &GlobalAllocator,
            report_panic,
            take_hook: panic::take_hook,
        }
    }
}

#[inline]
pub(crate) fn get_shared_runtime() -> Option<&'static Runtime> {
    // SAFETY: only `share_runtime` writes `HOST`, from a `&'static Runtime`. That static is
    // initialised at compile time, so a relaxed load cannot observe it uninitialised.
    unsafe { HOST.load(Relaxed).as_ref() }
}

/// Whether the process has more than one image.
#[inline]
pub(crate) fn has_plugins() -> bool {
    get_shared_runtime().is_some()
}

/// Runs in the host, before it opens a plugin.
pub(super) fn share_runtime(runtime: &'static Runtime) {
    HOST.store(ptr::from_ref(runtime).cast_mut(), Relaxed);
}

/// Connects a plugin to `host`, before its other code runs. Returns `false` if it has already
/// allocated.
pub(super) fn join(host: &'static Runtime) -> bool {
    if HAS_USED_SYSTEM_ALLOCATOR.load(Relaxed) {
        return false;
    }
    share_runtime(host);
    super::runtime::redirect_globals(host);
    // Under `-C prefer-dynamic`, both images have the same hook already.
    if !ptr::fn_addr_eq(
        host.plugins.take_hook,
        panic::take_hook as fn() -> Box<Hook>,
    ) {
        panic::set_hook(Box::new(host.plugins.report_panic));
    }
    true
}

/// Calls the host's current panic hook.
fn report_panic(info: &PanicHookInfo<'_>) {
    if thread::panicking() {
        // Taking the hook would panic.
        return eprintln!("a plugin {info}");
    }
    get_panic_hook()(info);
}

type Hook = dyn Fn(&PanicHookInfo<'_>) + Send + Sync;

/// Returns the current panic hook. `take_hook` is the only accessor, and other threads need the hook
/// too, so a wrapper that shares it is installed immediately.
fn get_panic_hook() -> Arc<Hook> {
    /// The last wrapper's address, and a weak reference that shows whether that wrapper is still
    /// alive.
    static LAST_WRAPPER: Mutex<(usize, Weak<Arc<Hook>>)> = Mutex::new((0, Weak::new()));
    let address = |hook: &Hook| ptr::from_ref(hook).addr();
    let mut last = LAST_WRAPPER.lock().unwrap_or_else(PoisonError::into_inner);
    let current_hook = panic::take_hook();
    let (hook, wrapper) = match last
        .1
        .upgrade()
        .filter(|_| last.0 == address(&*current_hook))
    {
        Some(shared_hook) => (Arc::clone(&*shared_hook), current_hook),
        None => {
            let hook = Arc::<Hook>::from(current_hook);
            let shared_hook = Arc::new(Arc::clone(&hook));
            last.1 = Arc::downgrade(&shared_hook);
            let wrapper: Box<Hook> = Box::new(move |info| shared_hook(info));
            last.0 = address(&*wrapper);
            (hook, wrapper)
        }
    };
    panic::set_hook(wrapper);
    hook
}

/// Forwards to the global allocator of the image that contains this code.
struct GlobalAllocator;

/// A plugin's global allocator, which forwards every request to the host's.
pub struct HostAllocator;

impl HostAllocator {
    #[inline]
    fn get_allocator(&self) -> &'static dyn GlobalAlloc {
        match get_shared_runtime().map(|runtime| &runtime.plugins) {
            Some(plugins) if plugins.host != Image::get_current() => plugins.allocator,
            // The crate was linked into a program, such as its own tests.
            _ => {
                HAS_USED_SYSTEM_ALLOCATOR.store(true, Relaxed);
                &System
            }
        }
    }
}

macro_rules! forward_allocation {
    ($($method:ident($($argument:ident: $ty:ty),*) $(-> $output:ty)?;)*) => {
        // SAFETY: each method forwards to this image's global allocator, which implements
        // `GlobalAlloc`.
        unsafe impl GlobalAlloc for GlobalAllocator {$(
            unsafe fn $method(&self, $($argument: $ty),*) $(-> $output)? {
                // SAFETY: the caller meets the contract of this `GlobalAlloc` method, and the
                // function of the same name in `std::alloc` has the same contract.
                unsafe { alloc::$method($($argument),*) }
            }
        )*}

        // SAFETY: `join` switches to the host's allocator only if `System` was never used, so every
        // call goes to the same allocator.
        unsafe impl GlobalAlloc for HostAllocator {$(
            #[inline]
            unsafe fn $method(&self, $($argument: $ty),*) $(-> $output)? {
                // SAFETY: the caller meets the contract of this `GlobalAlloc` method, and any pointer
                // argument came from the same allocator.
                unsafe { self.get_allocator().$method($($argument),*) }
            }
        )*}
    };
}

forward_allocation! {
    alloc(layout: Layout) -> *mut u8;
    alloc_zeroed(layout: Layout) -> *mut u8;
    realloc(pointer: *mut u8, layout: Layout, size: usize) -> *mut u8;
    dealloc(pointer: *mut u8, layout: Layout);
}

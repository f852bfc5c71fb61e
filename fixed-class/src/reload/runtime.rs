//! The process-wide state that a host shares with its plugins.

use std::sync::atomic::AtomicU64;
use std::sync::{LazyLock, Mutex};

use super::host::{Plugins, get_shared_runtime};
use crate::access::{OLD_VALUE_REQUESTS, OldValueRequests};
use crate::class::{LAYOUTS, LayoutTable, REGISTRY, Registry};
use crate::dispatch::{FUNCTIONS, Function};
#[cfg(feature = "serde")]
use crate::serialization::{SCOPE_KEY, ScopeKey};
use crate::support::global::Global;
use crate::support::thread_state::{NEXT_THREAD_TOKEN, THREAD_STATE_KEY, ThreadStateKey};
use crate::support::wait_queue::{WAIT_QUEUES, WaitQueues};
use crate::tracking::{GLOBAL_NAMESPACE, Namespace};

macro_rules! declare_runtime {
    ($($(#[$condition:meta])* $field:ident: $ty:ty = $global:ident,)*) => {
        pub(crate) struct Runtime {
            pub(crate) plugins: Plugins,
            $($(#[$condition])* $field: &'static Global<$ty>,)*
        }

        static RUNTIME: Runtime = Runtime {
            plugins: Plugins::new(),
            $($(#[$condition])* $field: &$global,)*
        };

        /// Makes each of this image's globals refer to that of `host`.
        pub(super) fn redirect_globals(host: &'static Runtime) {
            $($(#[$condition])* $global.redirect_to(host.$field);)*
        }
    };
}

declare_runtime! {
    thread_state_key: ThreadStateKey = THREAD_STATE_KEY,
    next_thread_token: AtomicU64 = NEXT_THREAD_TOKEN,
    wait_queues: WaitQueues = WAIT_QUEUES,
    layouts: LayoutTable = LAYOUTS,
    registry: Mutex<Registry> = REGISTRY,
    functions: Mutex<Vec<&'static Function>> = FUNCTIONS,
    old_value_requests: OldValueRequests = OLD_VALUE_REQUESTS,
    namespace: LazyLock<Namespace> = GLOBAL_NAMESPACE,
    #[cfg(feature = "serde")]
    scope_key: ScopeKey = SCOPE_KEY,
}

/// Returns the process's runtime. In a plugin, that is the host's.
#[inline]
pub(crate) fn get_runtime() -> &'static Runtime {
    get_shared_runtime().unwrap_or(&RUNTIME)
}

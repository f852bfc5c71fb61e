//! Keeps a watch subscribed to whichever bindings its path leads through.

use std::sync::Arc;

use super::{Namespace, path};
use crate::support::signal::{Signal, StaleFlag, Watch, Watcher};

pub(super) fn watch_path(
    root: &Namespace,
    path: &str,
    callback: impl Fn() + Send + Sync + 'static,
) -> Watch {
    if !path.contains('.') {
        return root
            .table
            .with_signal(path, |signal| signal.watch(callback));
    }
    // Weak, so that a value may hold a watch on the namespace that holds the value.
    let (table, owned_path) = (Arc::downgrade(&root.table), path.to_owned());
    let watch = Watch::new(move |watcher| {
        if let Some(table) = table.upgrade() {
            // Resubscribes before the callback, so that the callback sees any change that the watcher
            // misses.
            subscribe_to_path(watcher, &Namespace { table }, &owned_path);
            callback();
        }
    });
    subscribe_to_path(watch.watcher(), root, path);
    watch
}

fn subscribe_to_path(watcher: &Arc<Watcher>, root: &Namespace, path: &str) {
    loop {
        let (parent_flag, mut subscriptions) = (StaleFlag::default(), Vec::new());
        let mut subscribe = |signal: &Signal, is_last: bool| {
            subscriptions.push(watcher.subscribe(signal));
            if !is_last {
                parent_flag.subscribe(signal);
            }
        };
        // A failed resolution has still subscribed to the step whose binding can make it succeed.
        let _ = path::resolve(root, path, Some(&mut subscribe));
        watcher.replace_subscriptions(subscriptions);
        // If a namespace on the path has changed, `keep` may have overwritten another thread's newer
        // subscriptions, so the loop retries.
        if !parent_flag.is_stale() {
            return;
        }
    }
}

//! Loading and reloading a plugin, and slot access and calls between it and its host.

use crate::generated::plugin::{self, FUNCTIONS, across, exports, symbols};
use crate::row::Role::{Baseline, Ours, Peer};
use crate::row::Row;
use crate::row::Source::Generated;
use crate::target::Target::{CompareWith, Maximum, Ratio};

const MILLISECOND: f64 = 1e6;

/// A row that times one loop from both sides, on the classes of both.
macro_rules! both_sides {
    ($name:literal, $title:literal, $work:literal) => {
        Row::new($name, $title, CompareWith(&["no plugin loaded"]))
            .with_case(
                Baseline,
                "no plugin loaded",
                Generated(|| across($work, "alone", "alone")),
            )
            .with_case(
                Ours,
                "host's class, in the host",
                Generated(|| across($work, "host", "host")),
            )
            .with_case(
                Ours,
                "host's class, in the plugin",
                Generated(|| across($work, "host", "plugin")),
            )
            .with_case(
                Ours,
                "plugin's class, in the host",
                Generated(|| across($work, "plugin", "host")),
            )
            .with_case(
                Ours,
                "plugin's class, in the plugin",
                Generated(|| across($work, "plugin", "plugin")),
            )
    };
}

#[rustfmt::skip]
pub fn list_rows() -> Vec<Row> {
    vec![
        Row::new("plugin-load-all", "Load a plugin of 10,000 functions, and look up all", Ratio(1.0, &["copy and `dlsym`"]))
            .with_case(Baseline, "one table, no copy", Generated(plugin::one_table))
            .with_case(Baseline, "`dlsym`, no copy", Generated(plugin::dlsym_each))
            .with_case(Baseline, "copy and `dlsym`", Generated(|| symbols("copy", FUNCTIONS)))
            .with_case(Peer, "inventory, no copy", Generated(plugin::inventory))
            .with_case(Ours, "load", Generated(|| exports(FUNCTIONS))),
        Row::new("plugin-load-one", "Load a plugin of 10,000 functions, and look up one", Ratio(1.0, &["copy and `dlsym`"]))
            .with_case(Baseline, "`dlsym`, no copy", Generated(|| symbols("dlsym", 1)))
            .with_case(Baseline, "copy and `dlsym`", Generated(|| symbols("copy", 1)))
            .with_case(Ours, "load", Generated(|| exports(1))),
        Row::new("plugin-reload", "Plugin written, to new code running", Maximum(20.0 * MILLISECOND))
            .with_case(Peer, "hot-lib-reloader", Generated(plugin::hot_lib_reloader))
            .with_case(Peer, "tuned", Generated(plugin::hot_lib_reloader_tuned))
            .with_case(Ours, "release", Generated(|| plugin::watcher("release")))
            .with_case(Ours, "dev", Generated(|| plugin::watcher("dev"))),
        both_sides!("plugin-fixed", "Fixed read, with a plugin", "fixed"),
        both_sides!("plugin-unfixed", "Unfixed read, with a plugin", "unfixed"),
        both_sides!("plugin-named", "An `Option<i64>` by name, with a plugin", "named"),
        both_sides!("plugin-call", "Single dispatch, with a plugin", "call"),
    ]
}

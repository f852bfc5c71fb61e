//! Times hot-lib-reloader from a new plugin's arrival to the result of its first call.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use hot_lib_reloader::LibReloader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, debounce, old, new] = &arguments[..] else {
        return Err("usage: reload_host default|MILLISECONDS OLD_PLUGIN NEW_PLUGIN".into());
    };
    let debounce = debounce.parse().ok().map(Duration::from_millis);
    let watched = format!("{DLL_PREFIX}watched{DLL_SUFFIX}");
    fs::copy(old, &watched)?;
    fs::copy(new, "incoming")?;
    let mut reloader = LibReloader::new(env::current_dir()?, "watched", debounce, None)?;
    let changes = reloader.subscribe_to_file_changes();
    // The watcher starts on a thread of its own, and gives no sign when it is ready.
    thread::sleep(Duration::from_millis(200));

    let start = Instant::now();
    fs::rename("incoming", &watched)?;
    changes.recv_timeout(Duration::from_secs(10))?;
    reloader.update()?;
    // SAFETY: both generated plugins export `version` with this type.
    let version = unsafe { reloader.get_symbol::<fn() -> i64>(b"version\0")? }();
    let elapsed = start.elapsed();

    assert_eq!(version, 2, "the old code still runs");
    println!("plugin\t{}\t{version}", elapsed.as_nanos());
    Ok(())
}

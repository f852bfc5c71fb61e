//! Times fixed-class's watcher from a new plugin's arrival to the result of its first call.

use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fixed_class::{Namespace, prelude::*, reload};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, old, new] = &arguments[..] else {
        return Err("usage: watcher_host OLD_PLUGIN NEW_PLUGIN".into());
    };
    fs::copy(old, "polled")?;
    fs::copy(new, "incoming")?;
    // SAFETY: both plugins were generated for this host, and share only fixed-class with it.
    let mut watcher = unsafe { reload::watch("polled") }?;
    watcher.poll().ok_or("the first poll loaded nothing")??;
    let spawn = Namespace::global().lookup::<fn() -> Obj<Object>>("watched.spawn")?;
    let units = Vec::from_iter((0..1024).map(|_| spawn()));
    let mut version = Namespace::global().track::<fn() -> i64>("watched.version")?;
    assert_eq!(version.get()?(), 1);

    let start = Instant::now();
    fs::rename("incoming", "polled")?;
    while watcher.poll().transpose()?.is_none() {
        assert!(start.elapsed().as_secs() < 10, "the new file went unseen");
        thread::sleep(Duration::from_micros(100));
    }
    let version = version.get()?();
    let elapsed = start.elapsed();

    assert_eq!(version, 2, "the old code still runs");
    for unit in &units {
        assert_eq!(
            (unit.slot("health")?, unit.slot("mana")?),
            (&100_i64, &5_i64)
        );
    }
    println!("plugin\t{}\t{version}", elapsed.as_nanos());
    Ok(())
}

//! Loads and reloads `plugin.rs`: `reload_host DIRECTORY`, which contains `first` and `second`.
//!
//! Run it twice, to check that the second run removes the private copies of the first.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

use fixed_class::prelude::*;
use fixed_class::reload::{self, Report, Watcher};
use fixed_class::{ErrorKind, Namespace};
use units::{Unit, hurt};

fn wait_for_load(watcher: &mut Watcher) -> Report {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(result) = watcher.poll() {
            return result.unwrap();
        }
        assert!(Instant::now() < deadline, "the watcher missed a change");
        thread::sleep(Duration::from_millis(10));
    }
}

fn get_export<F: Copy + Send + Sync + 'static>(name: &str) -> F {
    let path = format!("reload_plugin.{name}");
    *Namespace::global().lookup::<F>(&path).unwrap()
}

fn main() {
    let directory = PathBuf::from(env::args_os().nth(1).unwrap());
    let temporary_directory = std::path::absolute(directory.join("temporary")).unwrap();
    fs::create_dir_all(&temporary_directory).unwrap();
    for variable in ["TMP", "TMPDIR"] {
        // SAFETY: the process has no other thread yet.
        unsafe { env::set_var(variable, &temporary_directory) };
    }
    let unrelated_file = temporary_directory.join("fixed-class-unrelated.dll");
    fs::write(&unrelated_file, "").unwrap();

    let plugin_path = directory.join("plugin");
    let install_version = |version: &str| {
        fs::copy(directory.join(version), directory.join("next")).unwrap();
        fs::rename(directory.join("next"), &plugin_path).unwrap();
    };
    install_version("first");
    // SAFETY: the file is always a version of `plugin.rs`, built in this workspace.
    let mut watcher = unsafe { reload::watch(&plugin_path) }.unwrap();
    assert!(!wait_for_load(&mut watcher).is_reload);
    let mut dragon = get_export::<fn(i64) -> Obj<Unit>>("create_dragon")(100);
    hurt(&mut dragon, 10);
    assert_eq!(*dragon.health(), 95);

    install_version("second");
    assert!(wait_for_load(&mut watcher).is_reload);
    hurt(&mut dragon, 10);
    assert_eq!(*dragon.health(), 92);
    assert_eq!(dragon.slot::<i64>("scales").unwrap(), &4);

    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(get_export::<fn()>("raise_panic"));
    drop(panic::take_hook());
    assert!(result.is_err());

    let bytes = fs::read(&plugin_path).unwrap();
    fs::write(directory.join("truncated"), &bytes[..bytes.len() / 8]).unwrap();
    // SAFETY: the file is a prefix of `plugin.rs`'s library.
    let error = unsafe { reload::load(directory.join("truncated")) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadPluginFile);

    fs::remove_file(unrelated_file).unwrap();
    // Windows cannot delete a loaded library, so this run's two copies remain.
    let copy_count = fs::read_dir(temporary_directory).unwrap().count();
    assert_eq!(copy_count, if cfg!(windows) { 2 } else { 0 });
}

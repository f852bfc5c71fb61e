//! Runs each scenario of `fixtures/host` in a process of its own, with plugins that cargo has built.

mod build;

use std::fs;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use build::built;

const DEBUG: usize = 0;
const RELEASE: usize = 1;

/// Only a deadlock takes this long, even under valgrind.
const TIMEOUT: Duration = Duration::from_secs(600);

fn run_natively(scenario: &str, host: usize, plugins: usize) {
    let command = Command::new(&built()[host].host);
    run_host(command, scenario, plugins, &format!("{host}-{plugins}"));
}

fn run_under_valgrind(scenario: &str) {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../valgrind.sh"));
    // Valgrind translates each loaded copy of a plugin again, so `RELOADS` is lower than usual.
    command.arg(&built()[RELEASE].host).env("RELOADS", "40");
    run_host(command, scenario, RELEASE, "valgrind");
}

fn run_host(mut command: Command, scenario: &str, plugins: usize, variant: &str) {
    let directory = format!("plugin-runs/{scenario}-{variant}");
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(directory);
    if directory.exists() {
        fs::remove_dir_all(&directory).unwrap();
    }
    fs::create_dir_all(&directory).unwrap();
    let log_path = directory.with_extension("log");
    let log = fs::File::create(&log_path).unwrap();
    let host = command
        .current_dir(&directory)
        .arg(scenario)
        .arg(&built()[plugins].plugins)
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .spawn();
    let status = wait_with_timeout(host.unwrap());
    print!("{}", String::from_utf8_lossy(&fs::read(log_path).unwrap()));
    let status = status.expect("the host timed out");
    assert!(status.success(), "{status}");
    fs::remove_dir_all(directory).unwrap();
}

/// Kills the process and returns `None` after `TIMEOUT`.
fn wait_with_timeout(mut process: Child) -> Option<ExitStatus> {
    let deadline = Instant::now() + TIMEOUT;
    while Instant::now() < deadline {
        if let Some(status) = process.try_wait().unwrap() {
            return Some(status);
        }
        thread::sleep(Duration::from_millis(10));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    None
}

macro_rules! scenarios {
    ($($module:ident { $($scenario:ident,)* })*) => {$(
        mod $module {$(
            mod $scenario {
                use crate::{DEBUG, RELEASE, run_natively, run_under_valgrind};

                #[test]
                fn debug() {
                    run_natively(stringify!($scenario), DEBUG, DEBUG);
                }

                #[test]
                fn release() {
                    run_natively(stringify!($scenario), RELEASE, RELEASE);
                }

                #[test]
                fn debug_plugins_in_a_release_host() {
                    run_natively(stringify!($scenario), RELEASE, DEBUG);
                }

                #[test]
                #[ignore = "needs valgrind; `tests/sanitize.sh plugins` runs it"]
                fn valgrind() {
                    run_under_valgrind(stringify!($scenario));
                }
            }
        )*}
    )*};
}

include!("../fixtures/host/src/scenarios.rs");

//! Compares the public API of `fixed-class`, with all features, with `snapshot.txt`.
//!
//! After an intended change, `UPDATE_SNAPSHOT=1` rewrites the snapshot.

mod render;

use std::collections::BTreeSet;
use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Rustdoc's JSON format and the paths of `std` items both depend on the compiler version.
const SNAPSHOT_RUST_VERSION: &str = "1.95";

fn run_command(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{errors}");
    String::from_utf8(output.stdout).unwrap()
}

fn build_rustdoc_json() -> PathBuf {
    // A separate directory, because `RUSTC_BOOTSTRAP` invalidates the workspace's build scripts.
    let target_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("public-api");
    run_command(
        Command::new(env!("CARGO"))
            .args("rustdoc --package fixed-class --lib --all-features --target-dir".split(' '))
            .arg(&target_directory)
            .args(["--", "-Zunstable-options", "--output-format=json"])
            .env("RUSTC_BOOTSTRAP", "1"),
    );
    target_directory.join("doc/fixed_class.json")
}

#[test]
fn public_api_matches_snapshot() {
    let version = run_command(Command::new("rustdoc").arg("--version"));
    if !version.starts_with(&format!("rustdoc {SNAPSHOT_RUST_VERSION}.")) {
        let reason = format!(
            "the API snapshot requires Rust {SNAPSHOT_RUST_VERSION}, but found {}",
            version.trim()
        );
        assert!(env::var_os("CI").is_none(), "{reason}");
        // The test harness would capture `eprintln!`.
        writeln!(stderr(), "SKIPPED: {reason}").unwrap();
        return;
    }

    let actual = render::render_api(&build_rustdoc_json());
    let snapshot_path = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshot.txt");
    if env::var_os("UPDATE_SNAPSHOT").is_some_and(|value| value == "1") {
        let text = String::from_iter(actual.iter().flat_map(|line| [line, "\n"]));
        fs::write(&snapshot_path, text).unwrap();
    }
    let snapshot = fs::read_to_string(&snapshot_path).unwrap();
    let expected = BTreeSet::from_iter(snapshot.lines().map(str::to_owned));
    let removed = expected.difference(&actual).map(|line| format!("- {line}"));
    let added = actual.difference(&expected).map(|line| format!("+ {line}"));
    let differences = Vec::from_iter(removed.chain(added));
    assert!(
        differences.is_empty(),
        "the public API differs from snapshot.txt; if that is intended, set UPDATE_SNAPSHOT=1\n{}",
        differences.join("\n")
    );
}

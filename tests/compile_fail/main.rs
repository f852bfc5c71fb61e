//! Mistakes, each with the one error that a user sees. `TRYBUILD=overwrite` renews the snapshots.
//!
//! The errors in `own/` come from the macros, and those in `rustc/` from the compiler. Their rendering
//! depends on the compiler's version, so only Rust 1.95 compares the snapshots in full. Every version
//! compares the error codes.

mod error_codes;

use std::fs;
use std::process::{Command, Output};
use std::sync::Mutex;

/// Runs one cargo at a time, since they would contend for the locks of one target directory.
/// `arguments` are separated by spaces.
fn run_cargo(arguments: &str) -> Output {
    static CARGO_LOCK: Mutex<()> = Mutex::new(());
    let _guard = CARGO_LOCK.lock();
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' ')).output().unwrap()
}

#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots are from Rust 1.95")]
#[test]
fn errors_match_snapshots() {
    let cases = trybuild::TestCases::new();
    // With a passing case, trybuild builds and does not only check. Some errors need that.
    cases.pass("compile_fail/compiles.rs");
    cases.compile_fail("compile_fail/own/*.rs");
    cases.compile_fail("compile_fail/rustc/*.rs");
}

#[test]
fn one_mistake_gives_one_error() {
    let files = ["compile_fail/own", "compile_fail/rustc"].map(|dir| fs::read_dir(dir).unwrap());
    for path in files.into_iter().flatten().map(|file| file.unwrap().path()) {
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr")
        {
            let snapshot = fs::read_to_string(&path).unwrap();
            let errors = snapshot.lines().filter(|line| line.starts_with("error"));
            // For a struct literal, the compiler reports both the unknown field and the unknown size.
            let expected_count = 1 + usize::from(path.ends_with("class_struct_literal.stderr"));
            assert_eq!(errors.count(), expected_count, "{}", path.display());
        }
    }
}

/// Only the `cfg` is that of WebAssembly, so that the test needs no second toolchain target.
#[test]
fn reload_on_webassembly_fails_with_reason() {
    let output = run_cargo(concat!(
        "rustc --package fixed-class --features reload --profile check -- ",
        r#"--cfg target_family="wasm" --allow explicit_builtin_cfgs_in_flags"#
    ));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success());
    assert!(
        errors.contains("dynamic libraries, which WebAssembly lacks"),
        "{errors}"
    );
}

//! Checks the symbols in the backtraces that `program.rs` prints. Profilers read the same symbols.

use std::process::Command;

/// The label of a backtrace, and the text that one of its symbols must contain.
const EXPECTED_SYMBOLS: [(&str, &str); 11] = [
    ("free default", "area__default"),
    ("free method", "circle_area__method"),
    ("block default", "Shape_draw__default"),
    ("block method", "Circle_draw__method"),
    ("block before", "Circle_prepare__before"),
    ("block after", "Circle_flush__after"),
    ("sealed default", "corners__default"),
    ("sealed method", "circle_corners__method"),
    ("reader method", "trace_read__around"),
    ("writer", "write_label__default"),
    ("pool loop", "pooled_weight__method"),
];

fn assert_methods_are_named(program: &mut Command) {
    let output = program.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    let text = String::from_utf8(output.stdout).unwrap();
    for (label, symbol) in EXPECTED_SYMBOLS {
        let sections = text.split("=== ");
        let backtraces = Vec::from_iter(sections.filter(|section| section.starts_with(label)));
        assert!(!backtraces.is_empty(), "no backtrace has label `{label}`");
        for backtrace in backtraces {
            assert!(backtrace.contains(symbol), "no `{symbol}` in {backtrace}");
        }
    }
}

#[test]
fn dev_backtraces_name_methods() {
    assert_methods_are_named(&mut Command::new(env!("CARGO_BIN_EXE_print-backtraces")));
}

#[test]
fn release_backtraces_name_methods() {
    // The assembly test's directory, so that the two share one release build of the library.
    let target_directory = concat!(env!("CARGO_TARGET_TMPDIR"), "/assembly");
    assert_methods_are_named(
        Command::new(env!("CARGO"))
            .args(["run", "--release", "--package", env!("CARGO_PKG_NAME")])
            .args(["--target-dir", target_directory])
            // Debug information would list inlined bodies, and hide an unnamed thunk.
            .env("CARGO_PROFILE_RELEASE_DEBUG", "false")
            .env("CARGO_ENCODED_RUSTFLAGS", ""),
    );
}

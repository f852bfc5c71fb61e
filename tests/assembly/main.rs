//! What the accessors in `downstream/renamed/src/probes.rs` compile to, in a release build without LTO.
#![cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use fixed_class::{CELL_SIZE, HEADER_SIZE};

static ASSEMBLY: LazyLock<String> = LazyLock::new(|| {
    let directory = concat!(env!("CARGO_TARGET_TMPDIR"), "/assembly");
    let file = format!("{directory}/probes.s");
    let output = Command::new(env!("CARGO"))
        .args([
            "rustc",
            "--release",
            "--package",
            "fixed-class-renamed",
            "--target-dir",
            directory,
        ])
        .args(["--", "-Ccodegen-units=1", &format!("--emit=asm={file}")])
        // Instrumentation, as for coverage, would add instructions.
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    fs::read_to_string(file).unwrap()
});

/// A function's instructions, but for a final `ret`.
fn instructions(function: &str) -> Vec<String> {
    let mangled = format!("6probes{}{function}", function.len());
    let lines = ASSEMBLY
        .lines()
        .skip_while(|line| !(line.contains(&mangled) && line.ends_with(':')));
    let mut body: Vec<_> = lines
        .take_while(|line| !line.starts_with(".Lfunc_end"))
        .filter(|line| line.starts_with('\t') && !line.starts_with("\t."))
        .map(|line| line.trim().replace('\t', " "))
        .collect();
    body.pop_if(|last| last.starts_with("ret"));
    body
}

fn load(index: usize) -> String {
    let offset = HEADER_SIZE + index * CELL_SIZE;
    if cfg!(target_arch = "x86_64") {
        format!("movq {offset}(%rdi), %rax")
    } else {
        format!("ldr x0, [x0, #{offset}]")
    }
}

/// The reference is two words, so the value comes in the third register.
fn store(index: usize) -> String {
    let offset = HEADER_SIZE + index * CELL_SIZE;
    if cfg!(target_arch = "x86_64") {
        format!("movq %rdx, {offset}(%rdi)")
    } else {
        format!("str x2, [x0, #{offset}]")
    }
}

#[test]
fn a_fixed_read_is_one_load() {
    assert_eq!(instructions("read_through_first_parent"), [load(0)]);
    assert_eq!(instructions("read_through_second_parent"), [load(1)]);
    assert_eq!(instructions("read_from_other_crate"), [load(2)]);
    assert_eq!(instructions("read_own"), [load(3)]);
    assert_eq!(instructions("read_in_range"), [load(5)]);
    assert!(instructions("read_unfixed").len() > 1);
}

#[test]
fn a_fixed_write_is_one_store() {
    assert_eq!(instructions("write_through_second_parent"), [store(1)]);
    assert_eq!(instructions("write_from_other_crate"), [store(2)]);
    assert_eq!(instructions("write_own"), [store(3)]);
}

#[test]
fn an_owner_adds_only_the_load_of_its_pointer() {
    let body = instructions("read_through_owner");
    assert_eq!(body.len(), 2, "{body:?}");
}

//! Finds and runs the compilers and programs that peers and generated crates need.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A file or folder of this package.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Creates and returns the folder `name` in `SPEED_BUILD_DIR`, or else in `target/speed`.
pub fn build_dir(name: &str) -> Result<PathBuf> {
    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| source("../target"), PathBuf::from);
    let root = env::var_os("SPEED_BUILD_DIR").map_or_else(|| target.join("speed"), PathBuf::from);
    let dir = std::path::absolute(root.join(name))?;
    fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
    Ok(dir)
}

/// The program that the environment variable names, or else `default` on `PATH`.
pub fn tool(variable: &str, default: &str) -> Command {
    Command::new(env::var_os(variable).unwrap_or_else(|| OsString::from(default)))
}

/// A Cargo command for the package in the folder `package`.
pub fn cargo(subcommand: &str, package: &Path, target_dir: &Path) -> Command {
    let mut cargo = tool("CARGO", "cargo");
    cargo.args([subcommand, "--quiet"]).current_dir(package);
    cargo.env("CARGO_TARGET_DIR", target_dir);
    cargo
}

/// Runs `command` to its end and returns what it printed. An error quotes its error output.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

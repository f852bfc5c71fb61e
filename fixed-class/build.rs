//! Records what a host and its plugins must have in common, for the `reload` feature.

use std::env;
use std::error::Error;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_RELOAD").is_none() {
        return Ok(());
    }
    let compiler = Command::new(env::var("RUSTC")?).arg("--version").output()?;
    let compiler = String::from_utf8(compiler.stdout)?;
    println!("cargo::rustc-env=FIXED_CLASS_COMPILER={}", compiler.trim());
    println!(
        "cargo::rustc-env=FIXED_CLASS_TARGET={}",
        env::var("TARGET")?
    );

    // Two checkouts can differ under one version number.
    println!("cargo::rerun-if-changed=src");
    let mut digest = DefaultHasher::new();
    hash_sources(Path::new("src"), &mut digest)?;
    println!(
        "cargo::rustc-env=FIXED_CLASS_SOURCE={:016x}",
        digest.finish()
    );
    Ok(())
}

fn hash_sources(path: &Path, digest: &mut DefaultHasher) -> Result<(), Box<dyn Error>> {
    if path.is_dir() {
        let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
        let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
        entries.sort();
        for entry in entries {
            hash_sources(&entry, digest)?;
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        fs::read(path)?.hash(digest);
    }
    Ok(())
}

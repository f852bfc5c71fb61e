//! Embeds the scripting language Rhai. A script reads and writes slots, defines a subclass, adds an
//! around method, and redefines a class while its instances live.
//!
//! Run it with `cargo run --example script`, or give it a script of your own after `--`.
#![forbid(unsafe_code)]

mod bridge;
mod handle;
#[cfg(test)]
mod tests;
mod values;

use std::process::ExitCode;

use fixed_class::Error;
use fixed_class::prelude::*;

/// Anything that can be hit.
#[class]
#[derive(Debug)]
pub struct Unit {
    /// What it is called.
    pub name: String,
    /// No script can remove or retype a fixed slot, so compiled code may rely on it.
    #[fixed_index(0)]
    #[slot(default = 100)]
    pub health: i64,
}

/// Deals damage, and returns the health that is left. A script's method may fail.
#[generic]
pub fn hit(unit: &mut Unit, damage: i64) -> Result<i64, Error> {
    unit.health = unit.health.saturating_sub(damage).max(0);
    Ok(unit.health)
}

/// Runs a script, and then carries on in Rust with the units that it returns.
fn play(
    source: &str,
    print: impl Fn(&str) + Clone + Send + Sync + 'static,
) -> Result<(), Box<dyn std::error::Error>> {
    for unit in bridge::run(source, print.clone())? {
        let mut unit = unit.write();
        hit(&mut unit, 10)?;
        print(&format!("after a hit from Rust: {unit:?}"));
    }
    Ok(())
}

const SKIRMISH: &str = include_str!("skirmish.rhai");

fn main() -> ExitCode {
    let source = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(&path).map_err(|e| format!("{path}: {e}").into()),
        None => Ok(SKIRMISH.to_owned()),
    };
    match source.and_then(|source| play(&source, |line| println!("{line}"))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

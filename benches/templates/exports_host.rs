//! Times loading a fixed-class plugin and getting its functions by name, with their types checked.

use std::time::Instant;

use fixed_class::{Namespace, reload};

type Function = fn(i64) -> i64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, count, path] = &arguments[..] else {
        return Err("usage: exports_host COUNT PLUGIN".into());
    };
    // A real host has the names as literals, so making them is not timed.
    let names = Vec::from_iter((0..count.parse()?).map(|at: usize| format!("function{at}")));
    let mut functions: Vec<Function> = Vec::with_capacity(names.len());

    let start = Instant::now();
    // SAFETY: the plugin was generated for this host, and shares only fixed-class with it.
    let report = unsafe { reload::load(path) }?;
    let exports = Namespace::global().lookup::<Namespace>(report.plugin)?;
    for name in &names {
        functions.push(*exports.lookup::<Function>(name)?);
    }
    let elapsed = start.elapsed();

    let checksum: i64 = functions.iter().map(|function| function(1)).sum();
    println!("plugin\t{}\t{checksum}", elapsed.as_nanos());
    Ok(())
}

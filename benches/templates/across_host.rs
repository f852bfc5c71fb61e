//! Times a loop of `across_side.rs`, which is appended to this file, for each object.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fixed_class::{Namespace, reload};

const OBJECTS: i64 = 1024;
const PASSES: i64 = 20;

type Make = fn(i64) -> Vec<Obj<Base>>;
type Pass = fn(&[Obj<Base>]) -> i64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, work, owner, caller, plugin] = &arguments[..] else {
        return Err("usage: across_host fixed|unfixed|named|call OWNER CALLER PLUGIN".into());
    };
    if owner != "alone" {
        // SAFETY: the plugin was generated for this host, with the same shared crate.
        unsafe { reload::load(plugin) }?;
    }
    let objects = match &**owner {
        "plugin" => Namespace::global().lookup::<Make>("across_plugin.make")?(OBJECTS),
        _ => make(OBJECTS),
    };
    let pass: Pass = match (&**caller, &**work) {
        ("plugin", _) => *Namespace::global().lookup(&format!("across_plugin.{work}"))?,
        (_, "fixed") => fixed,
        (_, "unfixed") => unfixed,
        (_, "named") => named,
        _ => call,
    };

    let (mut best, mut checksum) = (Duration::MAX, 0_i64);
    for _ in 0..40 {
        let start = Instant::now();
        checksum = (0..PASSES)
            .map(|_| black_box(pass)(black_box(&objects)))
            .sum();
        best = best.min(start.elapsed());
    }
    let each = best.as_nanos() as f64 / (OBJECTS * PASSES) as f64;
    println!("plugin\t{each}\t{checksum}");
    Ok(())
}

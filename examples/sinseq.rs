//! Times the `sinseq` loop of Skip Montanaro's 2001 proposal on python-dev in three ways:
//!
//! ```python
//! def sinseq(n: int) -> list[float]:
//!     l: list[float] = []
//!     for i in range(n):
//!         l.append(math.sin(i))
//!     return l
//! ```
//!
//! Run it with `cargo run --release --example sinseq`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fixed_class::{Error, Namespace, track};

type Sin = fn(f64) -> f64;
type Append = fn(&mut Vec<f64>, f64);
type Sinseq = fn(u32) -> Result<Vec<f64>, Error>;

const LENGTH: u32 = 100_000;
const RUNS: usize = 40;

fn with_lookups(n: u32) -> Result<Vec<f64>, Error> {
    let globals = Namespace::global();
    let mut list = Vec::new();
    for i in 0..n {
        let append = globals.lookup::<Append>("list.append")?;
        let sin = globals.lookup::<Sin>("math.sin")?;
        append(&mut list, sin(i.into()));
    }
    Ok(list)
}

fn with_tracking(n: u32) -> Result<Vec<f64>, Error> {
    let mut append = track!(Append, "list.append")?;
    let mut sin = track!(Sin, "math.sin")?;
    let mut list = Vec::new();
    for i in 0..n {
        append.get()?(&mut list, sin.get()?(i.into()));
    }
    Ok(list)
}

/// The floor, which would miss a rebinding during the loop.
fn with_locals(n: u32) -> Result<Vec<f64>, Error> {
    let globals = Namespace::global();
    let append = *globals.lookup::<Append>("list.append")?;
    let sin = *globals.lookup::<Sin>("math.sin")?;
    let mut list = Vec::new();
    for i in 0..n {
        append(&mut list, sin(i.into()));
    }
    Ok(list)
}

fn main() -> Result<(), Error> {
    let globals = Namespace::global();
    globals.bind("math", Namespace::new())?;
    globals.bind("math.sin", f64::sin as Sin)?;
    globals.bind("list", Namespace::new())?;
    globals.bind("list.append", Vec::push as Append)?;

    let expected: Vec<f64> = (0..LENGTH).map(|i| f64::from(i).sin()).collect();
    let ways: [(&str, Sinseq); 3] = [
        ("lookups", with_lookups),
        ("tracking", with_tracking),
        ("locals", with_locals),
    ];
    println!("sinseq({LENGTH}), best of {RUNS} runs");
    for (name, sinseq) in ways {
        let mut best = Duration::MAX;
        for _ in 0..RUNS {
            let start = Instant::now();
            let list = sinseq(black_box(LENGTH))?;
            best = best.min(start.elapsed());
            assert!(list == expected, "wrong result with {name}");
        }
        let each = best.as_secs_f64() * 1e9 / f64::from(LENGTH);
        println!("{name:>8}: {each:6.1} ns per element");
    }
    Ok(())
}

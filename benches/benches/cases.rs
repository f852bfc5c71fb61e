//! The table's timed cases under divan, which shows the spread of each one's time per pass.

use std::fmt;

use benches::row::{Source, WorkloadFactory};
use benches::rows;
use benches::workload::{Passes, Workload};
use divan::Bencher;
use divan::counter::ItemsCount;

fn main() {
    divan::main();
}

struct Timed {
    row: &'static str,
    case: &'static str,
    factory: WorkloadFactory,
}

impl fmt::Display for Timed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.row, self.case)
    }
}

fn list_timed_cases() -> Vec<Timed> {
    let mut timed = Vec::new();
    for row in rows::list_rows() {
        for case in row.cases {
            if let Source::Timed(factory) = case.source {
                let (row, case) = (row.name, case.name);
                timed.push(Timed { row, case, factory });
            }
        }
    }
    timed
}

// One pass to a sample: with more, divan would prepare several staged passes before it ran any.
#[divan::bench(args = list_timed_cases(), sample_size = 1, sample_count = 2000, max_time = 1)]
fn pass(bencher: Bencher, timed: &Timed) {
    let Workload { operations, passes } = timed.factory.create_workload();
    let bencher = bencher.counter(ItemsCount::new(operations));
    match passes {
        Passes::Repeated(pass) => bencher.bench_local(pass),
        Passes::Staged(prepare) => bencher.with_inputs(prepare).bench_local_refs(|pass| pass()),
    }
}

//! The inputs, the loops and the clock that all Rust implementations share.
//!
//! The `peers` package includes this file too, so it depends on nothing but std.

use std::collections::HashMap;
use std::hint::black_box;
use std::io;
use std::time::{Duration, Instant};

/// How many objects a pass visits.
pub const OBJECTS: usize = 1024;

/// A branch predictor can learn the order of [`OBJECTS`] shuffled classes, but not of this many.
pub const MANY: usize = 65_536;

/// How many slots a wide class has.
pub const WIDE: usize = 300;

/// The slots of the classes that are read by name. The small class has the first four.
#[rustfmt::skip]
pub const SLOT_NAMES: [&str; 32] = [
    "id", "mass", "speed", "health", "x", "y", "z", "angle", "armor", "level", "score", "owner",
    "target", "radius", "energy", "shield", "ammo", "fuel", "team", "age", "cooldown", "damage",
    "range", "weight", "height", "width", "depth", "stamina", "charge", "priority", "flags",
    "experience",
];

/// Long enough to hide the clock's cost, short enough to fit between interruptions.
const SHORTEST_ROUND: Duration = Duration::from_micros(500);

/// Runs the timed operations once, and returns a checksum on which a row's cases must agree.
pub type Pass = Box<dyn FnMut() -> i64>;

/// The code that a case times.
pub struct Workload {
    /// How many operations one pass performs.
    pub operations: usize,
    /// Where the passes come from.
    pub passes: Passes,
}

/// Whether a pass can run again.
pub enum Passes {
    /// One pass, run back to back.
    Repeated(Pass),
    /// An untimed step that prepares a pass for a single run.
    Staged(Box<dyn FnMut() -> Pass>),
}

/// A count of one method's calls.
///
/// The padding keeps neighbours out of one vector store, whose latency would be all that is timed.
#[derive(Default)]
#[repr(align(16))]
pub struct Counter(pub i64);

/// A counter for each of five methods, so that no method waits for another's store.
pub type Counters = [Counter; 5];

/// What one round measured.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Nanoseconds per operation, or bytes.
    pub value: f64,
    /// What the measured code computed, if it computes anything.
    pub checksum: Option<i64>,
}

impl Workload {
    /// Times `pass`, which performs `operations` operations on `state`.
    pub fn repeat<S: 'static>(
        operations: usize,
        mut state: S,
        mut pass: impl FnMut(&mut S) -> i64 + 'static,
    ) -> Self {
        let passes = Passes::Repeated(Box::new(move || pass(black_box(&mut state))));
        Self { operations, passes }
    }

    /// Times `pass` on a fresh state each time. Making and dropping the state are not timed.
    pub fn staged<S: 'static>(
        operations: usize,
        mut prepare: impl FnMut() -> S + 'static,
        pass: impl Fn(&mut S) -> i64 + Copy + 'static,
    ) -> Self {
        let passes = Passes::Staged(Box::new(move || {
            let mut state = prepare();
            Box::new(move || pass(black_box(&mut state)))
        }));
        Self { operations, passes }
    }

    /// Times the sum of `read` over `objects`.
    pub fn sum<T: 'static>(objects: Vec<T>, read: impl Fn(&T) -> i64 + 'static) -> Self {
        Self::repeat(objects.len(), objects, move |objects| {
            objects.iter().map(&read).sum()
        })
    }

    /// [`sum`](Self::sum) on two threads at once, over the same objects. It times one thread's share.
    pub fn sum_on_two_threads<T: Sync + 'static>(
        objects: Vec<T>,
        read: impl Fn(&T) -> i64 + Sync + 'static,
    ) -> Self {
        // Enough to hide the start of a thread.
        const REPEATS: usize = 2048;
        Self::repeat(REPEATS * objects.len(), objects, move |objects| {
            let once = |_| black_box(&*objects).iter().map(&read).sum::<i64>();
            let share = || (0..REPEATS).map(once).sum::<i64>();
            std::thread::scope(|scope| {
                let other = scope.spawn(share);
                share() + other.join().expect("the other thread panicked")
            })
        })
    }

    /// Times writing each object's index into it. The checksum is `read` of the last one.
    pub fn write<T: 'static>(
        objects: Vec<T>,
        write: impl Fn(&mut T, i64) + 'static,
        read: impl Fn(&T) -> i64 + 'static,
    ) -> Self {
        Self::repeat(objects.len(), objects, move |objects| {
            for (object, index) in objects.iter_mut().zip(0..) {
                write(object, index);
            }
            black_box(objects).last().map_or(0, &read)
        })
    }

    /// Times `call` on each object. The checksum is the sum of its results and of the counters.
    pub fn counted<T: 'static>(
        objects: Vec<T>,
        call: impl Fn(&T, &mut Counters) -> i64 + 'static,
    ) -> Self {
        Self::repeat(objects.len(), objects, move |objects| {
            let mut counters = Counters::default();
            let hidden = black_box(&mut counters);
            let results: i64 = objects.iter().map(|object| call(object, hidden)).sum();
            results + counters.iter().map(|counter| counter.0).sum::<i64>()
        })
    }

    /// Times `run_loop` on each object and 64 inputs. One iteration of its loop is one operation.
    pub fn sum_loops<T: 'static>(
        objects: Vec<T>,
        run_loop: impl Fn(&mut T, &[i64]) -> i64 + 'static,
    ) -> Self {
        let inputs: Vec<i64> = (0..64).map(|index| index * 5 % 17 - 8).collect();
        let operations = objects.len() * inputs.len();
        Self::repeat(operations, (objects, inputs), move |(objects, inputs)| {
            let results = objects.iter_mut().map(|object| run_loop(object, inputs));
            results.sum()
        })
    }

    /// Times making an object from each index, hiding it, reading it and dropping it.
    pub fn create<T>(
        make: impl Fn(i64) -> T + 'static,
        read: impl Fn(&T) -> i64 + 'static,
    ) -> Self {
        Self::repeat(OBJECTS, OBJECTS as i64, move |&mut count| {
            (0..count).map(|index| read(black_box(&make(index)))).sum()
        })
    }

    /// Runs one short round. The batches that turn out too short serve as its warm-up.
    pub fn round(&mut self) -> Sample {
        let mut count = 1;
        loop {
            let (elapsed, checksum) = match &mut self.passes {
                Passes::Repeated(pass) => time(count, pass),
                Passes::Staged(prepare) => (0..count)
                    .map(|_| time(1, &mut prepare()))
                    .fold((Duration::ZERO, 0), |all, one| (all.0 + one.0, one.1)),
            };
            if elapsed >= SHORTEST_ROUND {
                return Sample {
                    value: elapsed.as_nanos() as f64 / (count * self.operations) as f64,
                    checksum: Some(checksum),
                };
            }
            count *= 2;
        }
    }
}

fn time(count: usize, pass: &mut Pass) -> (Duration, i64) {
    let mut checksum = 0;
    let start = Instant::now();
    for _ in 0..count {
        checksum = black_box(pass());
    }
    (start.elapsed(), checksum)
}

/// One object for each index below [`OBJECTS`].
pub fn objects<T>(make: impl FnMut(i64) -> T) -> Vec<T> {
    (0..OBJECTS as i64).map(make).collect()
}

/// `count` objects, each made from its class number (0 to 7) and its index.
///
/// The Lisp and C++ peers use the same generator, so a seed gives the same order everywhere.
pub fn shuffled<T>(count: usize, seed: u32, mut make: impl FnMut(usize, i64) -> T) -> Vec<T> {
    let mut state = seed;
    let next = |index| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        make(black_box(state >> 29) as usize, index)
    };
    (0..count as i64).map(next).collect()
}

/// One object for each index, beside the name to read from it: the first `slots` names in turn.
pub fn named<T>(slots: usize, make: impl FnMut(i64) -> T) -> Vec<(T, &'static str)> {
    named_from(&SLOT_NAMES[..slots], make)
}

/// [`named`], with other names.
pub fn named_from<T>(
    names: &[&'static str],
    mut make: impl FnMut(i64) -> T,
) -> Vec<(T, &'static str)> {
    objects(|index| (make(index), names[index as usize % names.len()]))
}

/// The slots of the wide class that is read by name.
pub fn wide_names() -> Vec<&'static str> {
    let name = |n| &*format!("{}_{}", SLOT_NAMES[n % 32], n / 32).leak();
    (0..WIDE).map(name).collect()
}

/// Answers each case name on standard input with one round: `name<TAB>ns<TAB>checksum`.
pub fn serve(make: impl Fn(&str) -> Option<Workload>) -> io::Result<()> {
    let mut workloads = HashMap::new();
    for name in io::stdin().lines() {
        let name = name?;
        let workload = workloads.entry(name.clone()).or_insert_with(|| make(&name));
        let unknown = || io::Error::other(format!("no case is named {name}"));
        let sample = workload.as_mut().ok_or_else(unknown)?.round();
        let checksum = sample.checksum.map(|checksum| checksum.to_string());
        println!("{name}\t{}\t{}", sample.value, checksum.unwrap_or_default());
    }
    Ok(())
}

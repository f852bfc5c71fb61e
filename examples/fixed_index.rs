//! The class `foo` from Franz's article on fixed-index slots in Allegro CL: its slot vector, and
//! what each way of reading a slot costs.
//!
//! Run it with `cargo run --release --example fixed_index`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fixed_class::prelude::*;

#[class]
struct Foo {
    #[fixed_index(2)]
    pub a: i64,
    #[fixed_index(3)]
    #[slot(reader = foo_b)]
    pub b: i64,
    pub c: i64,
}

/// Its wrapper has methods. They leave the accessor `b()` as fast as it was.
#[class(extends(Foo))]
struct Checked {}

#[methods]
impl Checked {
    #[before(foo_b)]
    fn is_in_order(&self) {
        assert!(self.a <= self.b);
    }

    #[around(foo_b)]
    fn at_least_zero(&self, next: Next) -> &i64 {
        next.call(self).max(&0)
    }
}

struct Plain {
    a: i64,
}

static A: SlotKey<i64> = SlotKey::new("a");

const READS: i64 = 10_000_000;
const ROUNDS: usize = 5;

/// The best time of a few rounds. The object is hidden from the optimiser before every read, and
/// every value is used, so no read can be left out.
#[inline(never)]
fn time<T: ?Sized>(object: &T, read: impl Fn(&T) -> i64) -> Duration {
    let round = |_| {
        let start = Instant::now();
        let sum: i64 = (0..READS).map(|_| read(black_box(object))).sum();
        let elapsed = start.elapsed();
        assert_eq!(sum, READS * read(object));
        elapsed
    };
    (0..ROUNDS).map(round).min().expect("there are rounds")
}

fn main() {
    let (instance, plain) = (Foo::new(1, 2, 3), Box::new(Plain { a: 1 }));
    let checked: Obj<Foo> = Checked::new(1, 2, 3).upcast();
    println!("{}\n", instance.class().diagram());

    // Both are read through their owner, a `Box` or an `Obj`, as a program would hold them.
    let floor = time(&plain, |plain| plain.a);
    let rows = [
        ("plain struct", "plain.a", floor),
        ("fixed accessor", "foo.a()", time(&instance, |it| *it.a())),
        ("unfixed accessor", "foo.c()", time(&instance, |it| *it.c())),
        ("wrapper", "foo_b(&foo)", time(&instance, |it| *foo_b(it))),
        (
            "  with 2 methods",
            "foo_b(&foo)",
            time(&checked, |it| *foo_b(it)),
        ),
        (
            "key",
            "A.get(&foo)",
            time(&instance, |it| *A.get(it).unwrap()),
        ),
        (
            "name",
            "foo.slot(name)",
            time(&instance, |it| *it.slot(black_box("a")).unwrap()),
        ),
    ];

    println!("Ten million reads, best of {ROUNDS} rounds:");
    for (way, code, time) in rows {
        let (ms, ratio) = (time.as_secs_f64() * 1e3, time.div_duration_f64(floor));
        println!("  {way:<18}{code:<16}{ms:>8.1} ms{ratio:>7.2}x");
    }
    if cfg!(debug_assertions) {
        println!("\nThis is a debug build; add --release for figures that mean something.");
    }
}

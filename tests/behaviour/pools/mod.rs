//! `Pool`, its keys and its iterators.

mod calls;
mod iteration;
mod keys;
mod migration;
mod panics;
mod parallel;
mod random;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use fixed_class::Pool;
use fixed_class::prelude::*;

#[class]
#[derive(Clone, Debug)]
pub struct Unit {
    pub id: i64,
}

#[class]
pub struct Winged {
    #[slot(default = 2)]
    pub wings: u8,
}

#[class(extends(Unit))]
#[derive(Clone, Debug)]
pub struct Archer {
    pub arrows: u32,
}

#[class(extends(Archer, Winged))]
#[derive(Clone, Debug)]
pub struct Cupid {}

/// The IDs 0 to `count`, as units, archers and cupids in turn.
fn army(count: i64) -> Pool<Unit> {
    let soldier = |id| -> Obj<Unit> {
        match id % 3 {
            0 => Unit::new(id),
            1 => Archer::new(id, 10).upcast(),
            _ => Cupid::new(id, 1).upcast(),
        }
    };
    (0..count).map(soldier).collect()
}

fn ids(pool: &Pool<Unit>) -> Vec<i64> {
    pool.values().map(|unit| *unit.id()).collect()
}

/// Counts its tokens that are alive. A second drop of one takes the count too low.
#[derive(Clone, Copy)]
struct Census(&'static AtomicIsize);

/// Wider than a cell, so that a single index boxes it.
#[derive(Debug)]
pub struct Token {
    alive: &'static AtomicIsize,
    panics: bool,
}

impl Census {
    fn new() -> Self {
        Self(crate::leak(AtomicIsize::new(0)))
    }

    fn token(self, panics: bool) -> Token {
        self.0.fetch_add(1, Relaxed);
        Token {
            alive: self.0,
            panics,
        }
    }

    fn alive(self) -> isize {
        self.0.load(Relaxed)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Census(self.alive).token(self.panics)
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.panics == other.panics
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.alive.fetch_sub(1, Relaxed);
        if self.panics {
            quiet_panic();
        }
    }
}

fn quiet_panic() -> ! {
    resume_unwind(Box::new("on purpose"))
}

fn panics<T>(work: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

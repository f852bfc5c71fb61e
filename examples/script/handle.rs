//! A unit, as a script holds it.
//!
//! A script may keep any value for good, and a method has only a borrow of its unit and of `next`.
//! So those stay in a scoped thread-local, and the script gets a ticket for them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fixed_class::{Error, Shared};
use scoped_tls_hkt::scoped_thread_local;

use crate::Unit;

#[derive(Clone)]
pub enum Handle {
    Owned(Shared<Unit>),
    /// Good while the method that was given it is the innermost one that runs.
    Lent {
        ticket: u64,
    },
}

type CallNext<'a> = dyn Fn(&mut Unit, i64) -> Result<i64, Error> + 'a;

scoped_thread_local!(static mut LOAN: for<'a> (u64, &'a mut Unit, &'a CallNext<'a>));

impl Handle {
    pub fn lend<R>(unit: &mut Unit, next: &CallNext<'_>, work: impl FnOnce(Self) -> R) -> R {
        static TICKETS: AtomicU64 = AtomicU64::new(0);
        let ticket = TICKETS.fetch_add(1, Relaxed);
        LOAN.set((ticket, unit, next), || work(Self::Lent { ticket }))
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut Unit) -> Result<R, Error>) -> Result<R, Error> {
        match self {
            // Waiting would be a deadlock if a method or a migration of this unit is the caller.
            Self::Owned(unit) => match unit.try_write() {
                Some(mut unit) => work(&mut unit),
                None => Err(Error::custom(
                    "the unit is in use; a method or a migration reaches it through its own parameter",
                )),
            },
            Self::Lent { .. } => self.with_loan(|unit, _| work(unit)),
        }
    }

    pub fn call_next(&self, damage: i64) -> Result<i64, Error> {
        self.with_loan(|unit, next| next(unit, damage))
    }

    fn with_loan<R>(
        &self,
        work: impl FnOnce(&mut Unit, &CallNext<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let expired = || {
            Err(Error::custom(
                "the unit is not the parameter of the method that is running",
            ))
        };
        match *self {
            Self::Lent { ticket } if LOAN.is_set() => LOAN.with(|(present, unit, next)| {
                if present == ticket {
                    work(unit, next)
                } else {
                    expired()
                }
            }),
            _ => expired(),
        }
    }
}

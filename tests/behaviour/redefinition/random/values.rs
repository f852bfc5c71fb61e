//! Slot types of every shape, each of which stands for a number and counts its lives.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;

#[derive(Default)]
struct Census {
    made: u64,
    alive: BTreeSet<u64>,
    /// These have no room for a serial number.
    zero_sized: usize,
}

thread_local! {
    static CENSUS: RefCell<Census> = RefCell::default();
}

/// How many counted values this thread has made and not dropped.
pub fn alive() -> usize {
    CENSUS.with_borrow(|census| census.alive.len() + census.zero_sized)
}

#[derive(Debug)]
pub struct Life(u64);

impl Life {
    fn new() -> Self {
        CENSUS.with_borrow_mut(|census| {
            census.made += 1;
            census.alive.insert(census.made);
            Self(census.made)
        })
    }

    fn check(&self) {
        assert!(
            CENSUS.with_borrow(|census| census.alive.contains(&self.0)),
            "used after its drop"
        );
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        assert!(
            CENSUS.with_borrow_mut(|census| census.alive.remove(&self.0)),
            "dropped twice"
        );
    }
}

pub trait Value: Any + Clone + Debug + PartialEq + Send + Sync {
    fn new(number: u8) -> Self;
    fn number(&self) -> u8;
}

macro_rules! values {
    ($($ty:ident: |$number:pat_param| $new:expr, |$this:pat_param| $read:expr;)*) => {$(
        impl Value for $ty {
            fn new($number: u8) -> Self {
                $new
            }

            fn number(&self) -> u8 {
                assert!(std::ptr::from_ref(self).is_aligned());
                let $this = self;
                $read
            }
        }

        impl Clone for $ty {
            fn clone(&self) -> Self {
                Self::new(self.number())
            }
        }

        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                self.number() == other.number()
            }
        }
    )*};
}

#[derive(Debug)]
pub struct Byte(u8);
#[derive(Debug)]
pub struct Heap(Box<(Life, u8)>);
#[derive(Debug)]
pub struct Wide(Life, [u8; 37]);
#[derive(Debug)]
#[repr(align(64))]
pub struct Aligned(Life, u8);
#[derive(Debug)]
pub struct Nothing(());

values! {
    Byte: |number| Self(number), |this| this.0;
    Heap: |number| Self(Box::new((Life::new(), number))), |this| {
        this.0.0.check();
        this.0.1
    };
    Wide: |number| Self(Life::new(), [number; 37]), |this| {
        this.0.check();
        assert_eq!(this.1, [this.1[0]; 37]);
        this.1[0]
    };
    Aligned: |number| Self(Life::new(), number), |this| {
        this.0.check();
        this.1
    };
    Nothing: |_| {
        CENSUS.with_borrow_mut(|census| census.zero_sized += 1);
        Self(())
    }, |_| 0;
}

impl Drop for Nothing {
    fn drop(&mut self) {
        CENSUS.with_borrow_mut(|census| {
            census.zero_sized = census.zero_sized.checked_sub(1).expect("dropped twice")
        });
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Byte,
    Heap,
    Wide,
    Aligned,
    Nothing,
}

impl Kind {
    pub const ALL: [Self; 5] = [
        Self::Byte,
        Self::Heap,
        Self::Wide,
        Self::Aligned,
        Self::Nothing,
    ];

    /// What a value that was made from `number` reads as.
    pub fn holds(self, number: u8) -> u8 {
        if self == Self::Nothing { 0 } else { number }
    }
}

/// Evaluates an expression with `$T` as the type of a [`Kind`].
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T, $body, Byte Heap Wide Aligned Nothing)
    };
    ($kind:expr, $T:ident, $body:expr, $($name:ident)*) => {
        match $kind {$(
            values::Kind::$name => {
                type $T = values::$name;
                $body
            }
        )*}
    };
}
pub(super) use with_type;

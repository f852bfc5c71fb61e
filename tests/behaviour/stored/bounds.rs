//! The serde bounds of a generic class, and `#[serde_as]`.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;

use fixed_class::prelude::*;
use serde::{Deserialize, Serialize};
use serde_with::{DisplayFromStr, serde_as};

use super::{assert_round_trip, reloaded, slots_json};

/// Implements neither serde trait.
#[derive(Debug, Default)]
pub struct Metres;

#[test]
fn parameter_of_skipped_slots_needs_no_bound() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    struct Distance<T, Unit: Default> {
        pub value: T,
        #[serde(skip)]
        pub unit: Unit,
        pub marker: PhantomData<Unit>,
    }
    let distance = Distance::new(3_u8, Metres, PhantomData);
    assert_eq!(slots_json(&distance), r#"{"value":3,"marker":null}"#);
    assert_round_trip(&distance);
}

pub trait Measure {
    type Value: Debug + Send + Sync;
}

impl Measure for Metres {
    type Value = u16;
}

#[test]
fn explicit_bounds_replace_inferred_ones() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(bound(
        serialize = "M::Value: Serialize",
        deserialize = "M::Value: Deserialize<'de>"
    ))]
    struct Reading<M: Measure> {
        pub value: M::Value,
    }
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    struct Series<M: Measure> {
        #[serde(bound = "M::Value: Serialize + serde::de::DeserializeOwned")]
        pub values: Vec<M::Value>,
    }
    assert_round_trip(&Reading::<Metres>::new(7));
    assert_round_trip(&Series::<Metres>::new(vec![1, 2]));
}

#[test]
fn serde_as_converts_slots() {
    #[serde_as]
    #[class]
    #[derive(Serialize, Deserialize)]
    struct SparseGrid {
        #[serde_as(as = "Vec<(_, _)>")]
        pub cells: BTreeMap<(u8, u8), u8>,
        #[serde_as(as = "Option<DisplayFromStr>")]
        pub seed: Option<u64>,
    }
    let grid = SparseGrid::new([((1, 2), 3)].into(), Some(9));
    assert_eq!(slots_json(&grid), r#"{"cells":[[[1,2],3]],"seed":"9"}"#);
    for copy in reloaded(&grid) {
        assert_eq!((copy.cells(), copy.seed()), (grid.cells(), grid.seed()));
    }
}

use fixed_class::prelude::*;
use fixed_class::{Graph, Pool, Weak, explain};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::counting::{assert_flat, bytes_requested};

#[class]
#[derive(Serialize, Deserialize)]
#[serde(rename = "C")]
pub struct Crate {
    #[serde(default)]
    pub within: Pool<Crate>,
}

const HUGE: &[u8] = b"\xff\xff\xff\xff\x0f";
const LITTLE: usize = 4096;

/// Through a reader too, which cannot tell that a length is more than the input has left.
#[track_caller]
fn assert_refused_cheaply<T: DeserializeOwned>(parts: &[&[u8]]) {
    let bytes = parts.concat();
    let open = || {
        assert!(postcard::from_bytes::<T>(&bytes).is_err());
        assert!(postcard::from_io::<T, _>((&bytes[..], &mut [0; 64])).is_err());
    };
    open();
    let requested = bytes_requested(open);
    assert!(requested < LITTLE, "{requested} bytes");
}

#[test_fork::test]
fn a_huge_length_or_index_in_a_file_costs_no_memory() {
    let pool = assert_refused_cheaply::<Pool<Crate>>;
    pool(&[HUGE]);
    pool(&[b"\x00", HUGE]);
    pool(&[b"\x00\x01", HUGE, b"\x01"]);
    pool(&[b"\x01\x0c4000000000v1\x01\x01C\x00\x00"]);
    pool(&[b"\x01\x030v1\x01\x01C\x01\x06within", HUGE]);
    assert_refused_cheaply::<Obj<Crate>>(&[b"\x01\x01C", HUGE]);
    assert_refused_cheaply::<Graph<()>>(&[HUGE]);
    assert_refused_cheaply::<Graph<Weak<Crate>>>(&[b"\x00\x01", HUGE]);
}

#[test_fork::test]
fn loads_that_fail_half_way_keep_nothing() {
    let inner = Pool::from_iter([Crate::inline(Pool::new())]);
    let pool = Pool::<Crate>::from_iter([Crate::inline(Pool::new()), Crate::inline(inner)]);
    let bytes = postcard::to_stdvec(&pool).unwrap();
    assert_flat(5000, |cycle| {
        let end = cycle as usize % (bytes.len() + 1);
        let loaded = explain(|| postcard::from_bytes::<Pool<Crate>>(&bytes[..end]));
        assert_eq!(loaded.is_ok(), end == bytes.len());
    });
}

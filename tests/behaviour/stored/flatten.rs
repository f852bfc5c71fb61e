//! Instances in `#[serde(flatten)]` fields.

use std::collections::BTreeMap;

use fixed_class::prelude::*;
use serde::{Deserialize, Serialize};

use super::load;

#[class(was = "Hound")]
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename = "dog")]
pub struct Dog {
    pub legs: u8,
}

#[class(extends(Dog))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Puppy {}

#[derive(Debug, Serialize, Deserialize)]
struct Position {
    x: i32,
}

#[derive(Debug, Serialize, Deserialize)]
struct Flattened<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

#[track_caller]
fn assert_flattened_round_trip<A, B>(first: A, second: B)
where
    Flattened<A, B>: std::fmt::Debug + Serialize + serde::de::DeserializeOwned,
{
    let value = Flattened { first, second };
    let loaded: Flattened<A, B> = load(&serde_json::to_string(&value).unwrap());
    assert_eq!(format!("{loaded:?}"), format!("{value:?}"));
}

#[test]
fn flattened_instance_takes_only_its_own_entry() {
    assert_flattened_round_trip(Dog::new(4), Position { x: 1 });
    assert_flattened_round_trip(Position { x: 1 }, Dog::inline(4));
    assert_flattened_round_trip(Dog::new(4), BTreeMap::from([("legs".to_owned(), 1)]));
    assert_flattened_round_trip(Puppy::new(3).upcast::<Dog>(), Dog::new(4));
    assert_flattened_round_trip(None::<Obj<Dog>>, Position { x: 1 });
}

#[test]
fn flattened_instance_loads_under_earlier_name_and_after_later_definitions() {
    type Pair = Flattened<Obj<Dog>, Position>;
    assert_eq!(
        load::<Pair>(r#"{"x": 1, "Hound": {"legs": 4}}"#)
            .first
            .legs(),
        &4
    );
    for index in 0..10 {
        let class = Class::define(format!("Breed{index}"));
        let class = class.parents([Class::of::<Dog>()]).commit().unwrap();
        let json = format!(r#"{{"Breed{index}": {{"legs": 4}}, "x": 1}}"#);
        assert_eq!(load::<Pair>(&json).first.class(), class);
    }
}

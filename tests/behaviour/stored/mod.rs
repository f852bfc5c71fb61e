//! Saving and loading through serde.
#![forbid(unsafe_code)]
#![deny(unused_imports)]

mod attributes;
mod bad_input;
mod bounds;
mod flatten;
mod flattened_slots;
mod format_1;
mod format_errors;
mod graphs;
mod model;
mod older_files;
mod pools;
mod redefined;
mod round_trips;

use std::fmt::Debug;

use fixed_class::{ErrorKind, explain};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The value as it comes back from JSON, from JSON with its keys sorted, and from postcard.
#[track_caller]
fn reloaded<T: Serialize + DeserializeOwned>(value: &T) -> [T; 3] {
    let (json, bytes) = (
        serde_json::to_string(value).unwrap(),
        postcard::to_stdvec(value).unwrap(),
    );
    [
        load(&json),
        serde_json::from_value(serde_json::to_value(value).unwrap()).unwrap(),
        explain(|| postcard::from_bytes(&bytes)).unwrap(),
    ]
}

#[track_caller]
fn assert_round_trip<T: Serialize + DeserializeOwned + Debug>(value: &T) {
    for copy in reloaded(value) {
        assert_eq!(format!("{copy:?}"), format!("{value:?}"));
    }
}

#[track_caller]
fn load<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap()
}

/// The inner map of an instance's JSON.
fn slots_json(instance: &impl Serialize) -> String {
    let json = serde_json::to_string(instance).unwrap();
    json[json.find(":{").unwrap() + 1..json.len() - 1].to_owned()
}

/// Both the format's own error and the explained one must have each of `words`.
#[track_caller]
fn assert_fails<T>(work: impl Fn() -> serde_json::Result<T>, kind: ErrorKind, words: &[&str]) {
    let (plain, explained) = (
        work().err().expect("an error"),
        explain(work).err().unwrap(),
    );
    assert_eq!(explained.kind(), kind, "{explained}");
    for message in [plain.to_string(), explained.to_string()] {
        assert!(
            words.iter().all(|word| message.contains(word)),
            "not all of {words:?} in: {message}"
        );
    }
}

#[track_caller]
fn assert_refused<T: DeserializeOwned>(json: &str, kind: ErrorKind, words: &[&str]) {
    assert_fails(|| serde_json::from_str::<T>(json), kind, words);
}

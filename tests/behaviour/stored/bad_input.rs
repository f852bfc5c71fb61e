use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fixed_class::ErrorKind::*;
use fixed_class::prelude::*;
use fixed_class::{Error, explain};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{assert_fails, assert_refused, assert_round_trip};

#[class(abstract)]
#[derive(Debug, Serialize, Deserialize)]
pub struct Pet {
    pub name: String,
}

#[class(extends(Pet))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Parrot {
    pub words: u8,
    pub friend: Option<Obj<Pet>>,
}

#[class]
#[derive(Debug, Serialize, Deserialize)]
pub struct Pebble {}

fn flock(count: usize) -> Obj<Pet> {
    let add = |friend, _| Some(Parrot::new("Polly".into(), 3, friend).upcast());
    (0..count).fold(None, add).unwrap()
}

#[test]
fn a_wrong_class_is_named() {
    let refused = assert_refused::<Obj<Pet>>;
    refused(
        r#"{"zoo::Parot": {}}"#,
        MissingClass,
        &["`zoo::Parot`", "`Parrot`"],
    );
    refused(r#"{"Pebble": {}}"#, UnrelatedClass, &["`Pebble`", "`Pet`"]);
    refused(r#"{"Pet": {"name": ""}}"#, AbstractClass, &["`Pet`"]);
    for name in ["", "::", ">", "<>", "a<", "->", "é<é>>", "Parrot<u8>"] {
        refused(&format!(r#"{{"{name}": {{}}}}"#), MissingClass, &[name]);
    }
}

#[test]
fn a_missing_or_mistyped_slot_is_named() {
    let refused = assert_refused::<Obj<Pet>>;
    refused(
        r#"{"Parrot": {"name": ""}}"#,
        MissingValue,
        &["`Parrot`", "`words`"],
    );
    refused(
        r#"{"Parrot": {"words": 300}}"#,
        Serde,
        &["`Parrot`", "`words`", "300", "line 1"],
    );
    let nested = r#"{"Parrot": {"friend": {"Parrot": {"name": 1}}}}"#;
    refused(
        nested,
        Serde,
        &[
            "slot `friend` of class `Parrot`: slot `name` of class `Parrot`",
            "a string",
        ],
    );
}

#[test]
fn a_wrong_shape_says_what_was_expected() {
    let refused = assert_refused::<Obj<Pet>>;
    refused("[]", Serde, &["a map from the name of a `Pet` class"]);
    refused("{}", Serde, &["a map from the name of a `Pet` class"]);
    refused(
        r#"{"Parrot": [1]}"#,
        Serde,
        &["the slots of class `Parrot`"],
    );
    refused(
        r#"{"Parrot": {"name": "", "words": 1}, "friend": null}"#,
        Serde,
        &["`friend`", "sibling"],
    );
}

#[test]
fn input_that_is_cut_off_anywhere_is_an_error() {
    let (json, bytes) = (
        serde_json::to_vec(&flock(2)).unwrap(),
        postcard::to_stdvec(&flock(2)).unwrap(),
    );
    for end in 0..json.len() {
        let error = serde_json::from_slice::<Obj<Pet>>(&json[..end]).unwrap_err();
        assert!(error.to_string().contains("EOF"), "{error}");
    }
    let from_bytes = |end| {
        explain(|| postcard::from_bytes::<Obj<Pet>>(&bytes[..end]))
            .unwrap_err()
            .to_string()
    };
    for end in 0..bytes.len() {
        assert!(
            from_bytes(end).contains("end of buffer"),
            "{}",
            from_bytes(end)
        );
    }
    assert!(
        from_bytes(bytes.len() - 1).starts_with("slot `friend` of class `Parrot`: slot `friend`")
    );
}

#[test]
fn a_cut_within_a_slots_own_lists_and_enums_is_named_too() {
    #[derive(Debug, Serialize, Deserialize)]
    pub enum Trick {
        Sit,
        Say(String),
        Fly(u8, u8),
        Count { to: Option<u32> },
    }
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Act {
        pub tricks: Vec<Trick>,
    }

    let count = Trick::Count { to: Some(300) };
    let act = Act::new(vec![
        Trick::Sit,
        Trick::Say("hi".into()),
        Trick::Fly(1, 2),
        count,
    ]);
    assert_round_trip(&act);
    let bytes = postcard::to_stdvec(&act).unwrap();
    let value = postcard::to_stdvec(act.tricks()).unwrap();
    for end in bytes.len() - value.len()..bytes.len() {
        let error = explain(|| postcard::from_bytes::<Obj<Act>>(&bytes[..end])).unwrap_err();
        let message = error.to_string();
        assert!(
            message.starts_with("slot `tricks`") && message.contains("end of buffer"),
            "{message}"
        );
    }
}

#[test]
fn damaged_bytes_never_panic() {
    let (bytes, mut random) = (
        postcard::to_stdvec(&flock(3)).unwrap(),
        fastrand::Rng::with_seed(1),
    );
    let loads = (0..2000).filter(|_| {
        let mut bytes = bytes.clone();
        let at = random.usize(..bytes.len());
        bytes[at] = random.u8(..);
        postcard::from_bytes::<Obj<Pet>>(&bytes).is_ok()
    });
    assert!((1..2000).contains(&loads.count()));
}

#[test]
fn nesting_is_limited_alike_for_saving_and_loading() {
    let bytes = postcard::to_stdvec(&flock(128)).unwrap();
    assert_eq!(
        postcard::to_stdvec(&postcard::from_bytes::<Obj<Pet>>(&bytes).unwrap()).unwrap(),
        bytes
    );
    assert_eq!(
        explain(|| postcard::to_stdvec(&flock(129)))
            .unwrap_err()
            .kind(),
        LimitExceeded
    );

    let mut level = postcard::to_stdvec(&flock(1)).unwrap();
    *level.last_mut().unwrap() = 1;
    let endless = level.repeat(100_000);
    assert_eq!(
        explain(|| postcard::from_bytes::<Obj<Pet>>(&endless))
            .unwrap_err()
            .kind(),
        LimitExceeded
    );
    assert_round_trip(&flock(2));
}

#[test]
fn a_save_that_fails_deep_within_names_each_slot_on_the_way() {
    #[class(extends(Pet))]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Magpie {
        pub hoard: std::collections::BTreeMap<(u8, u8), u8>,
    }

    let magpie = Magpie::new(String::new(), [((1, 2), 3)].into()).upcast();
    let parrot = Parrot::new(String::new(), 0, Some(magpie));
    let path = "slot `friend` of class `Parrot`: slot `hoard` of class `Magpie`: key must be";
    let explained = explain(|| serde_json::to_string(&parrot)).unwrap_err();
    assert!(explained.to_string().contains(path), "{explained}");
    assert_fails(|| serde_json::to_string(&parrot), Serde, &["key must be"]);
    assert_fails(
        || serde_json::to_string(&flock(129)),
        LimitExceeded,
        &["128"],
    );

    // As under a caller that erases serializers too.
    let erased: &dyn erased_serde::Serialize = &parrot;
    assert_fails(|| serde_json::to_string(erased), Serde, &["key must be"]);
}

#[test]
fn a_failed_migration_fails_the_save() {
    let class = Class::define("StoredStuck")
        .derive_serde()
        .slot("a", 1_u8)
        .commit()
        .unwrap();
    let object = class.make().unwrap();
    class
        .redefine()
        .migrate::<u8>("a", |_| Err(Error::custom("no way")))
        .commit()
        .unwrap();
    assert_fails(
        || serde_json::to_string(&object),
        MigrationFailed,
        &["`a`", "no way"],
    );
}

#[test]
fn a_panic_in_a_slots_serde_reaches_the_caller_and_leaks_nothing() {
    thread_local!(static TOKEN: Arc<()> = Arc::default());
    fn save<S: Serializer>(_: &u8, _: S) -> Result<S::Ok, S::Error> {
        panic!("saving")
    }
    fn load<'de, D: Deserializer<'de>>(_: D) -> Result<u8, D::Error> {
        panic!("loading")
    }
    fn token<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<()>, D::Error> {
        <()>::deserialize(deserializer).map(|()| TOKEN.with(Arc::clone))
    }
    #[class]
    #[derive(Serialize, Deserialize)]
    pub struct Bomb {
        #[serde(skip_serializing, deserialize_with = "token")]
        pub token: Arc<()>,
        pub inner: Vec<Obj<Self>>,
        #[serde(serialize_with = "save", deserialize_with = "load")]
        pub fuse: u8,
    }

    let message = |work: &dyn Fn()| {
        *catch_unwind(AssertUnwindSafe(work))
            .unwrap_err()
            .downcast::<&str>()
            .unwrap()
    };
    let bomb = Bomb::new(
        Arc::default(),
        vec![Bomb::new(Arc::default(), vec![], 0)],
        0,
    );
    let json = r#"{"Bomb": {"token": null, "inner": [{"Bomb": {"token": null, "fuse": 0}}]}}"#;
    // More often than the depth limit, which a level that was never left would reach.
    for _ in 0..70 {
        assert_eq!(message(&|| _ = serde_json::to_string(&bomb)), "saving");
        assert_eq!(
            message(&|| _ = serde_json::from_str::<Obj<Bomb>>(json)),
            "loading"
        );
    }
    assert_eq!(TOKEN.with(Arc::strong_count), 1);
}

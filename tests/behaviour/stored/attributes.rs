use fixed_class::ErrorKind;
use fixed_class::prelude::*;
use serde::{Deserialize, Serialize};

use super::{assert_refused, assert_round_trip, load, reloaded, slots_json};

#[test]
fn slots_and_classes_can_be_renamed() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(rename = "settings", rename_all = "camelCase")]
    pub struct Settings {
        #[slot(was = "top_speed")]
        pub max_speed: u8,
        #[serde(rename = "n", alias = "count")]
        hidden_count: u8,
        #[serde(rename(serialize = "out", deserialize = "in"))]
        pub both_ways: u8,
        own_key: u8,
    }

    let settings = Settings::new(1, 2, 3, 4);
    let json = r#"{"settings":{"maxSpeed":1,"n":2,"out":3,"settings::ownKey":4}}"#;
    assert_eq!(serde_json::to_string(&settings).unwrap(), json);
    assert_round_trip(&settings);
    let older = r#"{"Settings": {"topSpeed": 1, "count": 2, "in": 3, "Settings::ownKey": 4}}"#;
    assert_eq!(
        serde_json::to_string(&load::<Obj<Settings>>(older)).unwrap(),
        json
    );
}

#[test]
fn every_case_is_spelt_as_serde_spells_it() {
    macro_rules! check {
        ($($case:literal)*) => {$({
            #[class]
            #[derive(Serialize)]
            #[serde(rename_all = $case)]
            pub struct Ours { pub two_words: u8, pub _x_1: u8, pub r#type: u8 }
            #[derive(Serialize)]
            #[serde(rename_all = $case)]
            struct Theirs { two_words: u8, _x_1: u8, r#type: u8 }

            let theirs = serde_json::to_string(&Theirs { two_words: 1, _x_1: 2, r#type: 3 });
            assert_eq!(slots_json(&Ours::new(1, 2, 3)), theirs.unwrap());
        })*};
    }
    check!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case" "SCREAMING_SNAKE_CASE" "kebab-case" "SCREAMING-KEBAB-CASE");
}

#[test]
fn an_absent_slot_takes_serdes_default_or_its_own_or_none() {
    #[class]
    #[derive(Debug, Deserialize)]
    pub struct Sparse {
        #[slot(default = 1)]
        pub own: u8,
        #[slot(default = 1)]
        #[serde(default)]
        pub of_type: u8,
        #[serde(default = "Sparse::seven")]
        pub named: u8,
        pub optional: Option<u8>,
    }
    impl Sparse {
        fn seven() -> u8 {
            7
        }
    }
    #[class(extends(Sparse), defaults(own = 2))]
    #[derive(Debug, Deserialize)]
    #[serde(default)]
    pub struct Sparser {
        pub list: Vec<u8>,
    }

    let loaded = load::<Obj<Sparse>>(r#"{"Sparser": {}}"#);
    assert_eq!(
        format!("{loaded:?}"),
        "Sparser { own: 2, of_type: 0, named: 7, optional: None, list: [] }"
    );
}

#[test]
fn skipped_slots_need_no_serde_and_stay_skipped() {
    #[derive(Debug, Default)]
    pub struct Opaque;
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Login {
        #[serde(skip)]
        pub opaque: Opaque,
        #[serde(skip)]
        #[slot(default = 5)]
        pub retries: u8,
        #[serde(skip_serializing)]
        pub password: String,
        #[serde(skip_deserializing)]
        pub clock: u8,
    }

    let login = make!(Login {
        opaque: Opaque,
        retries: 1,
        password: "x".into(),
        clock: 2
    });
    login
        .class()
        .redefine()
        .slot("password", String::new())
        .commit()
        .unwrap();
    assert_eq!(slots_json(&login), r#"{"clock":2}"#);
    let loaded = load::<Obj<Login>>(r#"{"Login": {"retries": 1, "password": "y", "clock": 2}}"#);
    assert_eq!(
        format!("{loaded:?}"),
        r#"Login { opaque: Opaque, retries: 5, password: "y", clock: 0 }"#
    );
}

#[test]
fn a_value_that_was_left_out_never_comes_back_as_another() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Terse {
        #[slot(default = Some(3))]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub limit: Option<u8>,
        #[slot(default)]
        #[serde(skip_serializing_if = "str::is_empty")]
        pub note: String,
        #[slot(default = vec![1])]
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub list: Vec<u8>,
    }

    let terse = make!(Terse { limit: None });
    assert_eq!(slots_json(&terse), r#"{"list":[1]}"#);
    assert_round_trip(&terse);
    assert_refused::<Obj<Terse>>(r#"{"Terse": {}}"#, ErrorKind::MissingValue, &["`list`"]);
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(
        value: &impl ToString,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&value.to_string())
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: std::str::FromStr>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(|_| D::Error::custom("unreadable"))
    }
}

#[test]
fn a_slot_can_be_stored_by_functions_of_its_own() {
    #[derive(Debug, PartialEq)]
    struct Private(u8);
    #[class]
    #[derive(Serialize, Deserialize)]
    pub struct Custom<T: ToString + std::str::FromStr> {
        #[serde(with = "as_text")]
        pub value: T,
        #[serde(serialize_with = "Self::save", deserialize_with = "Self::load")]
        private: Private,
    }
    impl<T: ToString + std::str::FromStr + Serialize + serde::de::DeserializeOwned + Send + Sync>
        Custom<T>
    {
        fn save<S: serde::Serializer>(value: &Private, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_u8(value.0 + 1)
        }

        fn load<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Private, D::Error> {
            Ok(Private(u8::deserialize(deserializer)? - 1))
        }
    }

    let custom = Custom::new(12_u32, Private(1));
    assert_eq!(slots_json(&custom), r#"{"value":"12","Custom::private":2}"#);
    for copy in reloaded(&custom) {
        assert_eq!((copy.value(), copy.private()), (&12, &Private(1)));
    }
}

#[test]
fn unknown_keys_can_be_denied_for_a_class_and_its_subclasses() {
    #[class]
    #[cfg_attr(all(), derive(Deserialize), serde(deny_unknown_fields))]
    pub struct Strict {
        #[cfg_attr(all(), serde(default))]
        pub width: u8,
    }
    #[class(extends(Strict))]
    #[derive(Deserialize)]
    pub struct Stricter {}

    assert_eq!(load::<Obj<Strict>>(r#"{"Stricter": {}}"#).width(), &0);
    let words = &["`Stricter`", "`widht`", "`width`"];
    assert_refused::<Obj<Strict>>(
        r#"{"Stricter": {"widht": 1}}"#,
        ErrorKind::MissingSlot,
        words,
    );
}

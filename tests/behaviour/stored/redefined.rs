//! Files whose class has changed since they were saved.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, Graph, NewSlot, Weak, explain};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{assert_refused, assert_round_trip, load, slots_json};

/// A value in JSON and in postcard.
struct SavedFiles(String, Vec<u8>);

impl SavedFiles {
    fn new(value: &impl Serialize) -> Self {
        let json = serde_json::to_string(value).unwrap();
        Self(json, postcard::to_stdvec(value).unwrap())
    }

    #[track_caller]
    fn assert_loads_as<T: DeserializeOwned + std::fmt::Debug>(&self, expected: &str) {
        let from_bytes = explain(|| postcard::from_bytes::<T>(&self.1)).unwrap();
        for loaded in [load::<T>(&self.0), from_bytes] {
            assert_eq!(format!("{loaded:?}"), expected);
        }
    }
}

/// A format 1 instance in postcard, from each slot's key and encoded value.
fn encode_format_1(class_name: &str, slots: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(&(1_u8, class_name, slots.len())).unwrap();
    for (key, value) in slots {
        bytes.extend(postcard::to_stdvec(key).unwrap());
        bytes.extend(*value);
    }
    bytes
}

#[test]
fn load_runs_migrations_once_for_each_owner() {
    #[class(init = |this: &mut Self| *this.load_count_mut() += 1)]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Account {
        pub balance: i32,
        pub minutes: i64,
        pub load_count: u8,
    }

    let account = Account::new(7, 3, 0);
    let before = SavedFiles::new(&account);
    let edit = account.class().redefine().slot("balance", 0_u32);
    edit.migrate("balance", |old| Ok(*old.slot::<i32>("balance")? as u32 + 1))
        .remove("minutes")
        .slot("seconds", 0_i64)
        .migrate("seconds", |old| Ok(old.slot::<i64>("minutes")? * 60))
        .commit()
        .unwrap();
    assert_eq!(
        slots_json(&account),
        r#"{"balance: u32":8,"load_count":1,"seconds":180}"#
    );
    for files in [before, SavedFiles::new(&account)] {
        let expected = "Account { balance: 8, load_count: 2, seconds: 180 }";
        files.assert_loads_as::<Obj<Account>>(expected);
        files.assert_loads_as::<Inline<Account>>(expected);
    }
}

#[test]
fn load_gives_added_slot_its_original_default() {
    let class = Class::define("StoredLamp").derive_serde().commit().unwrap();
    let files = SavedFiles::new(&class.make().unwrap());
    class.redefine().slot("watts", 40_u8).commit().unwrap();
    class.redefine().default("watts", 9_u8).commit().unwrap();
    files.assert_loads_as::<Obj<Object>>("StoredLamp { watts: 40 }");
}

#[test]
fn load_fails_if_migration_fails() {
    let class = Class::define("StoredOrder").derive_serde();
    let class = class.slot("count", "a dozen".to_owned()).commit().unwrap();
    let json = serde_json::to_string(&class.make().unwrap()).unwrap();
    let edit = class
        .redefine()
        .slot("count", 0_u8)
        .migrate("count", |old| {
            let count = old.slot::<String>("count")?.parse::<u8>();
            count.map_err(fixed_class::Error::custom)
        });
    edit.commit().unwrap();
    assert_refused::<Obj<Object>>(&json, ErrorKind::MigrationFailed, &["`count`"]);
}

#[test]
fn reused_name_in_source_does_not_take_renamed_value() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Memo {
        #[slot(was = "label")]
        pub title: String,
        #[slot(default = "new".to_owned())]
        pub label: String,
    }

    let expected = r#"Memo { title: "tea", label: "new" }"#;
    for slots in [r#""label": "tea""#, r#""label": "new", "title": "tea""#] {
        let memo: Obj<Memo> = load(&format!(r#"{{"Memo": {{{slots}}}}}"#));
        assert_eq!(format!("{memo:?}"), expected);
    }
    assert_round_trip(&Memo::new("tea".into()));
}

#[test]
fn binary_load_rejects_slot_retyped_in_source() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(rename = "wallet_1")]
    pub struct OldWallet {
        pub coins: i32,
    }

    #[class]
    #[derive(Debug, Deserialize)]
    #[serde(rename = "wallet_2")]
    pub struct RetypedWallet {
        pub coins: u32,
    }

    #[class]
    #[derive(Debug, Deserialize)]
    #[serde(rename = "wallet_3")]
    pub struct ConvertingWallet {
        #[serde(deserialize_with = "read_old_coins")]
        pub coins: u32,
    }

    fn read_old_coins<'de, D: serde::Deserializer<'de>>(source: D) -> Result<u32, D::Error> {
        i32::deserialize(source).map(i32::unsigned_abs)
    }

    let load_as = |version| {
        let mut bytes = postcard::to_stdvec(&OldWallet::new(7)).unwrap();
        *bytes.iter_mut().find(|byte| **byte == b'1').unwrap() = version;
        explain(|| postcard::from_bytes::<Obj<Object>>(&bytes))
    };
    let error = load_as(b'2').unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongType);
    let expected = "slot `coins` of class `RetypedWallet` was saved as `i32`, but holds `u32`";
    assert!(error.to_string().contains(expected), "{error}");
    assert_eq!(load_as(b'3').unwrap().slot::<u32>("coins").unwrap(), &7);
}

#[test]
fn load_rejects_value_of_unknown_redefinition() {
    let class = Class::define("StoredRuler").derive_serde();
    class.slot("length", 0_u8).commit().unwrap();
    let json = r#"{"StoredRuler": {"length: u8 #1": 3}}"#;
    assert_refused::<Obj<Object>>(json, ErrorKind::Serde, &["`length`", "redefinition"]);

    // A reload's token is unknown in every later run.
    let ruler: Obj<Object> = load(r#"{"StoredRuler": {"length: u8 @77": 3}}"#);
    assert_eq!(ruler.slot::<u8>("length").unwrap(), &3);
}

#[test]
fn slot_with_source_migration_never_takes_default() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Countdown {
        #[slot(default, migrate = |old| Ok(old.slot::<i64>("minutes")? * 60))]
        pub seconds: i64,
        #[slot(migrate = |_| Ok(None))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub alarm: Option<u8>,
    }

    let assert_missing = |slots: &str, words: &[&str]| {
        let json = format!(r#"{{"Countdown": {{{slots}}}}}"#);
        assert_refused::<Obj<Countdown>>(&json, ErrorKind::MissingValue, words);
    };
    assert_missing(r#""minutes": 3"#, &["slot `seconds`", "`minutes`"]);
    assert_missing("", &["slot `seconds`", "`migrate`"]);
    assert_missing(r#""seconds": 1, "bell": 2"#, &["slot `alarm`", "`bell`"]);
    assert_eq!(
        load::<Obj<Countdown>>(r#"{"Countdown": {"seconds": 1}}"#).alarm(),
        &None
    );
    assert_round_trip(&Countdown::new(None));
}

#[test]
fn format_1_file_from_after_redefinition_is_not_migrated_again() {
    let class = Class::define("StoredLap").derive_serde();
    let class = class.slot("metres", 0_u8).slot("count", String::new());
    let class = class.slot("label", 0_u8).commit().unwrap();
    let edit = class
        .redefine()
        .rename("label", "title")
        .slot("label", 9_u8);
    edit.migrate("metres", |old| Ok(old.slot::<u8>("metres")? * 10))
        .slot("count", 0_u8)
        .migrate("count", |old| Ok(old.slot::<String>("count")?.len() as u8))
        .commit()
        .unwrap();

    let after = SavedFiles(
        r#"{"StoredLap": {"metres": 20, "count": 3, "title": 4, "label": 5}}"#.to_owned(),
        encode_format_1(
            "StoredLap",
            &[
                ("metres", &[20]),
                ("count", &[3]),
                ("title", &[4]),
                ("label", &[5]),
            ],
        ),
    );
    after.assert_loads_as::<Obj<Object>>("StoredLap { metres: 20, count: 3, title: 4, label: 5 }");

    // The absent `title` shows that this one is older, but its `count` was read as the newer type.
    let before = encode_format_1(
        "StoredLap",
        &[("metres", &[2]), ("count", &[0]), ("label", &[4])],
    );
    let error = explain(|| postcard::from_bytes::<Obj<Object>>(&before)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongType);
    assert!(error.to_string().contains("`count`"), "{error}");
}

#[test]
fn format_1_text_of_retyped_slot_is_recognized_by_its_type() {
    let class = Class::define("StoredTally").derive_serde();
    let class = class.slot("count", String::new()).commit().unwrap();
    let counts = NewSlot::new("count")
        .default(vec![0_usize])
        .with_debug()
        .with_serde();
    let edit = class.redefine().add(counts);
    edit.migrate("count", |old| Ok(vec![old.slot::<String>("count")?.len()]))
        .commit()
        .unwrap();
    for value in [r#""abc""#, "[3]"] {
        let tally: Obj<Object> = load(&format!(r#"{{"StoredTally": {{"count": {value}}}}}"#));
        assert_eq!(format!("{tally:?}"), "StoredTally { count: [3] }");
    }
}

#[test]
fn retyped_map_is_read_by_real_format() {
    let stock = NewSlot::new("stock").default(BTreeMap::from([(1_u8, 2_u8)]));
    let class = Class::define("StoredShop").derive_serde();
    let class = class.add(stock.with_serde()).commit().unwrap();
    let files = SavedFiles::new(&class.make().unwrap());
    let edit = class.redefine().slot("stock", 0_u8);
    edit.migrate(
        "stock",
        |old| Ok(old.slot::<BTreeMap<u8, u8>>("stock")?[&1]),
    )
    .commit()
    .unwrap();
    files.assert_loads_as::<Obj<Object>>("StoredShop { stock: 2 }");
}

#[test]
fn file_may_omit_migrated_slot_that_has_default() {
    let class = Class::define("StoredEgg").derive_serde();
    let class = class.add(NewSlot::<u8>::new("minutes")).commit().unwrap();
    let edit = class.redefine().remove("minutes").slot("seconds", 30_u8);
    edit.migrate("seconds", |old| Ok(old.slot::<u8>("minutes")? * 60))
        .commit()
        .unwrap();
    let egg: Obj<Object> = load(r#"{"StoredEgg": {}}"#);
    assert_eq!(format!("{egg:?}"), "StoredEgg { seconds: 30 }");
}

#[test]
fn generic_class_name_is_independent_of_compiler() {
    #[class]
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "holder")]
    pub struct Holder<T> {
        pub item: T,
    }

    let holder = Holder::new(Cow::Borrowed("a"));
    let json = r#"{"holder<alloc::borrow::Cow<str>>":{"item":"a"}}"#;
    assert_eq!(serde_json::to_string(&holder).unwrap(), json);
    for json in [json, &json.replace("<str", "<'_, str")] {
        assert_eq!(load::<Obj<Holder<Cow<'static, str>>>>(json).item(), "a");
    }
}

#[test]
fn earlier_name_denotes_first_value_of_its_slot_however_it_is_reused() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Fighter {
        #[slot(was = "hp")]
        pub health: i32,
        #[slot(was = "mp")]
        mana: i32,
        #[slot(default)]
        mp: i32,
        #[slot(was = "items")]
        pub bag: Vec<u8>,
        #[slot(default)]
        pub items: u32,
    }

    let edit = Class::of::<Fighter>().redefine();
    edit.migrate("health", |old| Ok(old.slot::<i32>("health")? * 10))
        .commit()
        .unwrap();
    let edit = Class::of::<Fighter>().redefine().rename("health", "life");
    edit.slot("hp", 0_i32).commit().unwrap();

    let fighter: Obj<Fighter> = load(r#"{"Fighter": {"hp": 7, "Fighter::mp": 2, "items": [1]}}"#);
    let expected = "Fighter { life: 70, mana: 2, mp: 0, bag: [1], items: 0, hp: 0 }";
    assert_eq!(format!("{fighter:?}"), expected);
    assert_round_trip(&fighter);
    for slots in [r#""items": 3, "bag": [1]"#, r#""bag": [1], "items": 3"#] {
        let json = format!(r#"{{"Fighter": {{"health": 1, "Fighter::mana": 2, {slots}}}}}"#);
        assert_eq!(load::<Obj<Fighter>>(&json).items(), &3);
    }
    let retyped = r#"{"Fighter": {"items: u32": 3}}"#;
    assert_refused::<Obj<Fighter>>(retyped, ErrorKind::WrongType, &["`bag`"]);
}

#[test]
fn retyped_char_is_migrated() {
    let class = Class::define("StoredGlyph")
        .derive_serde()
        .slot("text", 'a')
        .commit()
        .unwrap();
    let files = SavedFiles::new(&class.make().unwrap());
    let edit = class.redefine().slot("text", String::new());
    edit.migrate("text", |old| Ok(format!("<{}>", old.slot::<char>("text")?)))
        .commit()
        .unwrap();
    files.assert_loads_as::<Obj<Object>>(r#"StoredGlyph { text: "<a>" }"#);
}

#[test]
fn unsaved_slot_is_migrated_from_saved_one() {
    let class = Class::define("StoredCache")
        .derive_serde()
        .slot("size", 3_u8)
        .commit()
        .unwrap();
    let files = SavedFiles::new(&class.make().unwrap());
    let edit = class
        .redefine()
        .remove("size")
        .add(NewSlot::new("capacity").default(0_u8).skip_serde());
    edit.migrate("capacity", |old| Ok(old.slot::<u8>("size")? * 2))
        .commit()
        .unwrap();
    files.assert_loads_as::<Obj<Object>>("StoredCache { capacity: 6 }");
}

#[test]
fn migration_in_graph_sees_weak_handle_to_later_instance() {
    #[class]
    #[derive(Serialize, Deserialize)]
    pub struct Chamber {
        pub outer: Weak<Self>,
        pub inner: Option<Shared<Self>>,
    }

    let house = Shared::new_cyclic(|house| {
        Chamber::new(Weak::new(), Some(Chamber::new(house.clone(), None).into()))
    });
    let json = serde_json::to_string(&Graph(&house)).unwrap();
    let edit = house.class().redefine().slot("is_nested", false);
    edit.migrate("is_nested", |old| {
        Ok(old.slot::<Weak<Chamber>>("outer")?.upgrade().is_some())
    })
    .commit()
    .unwrap();
    let Graph::<Shared<Chamber>>(house) = load(&json);
    let cellar = house.read().inner().clone().unwrap();
    assert_eq!(cellar.read().slot::<bool>("is_nested").unwrap(), &true);
}

#[test]
fn load_format_1_reads_replaced_values_as_newest() {
    let class = Class::define("StoredSwap")
        .derive_serde()
        .slot("a", 0_u8)
        .slot("b", 0_u8);
    let class = class
        .slot("reset", 0_u8)
        .slot("retyped", 'a')
        .commit()
        .unwrap();
    let edit = class
        .redefine()
        .rename("a", "c")
        .rename("b", "a")
        .rename("c", "b");
    edit.remove("reset").remove("retyped").commit().unwrap();
    class
        .redefine()
        .slot("reset", 0_u8)
        .slot("retyped", 0_u8)
        .commit()
        .unwrap();

    let json = r#"{"StoredSwap": {"b": 1, "a": 2, "reset": 3, "retyped": 4}}"#;
    let loaded: Obj<Object> = fixed_class::load_format_1(|| load(json));
    assert_eq!(
        format!("{loaded:?}"),
        "StoredSwap { b: 1, a: 2, reset: 3, retyped: 4 }"
    );
    assert_round_trip(&loaded);
}

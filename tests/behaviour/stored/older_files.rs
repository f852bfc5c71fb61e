use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot, explain};
use serde::{Deserialize, Serialize};

use super::{assert_refused, load};

#[class(was = "Hero", was = "old::party::Member")]
#[derive(Debug, Serialize, Deserialize)]
pub struct Player {
    #[slot(was = "hp", was = "life")]
    pub health: i32,
    #[slot(default = 1)]
    pub level: u8,
    #[slot(was = "coins")]
    gold: u32,
}

#[test]
fn an_older_file_opens_whatever_the_order_of_its_keys() {
    let mut entries = [
        r#""life": 7"#,
        r#""Hero::coins": 9"#,
        r#""gone": [{"a": 1}]"#,
    ];
    for turn in 0..6 {
        entries.swap(turn % 2, turn % 2 + 1);
        let player: Obj<Player> = load(&format!(r#"{{"game::Hero": {{{}}}}}"#, entries.join(", ")));
        assert_eq!(
            format!("{player:?}"),
            "Player { health: 7, level: 1, gold: 9 }"
        );
    }
}

#[test]
fn a_class_that_has_moved_or_declared_its_old_name_is_found() {
    for name in [
        "Player",
        "other_crate::moved::Player",
        "Hero",
        "old::party::Member",
    ] {
        let player: Obj<Player> = load(&format!(r#"{{"{name}": {{"hp": 7, "Player::gold": 9}}}}"#));
        assert_eq!((player.health(), player.gold()), (&7, &9));
    }
}

#[test]
fn a_slot_may_become_public_or_private() {
    let player: Obj<Player> = load(r#"{"Player": {"Player::health": 7, "coins": 9}}"#);
    assert_eq!((player.health(), player.gold()), (&7, &9));
    // A public `gold` that a subclass once had must not displace the private one.
    for keys in [
        r#""gold": 1, "Player::gold": 9"#,
        r#""Player::gold": 9, "gold": 1"#,
    ] {
        assert_eq!(
            load::<Obj<Player>>(&format!(r#"{{"Player": {{"hp": 7, {keys}}}}}"#)).gold(),
            &9
        );
    }
}

#[test]
fn a_namesake_that_is_added_later_does_not_take_a_private_value() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Till {
        cash: u32,
    }
    #[class(extends(Till))]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Shop {}

    let json = serde_json::to_string(&Shop::new(9_u32)).unwrap();
    Class::of::<Shop>()
        .redefine()
        .slot("cash", 0_u32)
        .commit()
        .unwrap();
    assert_eq!(
        format!("{:?}", load::<Obj<Shop>>(&json)),
        "Shop { cash: 9, cash: 0 }"
    );
}

#[test]
fn an_old_and_a_new_name_together_are_an_error() {
    let json = r#"{"Player": {"hp": 1, "health": 2, "gold": 3}}"#;
    assert_refused::<Obj<Player>>(
        json,
        ErrorKind::SlotClash,
        &["`Player`", "`health`", "second value"],
    );
}

#[test]
fn files_from_before_a_redefinition_open_in_both_formats() {
    let class = Class::define("StoredKettle")
        .derive_serde()
        .slot("litres", 1_u8)
        .slot("lid", true);
    let class = class.commit().unwrap();
    let kettle = class.instantiate().set("litres", 3_u8).finish().unwrap();
    let (json, bytes) = (
        serde_json::to_string(&kettle).unwrap(),
        postcard::to_stdvec(&kettle).unwrap(),
    );
    let from_bytes = || explain(|| postcard::from_bytes::<Obj<Object>>(&bytes));

    class
        .redefine()
        .rename("litres", "volume")
        .slot("watts", 900_u32)
        .commit()
        .unwrap();
    class.redefine().rename("volume", "size").commit().unwrap();
    for kettle in [load(&json), from_bytes().unwrap()] {
        assert_eq!(
            format!("{kettle:?}"),
            "StoredKettle { size: 3, lid: true, watts: 900 }"
        );
    }

    class.redefine().remove("lid").commit().unwrap();
    for kettle in [load(&json), from_bytes().unwrap()] {
        assert_eq!(
            format!("{kettle:?}"),
            "StoredKettle { size: 3, watts: 900 }"
        );
    }

    // This class never had the slot, so the length of its value is unknown.
    let bytes = postcard::to_stdvec(&(1_u8, "StoredKettle", 1_u8, "spout: bool", true)).unwrap();
    let error = explain(|| postcard::from_bytes::<Obj<Object>>(&bytes)).unwrap_err();
    assert!(
        error.to_string().contains("cannot skip the key `spout"),
        "{error}"
    );
}

#[test]
fn run_time_classes_and_slots_declare_their_old_names() {
    let imp = Class::define("StoredImp")
        .was("StoredGremlin")
        .derive_serde();
    imp.add(NewSlot::<u8>::new("gold").was("coins"))
        .commit()
        .unwrap();
    let imp: Obj<Object> = load(r#"{"StoredGremlin": {"coins": 4}}"#);
    assert_eq!(format!("{imp:?}"), "StoredImp { gold: 4 }");
}

#[test]
fn a_namesake_without_serde_does_not_orphan_a_class_that_has_moved() {
    Class::define("sprites::Lantern").commit().unwrap();
    let moved = Class::define("items::Lantern")
        .derive_serde()
        .commit()
        .unwrap();
    assert_eq!(
        load::<Obj<Object>>(r#"{"game::Lantern": {}}"#).class(),
        moved
    );
}

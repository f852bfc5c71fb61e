//! `#[serde(flatten)]` on a slot.

use std::collections::BTreeMap;

use fixed_class::ErrorKind;
use fixed_class::prelude::*;
use serde::{Deserialize, Serialize};

use super::{assert_fails, assert_refused, assert_round_trip, load, slots_json};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    width: u8,
    height: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fill {
    Empty,
    Gray(u8),
    Pair(char, i8),
    Pattern { nested: Vec<Fill> },
}

#[class]
#[derive(Debug, Serialize, Deserialize)]
pub struct FlatPanel {
    #[serde(flatten)]
    pub extra: BTreeMap<String, u8>,
    pub id: u8,
}

#[class(extends(FlatPanel))]
#[derive(Debug, Serialize, Deserialize)]
pub struct FlatButton {
    #[serde(flatten)]
    size: Size,
    #[serde(flatten)]
    pub fill: Option<Fill>,
}

const SIZE: Size = Size {
    width: 2,
    height: None,
};

#[test]
fn flattened_entries_are_siblings_of_slot_keys() {
    let extra = [("extra".to_owned(), 9)].into();
    let button = FlatButton::new(extra, 1, SIZE, Some(Fill::Gray(5)));
    let expected = r#"{"id":1,"extra":9,"width":2,"height":null,"Gray":5}"#;
    assert_eq!(slots_json(&button), expected);
    assert_round_trip(&button);
}

#[test]
fn every_variant_kind_round_trips() {
    let nested = vec![Fill::Empty, Fill::Pair('a', -1)];
    let fills = nested.clone().into_iter().chain([Fill::Pattern { nested }]);
    for fill in fills.map(Some).chain([None]) {
        assert_round_trip(&FlatButton::new(BTreeMap::new(), 1, SIZE, fill));
    }
}

#[test]
fn internally_tagged_enum_round_trips() {
    #[derive(Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Action {
        Move { steps: u8 },
    }
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    struct FlatCommand {
        #[serde(flatten)]
        action: Action,
    }
    let command = FlatCommand::new(Action::Move { steps: 2 });
    assert_eq!(slots_json(&command), r#"{"kind":"Move","steps":2}"#);
    let copy: Obj<FlatCommand> = load(&serde_json::to_string(&command).unwrap());
    assert!(matches!(copy.action(), Action::Move { steps: 2 }));
}

#[test]
fn invalid_or_missing_entry_names_slot() {
    let words = ["slot `size`", "width"];
    assert_refused::<Obj<FlatPanel>>(r#"{"FlatButton":{"id":1}}"#, ErrorKind::Serde, &words);
    let json = r#"{"FlatButton":{"id":1,"width":"a"}}"#;
    assert_refused::<Obj<FlatPanel>>(json, ErrorKind::Serde, &["slot `size`", "u8"]);
}

#[test]
fn duplicate_key_fails_to_save() {
    for key in ["id", "width"] {
        let button = FlatButton::new([(key.to_owned(), 9)].into(), 1, SIZE, None);
        assert_fails(
            || serde_json::to_string(&button),
            ErrorKind::SlotClash,
            &[key],
        );
    }
}

#[test]
fn absent_entries_take_default_and_unknown_keys_are_denied() {
    #[class]
    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct FlatIcon {
        #[serde(flatten)]
        #[slot(default = SIZE)]
        pub size: Size,
    }
    assert_eq!(load::<Obj<FlatIcon>>(r#"{"FlatIcon":{}}"#).size(), &SIZE);
    let json = r#"{"FlatIcon":{"width":1,"depth":1}}"#;
    assert_refused::<Obj<FlatIcon>>(json, ErrorKind::MissingSlot, &["depth"]);
}

#[test]
fn migration_reads_removed_flattened_slot_from_older_file() {
    #[class]
    #[derive(Serialize, Deserialize)]
    struct FlatTile {
        #[serde(flatten)]
        #[slot(default)]
        pub size: Size,
    }
    let json = serde_json::to_string(&make!(FlatTile { size: SIZE })).unwrap();
    let edit = Class::of::<FlatTile>().redefine().remove("size");
    edit.slot("span", 0_u8)
        .migrate("span", |old| Ok(old.slot::<Size>("size")?.width))
        .commit()
        .unwrap();
    assert_eq!(load::<Obj<FlatTile>>(&json).slot::<u8>("span").unwrap(), &2);
}

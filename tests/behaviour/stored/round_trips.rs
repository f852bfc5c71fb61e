use std::collections::BTreeMap;
use std::rc::Rc;

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot};
use serde::{Deserialize, Serialize};

use super::{assert_fails, assert_refused, assert_round_trip, load, reloaded, slots_json};

#[class(abstract)]
#[derive(Debug, Serialize, Deserialize)]
pub struct Shape {
    #[fixed_index(0)]
    pub name: String,
    id: u8,
}

#[class(extends(Shape))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Round {
    pub radius: f32,
    id: char,
}

#[class(extends(Shape))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Group {
    pub parts: Vec<Obj<Shape>>,
}

#[class(extends(Round, Group))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Wheel {
    pub r#type: u8,
    pub id: bool,
}

#[class(extends(Shape))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Tagged<T, const N: usize> {
    pub tag: T,
}

#[test]
fn instances_come_back_as_their_real_classes_with_their_private_slots() {
    let round = Round::new("hub".into(), 1_u8, 0.5, 'r');
    let wheel = Wheel::new(
        "wheel".into(),
        2_u8,
        4.0,
        'w',
        vec![round.upcast()],
        3,
        true,
    );
    assert!(
        slots_json(&wheel)
            .starts_with(r#"{"name":"wheel","Shape::id":2,"radius":4.0,"Round::id":"w","#)
    );
    assert!(slots_json(&wheel).ends_with(r#""type":3,"id":true}"#));
    assert_round_trip(&wheel.upcast::<Shape>());
}

#[test]
fn each_instantiation_of_a_generic_class_comes_back_as_itself() {
    let shapes: Vec<Obj<Shape>> = vec![
        Tagged::<u8, 1>::new("a".into(), 1_u8, 7).upcast(),
        Tagged::<u8, 2>::new("b".into(), 2_u8, 7).upcast(),
        Tagged::<Vec<String>, 1>::new("c".into(), 3_u8, vec![]).upcast(),
    ];
    for copy in reloaded(&shapes) {
        assert!(
            copy.iter()
                .zip(&shapes)
                .all(|(a, b)| a.class() == b.class())
        );
    }
    let json = |arguments| {
        format!(r#"{{"Tagged<{arguments}>": {{"name": "", "Shape::id": 0, "tag": []}}}}"#)
    };
    assert!(load::<Obj<Shape>>(&json("moved::Vec<String>,1")).is::<Tagged<Vec<String>, 1>>());
    assert_refused::<Obj<Shape>>(
        &json("Vec<i8>, 1"),
        ErrorKind::MissingClass,
        &["Vec<i8>", "first use"],
    );
    assert!(
        load::<Obj<Tagged<Vec<i16>, 1>>>(&json("Vec<i16>, 1"))
            .tag()
            .is_empty()
    );
}

mod plain {
    #[fixed_class::class]
    #[derive(Debug, serde::Serialize, serde::Deserialize)]
    pub struct Knob {
        state: u8,
    }
}

mod fancy {
    #[fixed_class::class(extends(super::plain::Knob))]
    #[derive(Debug, serde::Serialize, serde::Deserialize)]
    pub struct Knob {
        state: u8,
    }
}

#[test]
fn classes_and_ancestors_may_share_a_name_across_modules() {
    type Knob = Obj<plain::Knob>;
    let knobs = vec![plain::Knob::new(1), fancy::Knob::new(2_u8, 3).upcast()];
    assert_round_trip(&knobs);
    let moved = serde_json::to_string(&knobs)
        .unwrap()
        .replace("round_trips", "elsewhere");
    assert_eq!(
        format!("{:?}", load::<Vec<Knob>>(&moved)),
        format!("{knobs:?}")
    );
    assert_refused::<Knob>(
        r#"{"Knob": {}}"#,
        ErrorKind::AmbiguousClass,
        &["plain::Knob", "fancy::Knob"],
    );
    assert_refused::<Knob>(
        r#"{"fancy::Knob": {"Knob::state": 1}}"#,
        ErrorKind::SlotClash,
        &["`Knob::state`"],
    );
}

#[test]
fn a_class_that_could_not_be_told_from_its_twin_is_not_saved() {
    let twins = [(); 2].map(|()| Class::define("StoredTwin").derive_serde().commit().unwrap());
    let object = twins[1].make().unwrap();
    assert_fails(
        || serde_json::to_string(&object),
        ErrorKind::AmbiguousClass,
        &["`StoredTwin`"],
    );
}

#[test]
fn slots_talk_to_the_real_format() {
    #[derive(Debug, Serialize, Deserialize)]
    #[repr(align(64))]
    pub struct Aligned(u8);
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Awkward {
        pub wide: u128,
        pub by_number: BTreeMap<i128, bool>,
        pub address: std::net::Ipv4Addr,
        pub aligned: Aligned,
        pub nothing: (),
    }

    let awkward = Awkward::new(
        u128::MAX,
        [(i128::MIN, true)].into(),
        [192, 0, 2, 1].into(),
        Aligned(3),
        (),
    );
    let (json, bytes) = (
        serde_json::to_string(&awkward).unwrap(),
        postcard::to_stdvec(&awkward).unwrap(),
    );
    assert!(json.contains("192.0.2.1") && bytes.windows(4).any(|bytes| bytes == [192, 0, 2, 1]));
    for copy in [
        load::<Obj<Awkward>>(&json),
        postcard::from_bytes(&bytes).unwrap(),
    ] {
        assert_eq!(format!("{copy:?}"), format!("{awkward:?}"));
    }
}

#[test]
fn empty_and_local_classes_come_back() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Marker {}
    #[class(local)]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Cursor {
        pub at: std::cell::Cell<u8>,
        #[serde(skip)]
        pub token: Rc<()>,
    }

    assert_round_trip(&(
        Marker::new(),
        Marker::inline(),
        Marker::new().upcast::<Object>(),
    ));
    assert_round_trip(&Cursor::new(4.into(), Rc::default()).upcast::<Instance>());
}

#[test]
fn a_subclass_may_derive_over_the_public_slots_of_its_parent() {
    #[class]
    pub struct Unsaved {
        #[slot(was = "size")]
        pub length: u8,
    }
    #[class(extends(Unsaved))]
    #[derive(Serialize, Deserialize)]
    pub struct Saved {}

    assert_round_trip(&Saved::new(3).upcast::<Object>());
    assert_eq!(load::<Obj<Saved>>(r#"{"Saved": {"size": 4}}"#).length(), &4);
    let unsaved = Unsaved::new(1).upcast::<Object>();
    assert_fails(
        || serde_json::to_string(&unsaved),
        ErrorKind::MissingTrait,
        &["`Unsaved`", "`Serialize`"],
    );
    assert_refused::<Obj<Object>>(
        r#"{"Unsaved": {}}"#,
        ErrorKind::MissingTrait,
        &["`Unsaved`", "`Deserialize`"],
    );
}

#[test]
fn run_time_slots_and_classes_come_back() {
    #[class]
    #[derive(Debug, Serialize, Deserialize)]
    pub struct Mob {
        pub health: i64,
    }

    let (class, mut old) = (Class::of::<Mob>(), Mob::new(5));
    let refusal = class
        .redefine()
        .slot("loot", vec![1_u8])
        .commit()
        .unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::MissingTrait);
    assert!(
        refusal.to_string().contains("`Serialize`") && refusal.to_string().contains("Mob::loot")
    );

    let loot = NewSlot::new("loot")
        .default(vec![1_u8])
        .with_debug()
        .with_serde();
    class
        .redefine()
        .add(loot)
        .slot("mana", 0_u128)
        .commit()
        .unwrap();
    old.set_slot("loot", vec![2_u8, 3]).unwrap();
    let boss = Class::define("StoredBoss")
        .parents([class])
        .slot("title", String::new())
        .commit()
        .unwrap();
    let boss = boss
        .instantiate()
        .set("health", 9_i64)
        .set("title", "Duke".to_owned());
    assert_round_trip(&vec![old, boss.finish_as().unwrap()]);
}

#[test]
fn an_inline_instance_comes_back_after_its_class_has_changed() {
    #[class]
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct Split {
        pub minutes: i64,
        pub metres: i64,
        pub runner: String,
    }
    #[class(extends(Split))]
    #[derive(Debug, Clone, Serialize, Deserialize)]
    pub struct LastSplit {}

    let split = Split::inline(2, 3, "Jo".into());
    assert_round_trip(&split);
    let edit = split
        .class()
        .redefine()
        .remove("minutes")
        .slot("seconds", 0_i64);
    let edit = edit.migrate("seconds", |old| Ok(old.slot::<i64>("minutes")? * 60));
    edit.migrate("metres", |old| Ok(old.slot::<i64>("metres")? * 1000))
        .commit()
        .unwrap();
    for copy in reloaded(&split) {
        assert_eq!(
            format!("{:?}", copy.clone()),
            r#"Split { metres: 3000, runner: "Jo", seconds: 120 }"#
        );
    }
    let subclass = serde_json::to_string(&LastSplit::new(1, 1, String::new())).unwrap();
    assert_refused::<Inline<Split>>(
        &subclass,
        ErrorKind::UnrelatedClass,
        &["`LastSplit`", "`Inline`"],
    );
}

#[test]
fn loading_runs_the_initialiser_hooks() {
    #[class(init = Self::check)]
    #[derive(Deserialize)]
    pub struct Square {
        pub side: u32,
        #[serde(skip)]
        area: u32,
    }
    impl Square {
        fn check(&mut self) -> Result<(), &'static str> {
            self.set_area(self.side().checked_pow(2).ok_or("too large")?);
            Ok(())
        }
    }

    assert_eq!(load::<Obj<Square>>(r#"{"Square": {"side": 3}}"#).area(), &9);
    assert_eq!(
        load::<Inline<Square>>(r#"{"Square": {"side": 4}}"#).area(),
        &16
    );
    assert_refused::<Obj<Square>>(
        r#"{"Square": {"side": 70000}}"#,
        ErrorKind::Custom,
        &["`Square`", "too large"],
    );
}

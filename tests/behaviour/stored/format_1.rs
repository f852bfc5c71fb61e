//! Files in each format must load in every later version. Never change those that this module reads.
//!
//! The module's path is part of the stored class names. In JSON, format 2 of a class that has not
//! been redefined is format 1.

use std::collections::BTreeMap;

use fixed_class::prelude::*;
use fixed_class::{Graph, Key, NewSlot, Pool, Weak};
use serde::{Deserialize, Serialize};

#[class(abstract)]
#[derive(Debug, Serialize, Deserialize)]
pub struct Thing {
    #[fixed_index(0)]
    pub name: String,
    serial: u128,
}

#[class(extends(Thing))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Casket<T> {
    pub content: T,
    serial: i8,
}

#[class]
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename = "spot")]
pub struct Spot {
    pub x: f32,
}

#[class]
#[derive(Debug, Serialize, Deserialize)]
pub struct Room {
    pub at: Inline<Spot>,
    pub things: BTreeMap<u8, Obj<Thing>>,
    pub outer: Weak<Room>,
    pub inner: Option<Shared<Room>>,
}

type World = Graph<(Shared<Room>, Shared<Room>)>;

fn world() -> World {
    let charges = NewSlot::new("charges")
        .default(vec![3_u8, 1])
        .with_debug()
        .with_serde();
    let wand = Class::define("mods::Wand")
        .parents([Class::of::<Casket<char>>()])
        .add(charges);
    wand.commit().unwrap();
    let mut wand: Obj<Thing> = Casket::new("Zauberstab \"ß\"".into(), 7_u128, '*', 0).upcast();
    Obj::change_class(&mut wand, Class::find("mods::Wand").unwrap()).unwrap();
    let casket = Casket::new("casket".into(), u128::MAX, 12_u32, -1).upcast();

    let house = Shared::new_cyclic(|house| {
        let cellar = Room::new(
            Spot::inline(-1.5),
            [(1, casket), (20, wand)].into(),
            house.clone(),
            None,
        );
        Room::new(
            Spot::inline(0.0),
            BTreeMap::new(),
            Weak::new(),
            Some(Shared::new(cellar)),
        )
    });
    let cellar = house.read().inner().clone().unwrap();
    Graph((house, cellar))
}

#[test]
fn graph_files_load_and_newest_format_is_written() {
    let (json, bytes) = (
        include_str!("format_1.json"),
        include_bytes!("format_1.postcard"),
    );
    let format_2_bytes = include_bytes!("format_2.postcard");
    let world = world();
    for loaded in [
        super::load::<World>(json),
        postcard::from_bytes(bytes).unwrap(),
        postcard::from_bytes(format_2_bytes).unwrap(),
    ] {
        assert_eq!(format!("{loaded:?}"), format!("{world:?}"));
        let Graph((house, cellar)) = loaded;
        assert_eq!(house.read().inner().as_ref(), Some(&cellar));
        assert_eq!(cellar.read().outer().upgrade(), Some(house));
    }
    assert!(
        serde_json::to_string_pretty(&world)
            .unwrap()
            .lines()
            .eq(json.lines())
    );
    assert_eq!(postcard::to_stdvec(&world).unwrap(), format_2_bytes);
}

#[class]
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename = "guard")]
pub struct Guard {
    pub ward: Key<Object>,
}

#[test]
fn pool_files_load_and_newest_format_is_written() {
    let mut pool = Pool::<Object>::new();
    let [first, second, kept] = [1.0, 2.0, 3.5].map(|x| pool.insert(Spot::inline(x)).upcast());
    pool.delete(first);
    pool.insert(Guard::inline(kept));
    pool.insert(Guard::inline(Key::null()));
    pool.delete(second);

    let (json, bytes) = (
        include_str!("format_1_pool.json"),
        include_bytes!("format_1_pool.postcard"),
    );
    let format_2_bytes = include_bytes!("format_2_pool.postcard");
    for mut loaded in [
        super::load::<Pool<Object>>(json),
        postcard::from_bytes(bytes).unwrap(),
        postcard::from_bytes(format_2_bytes).unwrap(),
    ] {
        assert!(
            pool.iter()
                .all(|(key, it)| format!("{it:?}") == format!("{:?}", &loaded[key]))
        );
        assert_eq!(
            format!("{:?}", loaded.insert(Spot::inline(0.0))),
            "Key(1v2)"
        );
        assert!(loaded.len() == 4 && !loaded.contains_key(first) && !loaded.contains_key(second));
    }
    assert_eq!(
        serde_json::to_value(&pool).unwrap(),
        super::load::<serde_json::Value>(json)
    );
    assert_eq!(postcard::to_stdvec(&pool).unwrap(), format_2_bytes);
}

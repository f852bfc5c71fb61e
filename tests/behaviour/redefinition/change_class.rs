use std::sync::{Arc, Mutex};

use fixed_class::prelude::*;
use fixed_class::{Error, ErrorKind};

use super::{assert_error, assert_panics, int, shown};

type Log = Arc<Mutex<Vec<&'static str>>>;

#[class]
#[derive(Debug)]
pub struct Insect {
    pub log: Log,
    #[slot(default = 0)]
    age: i64,
}

#[class(extends(Insect))]
#[derive(Debug)]
pub struct Larva {
    pub food: String,
    pub legs: i64,
    #[slot(default = 1)]
    stage: i64,
}

#[class(extends(Insect), init = Self::check)]
#[derive(Debug)]
pub struct Moth {
    #[fixed_index(5)]
    pub food: String,
    #[slot(default = "grey".to_owned())]
    pub colour: String,
    #[slot(default = 2)]
    stage: i64,
}

impl Moth {
    fn check(&mut self) -> Result<(), Error> {
        self.log().lock().unwrap().push("init Moth");
        match self.food().as_str() {
            "stone" => Err(Error::custom("inedible")),
            "poison" => panic!("poisoned"),
            _ => Ok(()),
        }
    }
}

impl Drop for Insect {
    fn drop(&mut self) {
        self.log().lock().unwrap().push("drop Insect");
    }
}

impl Drop for Larva {
    fn drop(&mut self) {
        self.log().lock().unwrap().push("drop Larva");
        assert_ne!(self.food(), "glue", "stuck");
    }
}

fn larva(food: &str) -> (Obj<Insect>, Log) {
    let log = Log::default();
    let mut insect: Obj<Insect> = Larva::new(log.clone(), food.to_owned(), 16).upcast();
    insect.set_age(9);
    (insect, log)
}

#[track_caller]
fn assert_still_a_larva(insect: Obj<Insect>, log: &Log, food: &str) {
    let larva = insect.downcast::<Larva>().unwrap();
    assert_eq!(
        (&**larva.food(), *larva.legs(), *larva.stage()),
        (food, 16, 1)
    );
    assert!(
        !log.lock()
            .unwrap()
            .iter()
            .any(|event| event.starts_with("drop"))
    );
    drop(larva);
    assert_eq!(Arc::strong_count(log), 1);
}

#[test]
fn public_slots_are_kept_by_name_and_private_ones_within_their_class() {
    let (mut insect, log) = larva("wool");
    Obj::change_class(&mut insect, Class::of::<Moth>()).unwrap();
    let moth = insect.downcast_ref::<Moth>().unwrap();
    assert_eq!(
        (&**moth.food(), &**moth.colour(), *moth.stage()),
        ("wool", "grey", 2)
    );
    assert!(*insect.age() == 9 && !insect.is::<Larva>());
    drop(insect);
    assert_eq!(
        *log.lock().unwrap(),
        ["init Moth", "drop Larva", "drop Insect"]
    );
    assert_eq!(Arc::strong_count(&log), 1);
}

#[test]
fn a_hook_that_refuses_leaves_the_instance_as_it_was() {
    let (mut insect, log) = larva("stone");
    let address = insect.slot_vector();
    assert_error(
        Obj::change_class(&mut insect, Class::of::<Moth>()),
        ErrorKind::Custom,
        &["inedible"],
    );
    assert_eq!(insect.slot_vector(), address);
    assert_still_a_larva(insect, &log, "stone");
}

#[test]
fn a_hook_or_default_that_panics_leaves_the_instance_as_it_was() {
    let (mut insect, log) = larva("poison");
    assert_panics(
        || Obj::change_class(&mut insect, Class::of::<Moth>()),
        &["poisoned"],
    );
    let pupa = Class::define("Pupa")
        .parents([Class::of::<Insect>()])
        .slot("silk", "s".to_owned());
    let pupa = pupa
        .slot_with::<u8>("case", || panic!("no case"))
        .commit()
        .unwrap();
    assert_panics(|| Obj::change_class(&mut insect, pupa), &["no case"]);
    assert_still_a_larva(insect, &log, "poison");
}

#[test]
fn a_drop_that_panics_leaves_a_whole_instance_of_the_new_class() {
    let (mut insect, log) = larva("glue");
    assert_panics(
        || Obj::change_class(&mut insect, Class::of::<Moth>()),
        &["stuck"],
    );
    assert_eq!(insect.downcast::<Moth>().unwrap().food(), "glue");
    assert_eq!(Arc::strong_count(&log), 1);
}

#[test]
fn an_unsuitable_class_is_refused() {
    let (mut insect, log) = larva("wool");
    let mut change =
        |define: fixed_class::Define| Obj::change_class(&mut insect, define.commit().unwrap());
    let below = |name| Class::define(name).parents([Class::of::<Insect>()]);
    assert_error(
        change(Class::define("Rock")),
        ErrorKind::UnrelatedClass,
        &["`Rock`", "`Insect`"],
    );
    assert_error(
        change(below("Vague").r#abstract()),
        ErrorKind::AbstractClass,
        &["`Vague`"],
    );
    assert_error(
        change(below("Fly").slot("legs", 6_u8)),
        ErrorKind::WrongType,
        &["`Fly`", "`legs`"],
    );
    let wings = fixed_class::NewSlot::<u8>::new("wings");
    assert_error(
        change(below("Bee").add(wings)),
        ErrorKind::MissingValue,
        &["`Bee`", "`wings`"],
    );
    assert_still_a_larva(insect, &log, "wool");
}

#[test]
fn an_outdated_instance_catches_up_before_it_changes() {
    let from = Class::define("From").slot("a", 2_i64).commit().unwrap();
    let to = Class::define("To")
        .slot("a", 0_i64)
        .slot("b", 0_i64)
        .commit()
        .unwrap();
    let (mut object, mut failing) = (from.make().unwrap(), from.make().unwrap());
    failing.set_slot("a", 0_i64).unwrap();
    let edit = from
        .redefine()
        .remove("a")
        .slot("b", 0_i64)
        .migrate("b", |old| {
            10_i64
                .checked_div(*old.slot("a")?)
                .ok_or_else(|| Error::custom("zero"))
        });
    edit.commit().unwrap();

    Obj::change_class(&mut object, to).unwrap();
    assert_eq!(shown(&object), "To { a: 0, b: 5 }");
    assert_error(
        Obj::change_class(&mut failing, to),
        ErrorKind::MigrationFailed,
        &["zero"],
    );
    assert_eq!((failing.class(), int(&object, "b")), (from, 5));
}

use std::rc::Rc;
use std::sync::atomic::{AtomicI64, Ordering};

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot};

use super::{assert_error, int, shown};

#[class]
#[derive(Debug, Clone, PartialEq)]
pub struct Creature {
    #[fixed_index(0)]
    pub id: u64,
    #[slot(default = 10)]
    pub health: i64,
}

#[test]
fn a_run_time_class_is_cast_cloned_and_compared_like_any_other() {
    let winged = Class::define("Winged")
        .slot("span", 2_i64)
        .commit()
        .unwrap();
    let wyvern = Class::define("Wyvern").parents([Class::of::<Creature>(), winged]);
    let wyvern = wyvern
        .slot("name", String::new())
        .default("span", 7_i64)
        .commit()
        .unwrap();

    let made = wyvern
        .instantiate()
        .set("id", 3_u64)
        .set("name", "Ix".to_owned());
    let object = made.finish().unwrap();
    assert!(object.is::<Creature>() && object.is_a(winged) && !winged.make().unwrap().is_a(wyvern));
    let mut creature = object.downcast::<Creature>().unwrap();
    let copy = creature.clone();
    assert_eq!(copy, creature);
    creature.set_health(4);
    assert_ne!(copy, creature);
    assert_eq!(
        shown(&creature),
        r#"Wyvern { id: 3, health: 4, span: 7, name: "Ix" }"#
    );
}

#[test]
fn a_closure_gives_each_instance_its_own_default() {
    let next = AtomicI64::new(1);
    let ticket =
        Class::define("Ticket").slot_with("number", move || next.fetch_add(1, Ordering::Relaxed));
    let ticket = ticket.commit().unwrap();
    let given = ticket.instantiate().set("number", 50_i64).finish().unwrap();
    let made = [given, ticket.make().unwrap(), ticket.make().unwrap()];
    assert_eq!(made.map(|ticket| int(&ticket, "number")), [50, 1, 2]);
}

#[test]
fn fixed_slots_of_a_run_time_class_are_at_their_index_in_subclasses() {
    let base = Class::define("Anchored").add(NewSlot::new("at").fixed_index(2).default(5_i64));
    let base = base.commit().unwrap();
    let leaf = Class::define("Moored")
        .parents([base])
        .slot("rope", 1_i64)
        .commit()
        .unwrap();
    assert_eq!(leaf.make().unwrap().slot_at::<i64>(2).unwrap(), &5);
    assert_eq!(leaf.slot("rope").unwrap().index(), Some(0));
}

#[test]
fn a_wrong_named_value_is_an_error() {
    let start = || Class::of::<Creature>().instantiate();
    assert_error(
        start().finish(),
        ErrorKind::MissingValue,
        &["`id`", "`Creature`"],
    );
    assert_error(
        start().set("id", 1_i32).finish(),
        ErrorKind::WrongType,
        &["`id`", "u64", "i32"],
    );
    assert_error(
        start().set("di", 1_u64).finish(),
        ErrorKind::MissingSlot,
        &["`di`", "`id`"],
    );
}

#[test]
fn a_malformed_definition_makes_no_class() {
    #[class(final)]
    pub struct Last {}

    let creature = Class::of::<Creature>();
    let start = || Class::define("Malformed").parents([creature]);
    let clash = ErrorKind::SlotClash;
    assert_error(
        start().slot("a", 1).slot("a", 2).commit(),
        clash,
        &["`a`", "`Malformed`"],
    );
    assert_error(
        start().slot("health", 1).commit(),
        clash,
        &["Creature::health", "Malformed::health"],
    );
    let on_id = NewSlot::<u8>::new("a").fixed_index(0);
    assert_error(
        start().add(on_id).commit(),
        clash,
        &["Creature::id", "Malformed::a"],
    );
    let bare = NewSlot::<Vec<u8>>::new("a").with_debug();
    assert_error(
        start().add(bare).commit(),
        ErrorKind::MissingTrait,
        &["Malformed::a", "`Clone`"],
    );
    assert_error(
        start().default("health", 1.5).commit(),
        ErrorKind::WrongType,
        &["`health`", "f64"],
    );
    assert_error(
        start().slot("", 1).commit(),
        ErrorKind::InvalidName,
        &["`Malformed`"],
    );
    let bad = ErrorKind::BadInheritance;
    assert_error(
        start().parents([creature, creature]).commit(),
        bad,
        &["twice"],
    );
    assert_error(
        start().parents([Class::of::<Last>()]).commit(),
        bad,
        &["`Last`", "final"],
    );
    assert_error(start().local().commit(), bad, &["local"]);
    assert_error(Class::find("Malformed"), ErrorKind::MissingClass, &[]);
}

#[test]
fn a_local_class_gains_slots_that_cannot_cross_threads() {
    #[class(local)]
    pub struct Pane {}

    let pane = Pane::new();
    let counted = || NewSlot::local("count").default_with(|| Rc::new(3));
    pane.class().redefine().add(counted()).commit().unwrap();
    assert_eq!(**pane.slot::<Rc<i32>>("count").unwrap(), 3);

    let sent = Class::define("Sent").commit().unwrap();
    assert_error(
        sent.redefine().add(counted()).commit(),
        ErrorKind::MissingTrait,
        &["Send + Sync"],
    );
}

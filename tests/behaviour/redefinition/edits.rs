use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot};

use super::{assert_error, int, shown, slot_names};

#[test]
fn an_instance_keeps_its_address_and_its_borrowed_values() {
    #[class]
    pub struct Note {
        pub text: String,
        pub tags: Vec<u8>,
    }

    let note = Note::new("call".into(), vec![1]);
    let (address, text, tags) = (note.slot_vector(), note.text(), note.tags());
    let edit = note
        .class()
        .redefine()
        .remove("tags")
        .rename("text", "body");
    edit.slot("pinned", true).commit().unwrap();
    let pinned = note.slot::<bool>("pinned").unwrap();
    note.class()
        .redefine()
        .remove("pinned")
        .slot("due", 3_i64)
        .commit()
        .unwrap();

    assert_eq!(shown(&note), r#"Note { body: "call", due: 3 }"#);
    assert_eq!(
        (note.slot_vector(), &tags[..], *pinned),
        (address, &[1][..], true)
    );
    assert!(std::ptr::eq(text, note.slot("body").unwrap()));
}

#[test]
fn a_new_default_reaches_only_new_instances() {
    let base = Class::define("Base").slot("a", 1_i64).commit().unwrap();
    let leaf = Class::define("Leaf").parents([base]).commit().unwrap();
    let old = leaf.make().unwrap();
    base.redefine().slot("b", 10_i64).commit().unwrap();
    base.redefine()
        .default("a", 2_i64)
        .slot("b", 20_i64)
        .commit()
        .unwrap();
    leaf.redefine().default("a", 3_i64).commit().unwrap();

    assert_eq!(shown(&old), "Leaf { a: 1, b: 10 }");
    assert_eq!(shown(&base.make().unwrap()), "Base { a: 2, b: 20 }");
    assert_eq!(shown(&leaf.make().unwrap()), "Leaf { a: 3, b: 20 }");
}

#[test]
fn two_slots_can_swap_their_names() {
    let class = Class::define("Pair")
        .slot("a", 1_i64)
        .slot("b", 'b')
        .commit()
        .unwrap();
    let pair = class.make().unwrap();
    let report = class
        .redefine()
        .rename("a", "t")
        .rename("b", "a")
        .rename("t", "b")
        .commit();
    assert_eq!(report.unwrap().to_string(), "Pair: renamed a to b, b to a");
    assert_eq!(shown(&pair), "Pair { b: 1, a: 'b' }");
}

#[test]
fn a_slot_that_is_removed_and_added_again_starts_afresh() {
    let class = Class::define("Cell")
        .slot("a", 1_i64)
        .slot("b", 1_i64)
        .slot("c", 1_i64);
    let class = class.commit().unwrap();
    let cell = class.make().unwrap();
    class
        .redefine()
        .remove("a")
        .slot("a", 2_i64)
        .remove("b")
        .slot("b", "two")
        .remove("c")
        .commit()
        .unwrap();
    class.redefine().slot("c", 3_i64).commit().unwrap();
    assert_eq!(shown(&cell), r#"Cell { a: 2, b: "two", c: 3 }"#);
}

#[test]
fn run_time_parents_come_and_go() {
    #[class]
    pub struct Sword {
        pub edge: i64,
    }
    #[class(extends(Sword))]
    pub struct Sabre {}

    let cursed = Class::define("Cursed")
        .slot("curse", 13_i64)
        .commit()
        .unwrap();
    let (sword, sabre) = (Class::of::<Sword>(), Sabre::new(4));
    assert!(!sabre.is_a(cursed));
    sword.redefine().parents([cursed]).commit().unwrap();
    assert!(sabre.is_a(cursed) && sabre.is::<Sword>());
    assert_eq!(
        (int(&sabre, "curse"), *sabre.edge(), cursed.subclasses()),
        (13, 4, vec![sword])
    );

    sword.redefine().parents([]).commit().unwrap();
    assert!(!sabre.is_a(cursed) && cursed.subclasses().is_empty());
    assert_eq!(shown(&sabre), "Sabre { edge: 4 }");
}

#[test]
fn a_parent_redefined_after_a_leafs_caches_are_warm_reaches_the_leaf() {
    static DEPTH: SlotKey<i64> = SlotKey::new("depth");
    #[class]
    pub struct Root {
        pub depth: i64,
    }
    #[class(extends(Root))]
    pub struct Left {}
    #[class(extends(Root))]
    pub struct Right {}
    #[class(extends(Left, Right))]
    pub struct Tip {
        pub size: i64,
    }

    let mut tip = Tip::new(0, 2);
    DEPTH.set(&mut tip, 1).unwrap();
    let read = |tip: &Tip| (*tip.depth(), *DEPTH.get(tip).unwrap(), *tip.size());
    assert_eq!(read(&tip), (1, 1, 2));
    Class::of::<Root>()
        .redefine()
        .add(NewSlot::new("age").default(9_i64).hot())
        .commit()
        .unwrap();
    assert_eq!((read(&tip), int(&tip, "age")), ((1, 1, 2), 9));
    Obj::migrate(&mut tip).unwrap();
    assert_eq!((read(&tip), int(&tip, "age")), ((1, 1, 2), 9));
    assert_eq!(tip.class().slot("age").unwrap().index(), Some(0));
}

#[test]
fn a_dry_run_gives_the_report_of_the_commit_and_changes_nothing() {
    let base = Class::define("Base")
        .slot("a", 1_i64)
        .slot("b", 2_i64)
        .slot("c", 3_i64)
        .slot("d", 4_i64);
    let base = base.commit().unwrap();
    Class::define("Leaf")
        .parents([base])
        .slot("own", 5_i64)
        .commit()
        .unwrap();
    let edit = base
        .redefine()
        .rename("b", "bee")
        .slot("c", 0.0)
        .migrate("c", |_| Ok(3.0));
    let edit = edit.remove("d").slot("e", 6_i64);

    let report = edit.dry_run().unwrap();
    assert_eq!(slot_names(base), ["a", "b", "c", "d"]);
    assert_eq!(
        report.to_string(),
        "Base: kept a; renamed b to bee; added e; converted c; dropped d\n\
         Leaf: kept a, own; renamed b to bee; added e; converted c; dropped d"
    );
    assert_eq!(edit.commit().unwrap(), report);
    assert_eq!(slot_names(base), ["a", "bee", "c", "e"]);
}

#[test]
fn edits_to_several_classes_commit_whole_or_not_at_all() {
    let base = Class::define("Base").commit().unwrap();
    let leaf = Class::define("Leaf")
        .parents([base])
        .slot("x", 1_i64)
        .commit()
        .unwrap();
    let object = leaf.instantiate().set("x", 7_i64).finish().unwrap();
    let hoist = || {
        base.redefine()
            .slot("x", 2_i64)
            .and(leaf.redefine().remove("x"))
    };

    assert_error(
        hoist().remove("y").commit(),
        ErrorKind::MissingSlot,
        &["`Leaf`", "`y`"],
    );
    assert!(base.slots().is_empty());
    assert_eq!(
        hoist().commit().unwrap().to_string(),
        "Base: added x\nLeaf: kept x"
    );
    assert_eq!(
        (int(&object, "x"), leaf.slot("x").unwrap().owner()),
        (7, base)
    );
}

#[test]
fn joined_edits_to_one_class_act_as_one_list() {
    let class = Class::define("Joined")
        .slot("a", 1_i64)
        .slot("b", 1_i64)
        .commit()
        .unwrap();
    let object = class.make().unwrap();
    let first = class.redefine().remove("a").slot("b", 0.0);
    let second = class.redefine().slot("a", 2_i64).migrate("b", |_| Ok(1.5));
    first.and(second).commit().unwrap();
    assert_eq!(shown(&object), "Joined { b: 1.5, a: 2 }");
}

#[test]
fn a_default_may_name_a_slot_that_a_later_edit_adds_to_the_parent() {
    let leaf = Class::define("Leaf").commit().unwrap();
    let base = Class::define("Base").commit().unwrap();
    let edit = leaf.redefine().default("a", 2_i64).parents([base]);
    edit.and(base.redefine().slot("a", 1_i64)).commit().unwrap();
    assert_eq!(int(&leaf.make().unwrap(), "a"), 2);
}

#[test]
fn a_parent_and_its_child_can_trade_places() {
    let upper = Class::define("Upper").slot("u", 1_i64).commit().unwrap();
    let lower = Class::define("Lower")
        .parents([upper])
        .slot("l", 2_i64)
        .commit()
        .unwrap();
    let objects = [upper.make().unwrap(), lower.make().unwrap()];
    upper
        .redefine()
        .parents([lower])
        .and(lower.redefine().parents([]))
        .commit()
        .unwrap();
    assert_eq!(
        objects.map(|object| shown(&object)),
        ["Upper { l: 2, u: 1 }", "Lower { l: 2 }"]
    );
}

#[test]
fn derived_traits_follow_the_live_definition() {
    #[class]
    #[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Score {
        pub points: i64,
        pub noise: i64,
        secret: u8,
    }

    let (mut a, b) = (Score::new(1, 20, 7), Score::new(1, 10, 7));
    assert!(a > b);
    a.class()
        .redefine()
        .remove("noise")
        .slot("bonus", 5_i64)
        .allow_key_changes()
        .commit()
        .unwrap();
    assert_eq!(a, b);
    #[allow(
        clippy::mutable_key_type,
        reason = "the class does not change while the set lives"
    )]
    let distinct = HashSet::from([a.clone(), b.clone(), Score::new(1, 30, 7)]).len();
    assert_eq!(distinct, 1);

    a.set_slot("bonus", 4_i64).unwrap();
    assert!(a < b);
    assert_eq!(
        format!("{:?}", a.clone()),
        "Score { points: 1, secret: 7, bonus: 4 }"
    );
    let listed = a.slot_values().map(|value| value.unwrap().slot().name());
    assert_eq!(Vec::from_iter(listed), ["points", "bonus"]);
}

#[test]
fn a_listing_that_began_before_a_redefinition_runs_to_its_end() {
    let class = Class::define("Listed").commit().unwrap();
    let object = class.make().unwrap();
    class.redefine().slot("brief", 1_i64).commit().unwrap();
    let mut listing = object.slot_values();
    class
        .redefine()
        .remove("brief")
        .slot("later", 2_i64)
        .commit()
        .unwrap();
    assert_eq!(int(&object, "later"), 2);
    assert_eq!(
        listing.next().unwrap().unwrap().downcast_ref(),
        Some(&1_i64)
    );
}

#[test]
fn removed_values_live_until_the_instance_is_migrated_or_dropped() {
    #[class]
    pub struct Holder {
        pub held: Arc<()>,
    }

    let value = Arc::new(());
    let (mut migrated, dropped) = (Holder::new(value.clone()), Holder::new(value.clone()));
    Class::of::<Holder>()
        .redefine()
        .remove("held")
        .commit()
        .unwrap();
    assert_eq!(Arc::strong_count(&value), 3);
    Obj::migrate(&mut migrated).unwrap();
    assert_eq!(
        (Arc::strong_count(&value), size_of_val(&*migrated)),
        (2, fixed_class::HEADER_SIZE)
    );
    drop(dropped);
    assert_eq!(Arc::strong_count(&value), 1);
}

#[test]
fn a_watch_hears_of_each_commit_to_its_class_or_an_ancestor() {
    let base = Class::define("Base").commit().unwrap();
    let leaf = Class::define("Leaf").parents([base]).commit().unwrap();
    let below = Class::define("Below").parents([leaf]).commit().unwrap();
    let (sender, heard) = mpsc::channel();
    let watch = leaf.watch(move || sender.send(slot_names(leaf)).unwrap());

    base.redefine().slot("a", 1).commit().unwrap();
    base.redefine()
        .slot("b", 1)
        .and(leaf.redefine().slot("c", 1))
        .commit()
        .unwrap();
    below.redefine().slot("d", 1).commit().unwrap();
    leaf.redefine().slot("e", 1).dry_run().unwrap();
    leaf.redefine().remove("f").commit().unwrap_err();
    drop(watch);
    leaf.redefine().slot("g", 1).commit().unwrap();
    assert_eq!(Vec::from_iter(heard), [vec!["a"], vec!["a", "b", "c"]]);
}

#[test]
fn a_watch_may_redefine_a_class() {
    let [watched, mirror] = ["Watched", "Mirror"].map(|name| Class::define(name).commit().unwrap());
    let _watch = watched.watch(move || _ = mirror.redefine().slot("seen", true).commit().unwrap());
    watched.redefine().slot("a", 1).commit().unwrap();
    assert_eq!(slot_names(mirror), ["seen"]);
}

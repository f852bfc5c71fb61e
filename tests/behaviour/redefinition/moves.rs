//! Slots that move between a class and its ancestors.

use fixed_class::ErrorKind;
use fixed_class::prelude::*;

use super::{assert_error, int};

fn move_slot(name: &str, from: Class, to: Class) -> fixed_class::Redefine {
    to.redefine()
        .slot(name, 0_i64)
        .and(from.redefine().remove(name))
}

#[test]
fn slot_keeps_value_when_moved_to_ancestor_and_back() {
    #[class]
    pub struct Actor {}
    #[class(extends(Actor))]
    pub struct Player {
        pub gold: i64,
    }

    let (parent, child) = (Class::of::<Actor>(), Class::of::<Player>());
    let mut player = Player::new(500);
    for expected in 500..503 {
        move_slot("gold", child, parent).commit().unwrap();
        assert_eq!(int(&player, "gold"), expected);
        move_slot("gold", parent, child).commit().unwrap();
        assert_eq!((player.gold(), Player::new(7).gold()), (&expected, &7));
        *player.gold_mut() += 1;
        Obj::migrate(&mut player).unwrap();
    }
}

#[test]
fn move_with_retype_requires_migration() {
    #[class]
    pub struct Actor {}
    #[class(extends(Actor))]
    pub struct Player {
        pub gold: i64,
    }

    let player = Player::new(500);
    let edit = || {
        let removal = Class::of::<Player>().redefine().remove("gold");
        removal.and(Class::of::<Actor>().redefine().slot("gold", 0_i32))
    };
    assert_error(
        edit().commit(),
        ErrorKind::WrongType,
        &["`gold`", "`i64`", "`i32`"],
    );
    assert_eq!(player.gold(), &500);

    let convert = |old: &fixed_class::Old<'_>| Ok(*old.slot::<i64>("gold")? as i32);
    edit().migrate("gold", convert).commit().unwrap();
    assert_eq!(player.slot::<i32>("gold").unwrap(), &500);
}

#[test]
fn parent_change_that_retypes_slot_is_rejected() {
    let old_parent = Class::define("Metric")
        .slot("size", 1_i64)
        .commit()
        .unwrap();
    let new_parent = Class::define("Imperial")
        .slot("size", 0.5)
        .commit()
        .unwrap();
    let class = Class::define("Bolt")
        .parents([old_parent])
        .commit()
        .unwrap();
    let edit = class.redefine().parents([new_parent]);
    assert_error(edit.commit(), ErrorKind::WrongType, &["`size`", "`Bolt`"]);
}

#[test]
fn removed_name_restarts_from_default_after_rename() {
    let class = Class::define("Renamed").slot("a", 1_i64).slot("b", 2_i64);
    let object = class.commit().unwrap().make().unwrap();
    let edit = object
        .class()
        .redefine()
        .remove("a")
        .slot("c", 8_i64)
        .rename("c", "a");
    edit.rename("b", "d")
        .remove("d")
        .slot("b", 9_i64)
        .commit()
        .unwrap();
    assert_eq!((int(&object, "a"), int(&object, "b")), (8, 9));
}

/// Otherwise a commit during `slots_mut` could give two references to one value.
#[test]
fn compiled_slot_cannot_take_value_of_another() {
    #[class]
    pub struct Actor {
        pub coins: i64,
    }
    #[class(extends(Actor))]
    pub struct Player {
        pub gold: i64,
    }

    let (parent, child) = (Class::of::<Actor>(), Class::of::<Player>());
    let edit = parent.redefine().remove("coins");
    edit.and(child.redefine().rename("gold", "coins"))
        .commit()
        .unwrap();
    let edit = move_slot("coins", child, parent);
    assert_error(
        edit.commit(),
        ErrorKind::SlotClash,
        &["`coins`", "compiled"],
    );
}

#[test]
fn long_parent_chain_is_rejected_without_recursion() {
    let classes = Vec::from_iter((0..10_000).map(|_| Class::define("Link").commit().unwrap()));
    let edits = classes
        .windows(2)
        .map(|pair| pair[0].redefine().parents([pair[1]]));
    let edit = edits.reduce(|all, edit| all.and(edit)).unwrap();
    assert_error(edit.dry_run(), ErrorKind::LimitExceeded, &["100 ancestors"]);
}

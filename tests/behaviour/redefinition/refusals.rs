use fixed_class::ErrorKind::{self, *};
use fixed_class::prelude::*;
use fixed_class::{NewSlot, Redefine};

use super::assert_error;

#[class]
#[derive(Debug, PartialEq)]
pub struct Vault {
    #[fixed_index(0)]
    pub id: u64,
    pub gold: i64,
    pub gems: i64,
    code: u32,
}

#[class(extends(Vault))]
#[derive(Debug, PartialEq)]
pub struct Safe {
    pub weight: i64,
}

/// Nothing uses it, so only the linker knows of it.
#[class(extends(Safe))]
#[derive(Debug, PartialEq)]
pub struct WallSafe {
    pub depth: i64,
}

fn vault() -> Redefine {
    Class::of::<Vault>().redefine()
}

/// A good edit goes with the bad one, and must be refused with it.
#[track_caller]
fn assert_refused(edit: Redefine, kind: ErrorKind, words: &[&str]) {
    let safe = Safe::new(1, 2, 3, 4, 5);
    let edit = vault().slot("extra", 0_i64).and(edit);
    assert_error(edit.dry_run(), kind, words);
    assert_error(edit.commit(), kind, words);
    assert_eq!(
        format!("{safe:?}"),
        "Safe { id: 1, gold: 2, gems: 3, code: 4, weight: 5 }"
    );
}

fn define(name: &str, parents: &[Class]) -> Class {
    Class::define(name)
        .parents(parents.iter().copied())
        .commit()
        .unwrap()
}

#[test]
fn a_fixed_slot_cannot_change() {
    let words = &["`Vault`", "`id`"];
    assert_refused(vault().remove("id"), FixedSlotChanged, words);
    assert_refused(
        vault().slot("id", 0_u8).migrate("id", |_| Ok(0_u8)),
        FixedSlotChanged,
        words,
    );
    assert_refused(
        vault().migrate("id", |_| Ok(0_u64)),
        FixedSlotChanged,
        words,
    );
    assert_refused(
        vault().add(NewSlot::<u64>::new("id").fixed_index(9)),
        FixedSlotChanged,
        words,
    );
}

#[test]
fn a_fixed_slot_cannot_be_gained_or_lost() {
    let pinned = |name| NewSlot::new(name).default(0_i64).fixed_index(9);
    assert_refused(
        vault().add(pinned("new")),
        FixedSlotChanged,
        &["`Vault`", "`new`"],
    );
    assert_refused(
        vault().add(pinned("gold")),
        FixedSlotChanged,
        &["`Vault`", "`gold`"],
    );

    let parent = Class::define("Pinning")
        .add(pinned("pin"))
        .commit()
        .unwrap();
    assert_refused(
        vault().parents([parent]),
        FixedSlotChanged,
        &["`Vault`", "cannot add", "`pin`"],
    );
    let child = define("Pinned", &[parent]);
    assert_refused(
        child.redefine().parents([]),
        FixedSlotChanged,
        &["`Pinned`", "cannot remove", "`pin`"],
    );
}

#[test]
fn a_class_cannot_become_its_own_ancestor() {
    let top = define("Top", &[]);
    let bottom = define("Bottom", &[define("Middle", &[top])]);
    assert_refused(
        top.redefine().parents([top]),
        BadInheritance,
        &["`Top`", "own ancestor"],
    );
    assert_refused(
        top.redefine().parents([bottom]),
        BadInheritance,
        &["`Top`", "own ancestor"],
    );
}

#[test]
fn every_subclass_must_keep_a_c3_order() {
    let (a, b) = (define("A", &[]), define("B", &[]));
    let both = define("Both", &[a, b]);
    assert_refused(
        b.redefine().parents([a]),
        BadInheritance,
        &["`Both`", "`A`", "`B`"],
    );
    assert_eq!(both.precedence(), [both, a, b, Class::of::<Object>()]);
}

#[test]
fn compiled_ancestors_cannot_change() {
    let safe = Class::of::<Safe>();
    assert_refused(
        safe.redefine().parents([]),
        BadInheritance,
        &["`Safe`", "cannot remove", "`Vault`"],
    );
    let gain = define("Loose", &[]).redefine().parents([safe]);
    assert_refused(gain, BadInheritance, &["`Loose`", "cannot add", "`Vault`"]);
    assert_refused(
        Class::of::<Object>().redefine().slot("a", 1),
        BadInheritance,
        &["`Object`"],
    );
}

#[test]
fn a_name_cannot_clash_in_any_subclass() {
    assert_refused(
        vault().slot("weight", 1),
        SlotClash,
        &["Vault::weight", "Safe::weight"],
    );
    assert_refused(
        vault().rename("gold", "depth"),
        SlotClash,
        &["Vault::depth", "WallSafe::depth"],
    );
    assert_refused(
        vault().rename("gold", "gems"),
        SlotClash,
        &["`Vault`", "`gold`", "`gems`"],
    );
    let rich = Class::define("Rich").slot("gold", 1).commit().unwrap();
    assert_refused(
        vault().parents([rich]),
        SlotClash,
        &["Vault::gold", "Rich::gold"],
    );
}

#[test]
fn a_private_slot_cannot_be_changed_from_outside() {
    let words = &["`Vault`", "`code`"];
    assert_refused(vault().remove("code"), PrivateSlot, words);
    assert_refused(vault().rename("code", "open"), PrivateSlot, words);
    assert_refused(vault().default("code", 0_u32), PrivateSlot, words);
    assert_refused(vault().slot("code", 0_u32), PrivateSlot, words);
    assert_refused(vault().migrate("code", |_| Ok(0_u32)), PrivateSlot, words);
}

#[test]
fn only_a_slot_of_the_class_itself_can_be_removed() {
    assert_refused(
        vault().remove("glod"),
        MissingSlot,
        &["`Vault`", "`glod`", "`gold`"],
    );
    let inherited = Class::of::<Safe>().redefine().remove("gold");
    assert_refused(
        inherited,
        MissingSlot,
        &["`Safe`", "`gold`", "redefine `Vault`"],
    );
}

#[test]
fn a_retype_needs_a_migration_or_a_removal() {
    assert_refused(
        vault().slot("gold", 0.0),
        WrongType,
        &["`Vault`", "`gold`", "i64", "f64"],
    );
    assert_refused(
        vault().slot("gold", 0.0).rename("gold", "coin"),
        WrongType,
        &["`Vault`", "`gold`"],
    );
    assert_refused(
        vault().slot("gold", 0.0).slot("gold", 0_u8),
        WrongType,
        &["`Vault`", "`gold`"],
    );
}

#[test]
fn defaults_and_migrations_must_have_the_slots_type() {
    assert_refused(
        vault().default("gold", 0_i32),
        WrongType,
        &["`Vault`", "`gold`", "i32"],
    );
    assert_refused(
        vault().migrate("gold", |_| Ok('x')),
        WrongType,
        &["`Vault`", "`gold`", "char"],
    );
}

#[test]
fn an_added_slot_needs_a_value_and_the_derived_traits() {
    assert_refused(
        vault().add(NewSlot::<i64>::new("bare")),
        MissingValue,
        &["`Vault`", "`bare`"],
    );
    let list = NewSlot::new("list")
        .default_with(Vec::<u8>::new)
        .with_debug();
    assert_refused(
        vault().add(list),
        MissingTrait,
        &["Vault::list", "`PartialEq`", "`NewSlot`"],
    );
}

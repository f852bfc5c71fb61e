//! Instances that are keys of hashed and ordered collections while their class changes.
#![allow(
    clippy::mutable_key_type,
    reason = "a redefinition must not change a key"
)]

use std::collections::{BTreeSet, BinaryHeap, HashSet};

use fixed_class::ErrorKind;
use fixed_class::prelude::*;

use super::assert_error;

#[test]
fn collections_find_keys_after_add_rename_and_move() {
    #[class]
    #[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Cell {
        pub row: i64,
    }
    #[class(extends(Cell))]
    #[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Tile {
        pub column: i64,
        pub layer: i64,
    }

    let create_tiles = || (0..60).map(|index| Tile::new(index % 3, index % 4, index % 5));
    let (hashed, ordered) = (
        HashSet::<_>::from_iter(create_tiles()),
        BTreeSet::from_iter(create_tiles()),
    );
    let (parent, child) = (Class::of::<Cell>(), Class::of::<Tile>());
    let mixin = Class::define("Lit").slot("light", 1_u8).commit().unwrap();
    for edit in [
        child.redefine().slot("height", 0_u8),
        child.redefine().rename("column", "x"),
        // In the order of declaration, each of these would come before `x`.
        (parent.redefine().slot("depth", 0_i64))
            .migrate("depth", |old| Ok(-old.slot::<i64>("layer")?)),
        child
            .redefine()
            .remove("layer")
            .and(parent.redefine().slot("layer", 0_i64)),
        child.redefine().parents([mixin, parent]),
    ] {
        edit.commit().unwrap();
        assert!(create_tiles().all(|tile| hashed.contains(&tile) && ordered.contains(&tile)));
        assert!(ordered.iter().is_sorted());
    }
}

#[test]
fn edit_that_changes_hash_is_rejected() {
    #[class]
    #[derive(PartialEq, Eq, Hash)]
    pub struct Tile {
        pub index: i64,
        pub unused: i64,
    }
    #[class]
    #[derive(PartialEq, Eq, Hash)]
    pub struct Region {
        pub corner: Obj<Tile>,
    }

    // Nothing depends on the hash yet.
    let class = Class::of::<Tile>();
    class.redefine().remove("unused").commit().unwrap();

    let create_region = || Region::new(Tile::new(1, 0));
    let regions = HashSet::from([create_region()]);
    for edit in [
        class.redefine().remove("index"),
        class.redefine().remove("index").slot("index", 0_i64),
        class.redefine().migrate("index", |_| Ok(2_i64)),
    ] {
        let words = ["`index`", "hash", "`Tile`", "allow_key_changes"];
        assert_error(edit.commit(), ErrorKind::KeyChanged, &words);
    }

    // A slot that was added since is not hashed.
    class.redefine().slot("height", 0_u8).commit().unwrap();
    class.redefine().remove("height").commit().unwrap();
    assert!(regions.contains(&create_region()));
}

#[test]
fn edit_that_changes_order_needs_opt_in() {
    #[class]
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Task {
        pub priority: i64,
        pub id: i64,
    }

    let heap = BinaryHeap::from([Task::new(1, 0), Task::new(2, 1)]);
    let edit = Class::of::<Task>().redefine();
    let edit = edit.migrate("priority", |old| Ok(-old.slot::<i64>("priority")?));
    assert_error(
        edit.dry_run(),
        ErrorKind::KeyChanged,
        &["`priority`", "order"],
    );

    edit.allow_key_changes().commit().unwrap();
    let heap = BinaryHeap::from(heap.into_vec());
    assert_eq!(heap.peek().unwrap().id(), &0);
}

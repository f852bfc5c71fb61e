//! Compiled constructors and accessors of a class that has gained slots.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::Arc;

use fixed_class::NewSlot;
use fixed_class::prelude::*;

use super::{assert_panics, int};

#[test]
fn constructors_fill_slots_added_to_class_and_parent() {
    #[class]
    pub struct Base {
        pub flag: bool,
    }
    #[class(extends(Base))]
    pub struct Item {
        pub name: String,
        #[slot(default = 7)]
        pub count: i64,
    }
    let token = Arc::new(());
    let edit = Class::of::<Base>().redefine().slot("level", 3_u8);
    edit.commit().unwrap();
    let edit = Class::of::<Item>().redefine();
    edit.slot("token", Arc::clone(&token)).commit().unwrap();
    let idle_count = Arc::strong_count(&token);

    let assert_complete = |item: &Item| {
        assert_eq!(
            (*item.flag(), &**item.name(), *item.count()),
            (true, "a", 7)
        );
        assert_eq!(item.slot::<u8>("level").unwrap(), &3);
        assert!(Arc::ptr_eq(item.slot("token").unwrap(), &token));
        assert_eq!(Arc::strong_count(&token), idle_count + 1);
    };
    assert_complete(&Item::new(true, "a".into()));
    assert_complete(&Item::inline(true, "a".into()));
    assert_complete(&make!(Item {
        name: "a".into(),
        ..Base::new(true)
    }));
    assert_complete(&make!(shared Item { flag: true, name: "a".into() }).read());
    assert_eq!(Arc::strong_count(&token), idle_count);
}

#[test]
fn constructor_uses_latest_default_of_added_slot() {
    #[class]
    pub struct Item {
        #[slot(default = 1)]
        pub count: i64,
    }
    let class = Class::of::<Item>();
    class.redefine().slot("mana", 5_i64).commit().unwrap();
    assert_eq!(int(&Item::new(), "mana"), 5);
    class.redefine().default("mana", 6_i64).commit().unwrap();
    assert_eq!(int(&Item::new(), "mana"), 6);
    class.redefine().default("count", 2_i64).commit().unwrap();
    assert_eq!(Item::new().count(), &2);
}

#[test]
#[cfg_attr(panic = "abort", ignore = "the library must catch a panic")]
fn panic_in_added_default_leaves_slot_pending_and_drops_other_values() {
    thread_local!(static SHOULD_PANIC: Cell<bool> = const { Cell::new(true) });
    #[class]
    pub struct Item {
        pub token: Arc<()>,
    }
    let token = Arc::new(());
    let create_mana = || match SHOULD_PANIC.get() {
        true => resume_unwind(Box::new(())),
        false => 5_i64,
    };
    let edit = Class::of::<Item>()
        .redefine()
        .slot("copy", Arc::clone(&token));
    edit.add(NewSlot::new("mana").default_with(create_mana))
        .commit()
        .unwrap();
    let idle_count = Arc::strong_count(&token);

    let item = Item::new(Arc::clone(&token));
    assert!(Arc::ptr_eq(item.token(), &token) && item.slot::<i64>("mana").is_err());
    SHOULD_PANIC.set(false);
    assert_eq!(int(&item, "mana"), 5);
    drop(item);
    assert_eq!(Arc::strong_count(&token), idle_count);
}

#[test]
fn write_runs_pending_migration_only_for_outdated_instances() {
    #[class]
    pub struct Item {
        pub count: i64,
    }
    let add_copy = |name| {
        let edit = Class::of::<Item>().redefine().slot(name, 0_i64);
        edit.migrate(name, |old| old.slot::<i64>("count").copied())
            .commit()
            .unwrap();
    };
    let mut items = [Item::new(1), Item::new(1)];
    add_copy("first");
    Obj::migrate(&mut items[1]).unwrap();
    items.iter_mut().for_each(|item| item.set_count(2));
    add_copy("second");
    for item in &mut items {
        item.set_count(3);
        assert_eq!(
            [int(item, "first"), int(item, "second"), *item.count()],
            [1, 2, 3]
        );
    }
}

#[test]
fn migrated_local_shared_detects_conflicts() {
    #[class(local)]
    pub struct Item {
        pub count: i64,
    }
    let item = make!(shared Item { count: 1 });
    let erased: Shared<Instance> = item.clone().upcast();
    for name in ["first", "second"] {
        Class::of::<Item>()
            .redefine()
            .slot(name, 5_i64)
            .commit()
            .unwrap();
        Shared::migrate(&item).unwrap();

        let (reader, erased_reader) = (item.read(), erased.read());
        assert_eq!(int(&erased_reader, name), 5);
        drop(erased_reader);
        assert_panics(|| erased.write(), &["holds a `ReadGuard`"]);
        drop(reader);
        let mut writer = item.write();
        *writer.count_mut() += 1;
        assert_panics(|| item.read(), &["holds a `WriteGuard`"]);
        assert!(erased.try_write().is_none());
    }
    drop(erased);
    assert_eq!(Shared::try_unwrap(item).ok().unwrap().count(), &3);
}

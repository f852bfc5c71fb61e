//! Code that was compiled against a definition, after the definition has changed.

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, NewSlot, Old};

use super::{assert_error, assert_panics, int, shown};

fn minutes_to_seconds(class: Class) {
    let edit = class.redefine().remove("minutes").slot("seconds", 0_i64);
    edit.migrate("seconds", |old| Ok(old.slot::<i64>("minutes")? * 60))
        .commit()
        .unwrap();
}

fn multiply(class: Class, name: &'static str, factor: i64) {
    class
        .redefine()
        .migrate(name, move |old| Ok(old.slot::<i64>(name)? * factor))
        .commit()
        .unwrap();
}

#[test]
fn an_accessor_follows_a_rename_and_panics_after_a_removal() {
    #[class]
    pub struct Crate {
        pub label: String,
        pub weight: i64,
    }

    let mut object = Crate::new("a".into(), 5);
    let class = object.class();
    class
        .redefine()
        .rename("label", "title")
        .slot("label", 0_i64)
        .commit()
        .unwrap();
    object.set_label("b".into());
    assert_eq!(
        shown(&object),
        r#"Crate { title: "b", weight: 5, label: 0 }"#
    );

    class.redefine().remove("weight").commit().unwrap();
    let words = &[
        "`weight`",
        "`Crate`",
        "removed or retyped by a redefinition",
    ];
    assert_panics(|| *object.weight(), words);
    assert_panics(|| object.set_weight(1), words);
    class.redefine().slot("weight", 0.5).commit().unwrap();
    assert_panics(|| *object.weight(), words);
    class
        .redefine()
        .remove("weight")
        .slot("weight", 6_i64)
        .commit()
        .unwrap();
    assert_eq!(object.weight(), &6);
}

#[test]
fn one_call_site_reads_instances_of_every_layout() {
    #[class]
    pub struct Moving {
        pub value: i64,
    }

    let mut objects = Vec::new();
    for round in 0..40 {
        objects.push(Moving::new(round));
        let ahead = NewSlot::new(format!("ahead{round}")).default(-1_i64).hot();
        Class::of::<Moving>()
            .redefine()
            .add(ahead)
            .commit()
            .unwrap();
        objects
            .iter_mut()
            .for_each(|object| *object.value_mut() += 1);
        assert!(objects.iter().all(|object| *object.value() == round + 1));
    }
}

#[test]
fn a_key_from_before_gives_the_right_value_or_an_error() {
    static SIZE: SlotKey<i64> = SlotKey::new("size");
    let class = Class::define("Keyed")
        .slot("size", 1_i64)
        .slot("other", 2_i64)
        .commit()
        .unwrap();
    let mut object = class.make().unwrap();
    SIZE.set(&mut object, 5).unwrap();
    assert_eq!(SIZE.get(&object).unwrap(), &5);

    class.redefine().rename("size", "old").commit().unwrap();
    assert_error(SIZE.get(&object), ErrorKind::MissingSlot, &["`size`"]);
    class.redefine().rename("other", "size").commit().unwrap();
    assert_eq!(SIZE.replace(&mut object, 3).unwrap(), 2);
    multiply(class, "size", 10);
    assert_eq!(SIZE.get(&object).unwrap(), &30);
    class
        .redefine()
        .remove("size")
        .slot("size", 'x')
        .commit()
        .unwrap();
    assert_error(
        SIZE.set(&mut object, 1),
        ErrorKind::WrongType,
        &["`size`", "char"],
    );
}

#[test]
fn constructors_apply_every_redefinition_in_order() {
    #[class]
    #[derive(Default)]
    pub struct Timer {
        pub minutes: i64,
        #[slot(default = 1)]
        pub rings: i64,
    }

    let class = Class::of::<Timer>();
    minutes_to_seconds(class);
    multiply(class, "seconds", 1000);
    class.redefine().slot("volume", 1_i64).commit().unwrap();
    class
        .redefine()
        .default("volume", 2_i64)
        .default("rings", 3_i64)
        .commit()
        .unwrap();

    let expected = "Timer { rings: 3, seconds: 120000, volume: 2 }";
    assert_eq!(shown(&Timer::new(2)), expected);
    assert_eq!(shown(&Timer::inline(2)), expected);
    assert_eq!(shown(&make!(Timer { minutes: 2 })), expected);
    assert_eq!(
        shown(&Timer::default()),
        "Timer { rings: 3, seconds: 0, volume: 2 }"
    );
}

#[test]
fn a_default_in_the_new_unit_is_not_converted_again() {
    #[class]
    pub struct Delay {
        #[slot(default = 2)]
        pub length: i64,
    }

    let class = Class::of::<Delay>();
    multiply(class, "length", 60);
    class
        .redefine()
        .default("length", 120_i64)
        .commit()
        .unwrap();
    assert_eq!(Delay::new().length(), &120);
}

#[test]
fn a_hook_that_writes_does_not_bring_back_an_old_default() {
    #[class(init = |this: &mut Self| *this.width_mut() += 1)]
    pub struct Padded {
        pub width: i64,
    }

    let class = Class::of::<Padded>();
    class.redefine().slot("margin", 1_i64).commit().unwrap();
    class.redefine().default("margin", 2_i64).commit().unwrap();
    assert_eq!(shown(&Padded::new(4)), "Padded { width: 5, margin: 2 }");
}

#[test]
fn a_migration_may_construct_its_own_class_and_others() {
    #[class]
    pub struct Part {}
    #[class]
    pub struct Whole {
        pub size: i64,
    }

    let (part, whole) = (Class::of::<Part>(), Whole::new(1));
    part.redefine().slot("size", 10_i64).commit().unwrap();
    part.redefine().default("size", 20_i64).commit().unwrap();
    let sum = |_: &Old<'_>| Ok(Whole::new(3).size() + int(&Part::new(), "size"));
    whole
        .class()
        .redefine()
        .slot("sum", 0_i64)
        .migrate("sum", sum)
        .commit()
        .unwrap();
    assert_eq!(int(&whole, "sum"), 23);
}

#[test]
fn building_on_a_parent_takes_its_slots_as_they_are_now() {
    #[class]
    #[derive(Clone)]
    pub struct Clock {
        pub minutes: i64,
        pub volume: i64,
        pub label: String,
    }
    #[class(extends(Clock))]
    #[derive(Clone)]
    pub struct Alarm {
        pub snoozes: i64,
    }

    let (class, old) = (Class::of::<Clock>(), Clock::new(2, 1, "up".into()));
    minutes_to_seconds(class);
    multiply(class, "volume", 10);
    multiply(Class::of::<Alarm>(), "snoozes", 2);
    class
        .redefine()
        .slot("tune", "bell".to_owned())
        .commit()
        .unwrap();

    let mut parents = [
        old,
        Clock::new(2, 1, "up".into()),
        Clock::inline(2, 1, "up".into()).into(),
    ];
    for parent in &mut parents {
        parent.set_slot("tune", "horn".to_owned()).unwrap();
    }
    let expected = |volume| {
        format!(
            r#"Alarm {{ volume: {volume}, label: "up", seconds: 120, tune: "horn", snoozes: 6 }}"#
        )
    };
    let overridden = make!(Alarm {
        snoozes: 3,
        volume: 5,
        ..parents[0].clone()
    });
    assert_eq!(shown(&overridden), expected(50));
    for parent in parents {
        let alarm = make!(Alarm {
            snoozes: 3,
            ..parent
        });
        assert_eq!(
            [shown(&alarm), shown(&alarm.clone())],
            [expected(10), expected(10)]
        );
    }
}

#[test]
fn into_slots_gives_the_migrated_values() {
    #[class]
    pub struct Parcel {
        pub grams: i64,
        pub to: String,
    }

    let parcel = Parcel::new(2, "Oslo".into());
    multiply(parcel.class(), "grams", 1000);
    let slots = Parcel::into_slots(parcel);
    assert_eq!((slots.grams, &*slots.to), (2000, "Oslo"));
}

#[test]
fn an_inline_instance_follows_its_class_wherever_it_moves() {
    #[class]
    #[derive(Debug, Clone, PartialEq)]
    pub struct Lap {
        pub minutes: i64,
    }

    let mut laps = vec![Lap::inline(1)];
    minutes_to_seconds(Class::of::<Lap>());
    Class::of::<Lap>()
        .redefine()
        .slot("note", String::new())
        .commit()
        .unwrap();
    laps[0].set_slot("note", "wet".to_owned()).unwrap();
    laps.resize(100, laps[0].clone());
    laps[0].set_slot("seconds", 5_i64).unwrap();

    let mut boxed: Obj<Lap> = laps.pop().unwrap().into();
    Obj::migrate(&mut boxed).unwrap();
    assert_eq!(shown(&boxed), r#"Lap { seconds: 60, note: "wet" }"#);
    assert!(*boxed == *laps[1] && *boxed != *laps[0]);
}

#[test]
fn a_shared_instance_follows_its_class_under_a_held_guard() {
    #[class]
    pub struct Oven {
        pub minutes: i64,
    }

    let oven = Shared::new(Oven::new(2));
    let (other, weak) = (oven.clone().upcast::<Object>(), Shared::downgrade(&oven));
    let guard = oven.read();
    minutes_to_seconds(oven.class());
    assert_eq!(int(&guard, "seconds"), 120);
    drop(guard);

    *other.write().slot_mut::<i64>("seconds").unwrap() += 1;
    Shared::migrate(&other).unwrap();
    assert_eq!(
        shown(&weak.upgrade().unwrap().read()),
        "Oven { seconds: 121 }"
    );
    assert!(oven.read().removed_slot::<i64>("minutes").is_err());
}

#[test]
fn a_generic_subclass_first_used_later_replays_its_parents_redefinitions() {
    #[class]
    pub struct Job {
        pub minutes: i64,
        pub rank: i64,
    }
    #[class(extends(Job))]
    pub struct Carrying<T: std::fmt::Debug + Send + Sync + 'static> {
        pub load: T,
    }

    let (class, early) = (Class::of::<Job>(), Carrying::new(2, 5, 'a'));
    let tagged = Class::define("Tagged").slot("tag", 1_i64).commit().unwrap();
    minutes_to_seconds(class);
    class
        .redefine()
        .parents([tagged])
        .rename("rank", "priority")
        .commit()
        .unwrap();
    tagged.redefine().default("tag", 2_i64).commit().unwrap();

    let late = Carrying::new(2, 5, "b");
    assert_eq!(
        shown(&early),
        "Carrying { tag: 1, priority: 5, seconds: 120, load: 'a' }"
    );
    assert_eq!(
        shown(&late),
        r#"Carrying { tag: 2, priority: 5, seconds: 120, load: "b" }"#
    );
    assert_eq!((late.rank(), late.load(), early.load()), (&5, &"b", &'a'));
    class.redefine().slot("after", 7_i64).commit().unwrap();
    assert!(late.is_a(tagged) && int(&late, "after") == 7);
}

#[test]
fn a_generic_subclass_that_clashes_is_unusable_until_the_clash_is_gone() {
    #[class]
    pub struct Shelf {}
    #[class(extends(Shelf))]
    pub struct Stocked<T: std::fmt::Debug + Send + Sync + 'static> {
        pub item: T,
    }

    let shelf = Class::of::<Shelf>();
    shelf.redefine().slot("item", 1_i64).commit().unwrap();
    assert_panics(|| Stocked::new('a'), &["Shelf::item", "Stocked::item"]);
    shelf.redefine().rename("item", "count").commit().unwrap();
    assert_eq!(shown(&Stocked::new('a')), "Stocked { count: 1, item: 'a' }");
}

#[test]
fn each_instantiation_of_a_generic_class_is_redefined_by_itself() {
    #[class]
    pub struct Tray<T: Send + Sync + 'static> {
        pub item: T,
    }

    let (bytes, chars) = (Tray::new(1_u8), Tray::new('a'));
    bytes.class().redefine().remove("item").commit().unwrap();
    assert_panics(|| *bytes.item(), &["removed"]);
    assert_eq!((chars.item(), Tray::new(2_u16).item()), (&'a', &2));
}

#[test]
fn redefinition_keeps_compiled_offsets_unless_that_wastes_memory() {
    #[class]
    struct Base {
        pub small: u8,
        pub removed: u32,
        pub large: [u64; 20],
        pub last: u16,
    }
    #[class(extends(Base))]
    struct Derived {
        pub own: u64,
    }

    let (base, derived) = (Class::of::<Base>(), Class::of::<Derived>());
    let get_offsets =
        || ["small", "last", "own"].map(|name| derived.slot(name).unwrap().offset().unwrap());
    let compiled_offsets = get_offsets();
    let mut instance = Derived::new(1, 2, [3; 20], 4, 5);

    base.redefine()
        .remove("removed")
        .slot("added", 6_u64)
        .slot("flag", true)
        .commit()
        .unwrap();
    assert_eq!(get_offsets(), compiled_offsets);
    Obj::migrate(&mut instance).unwrap();
    assert_eq!(
        (
            instance.small(),
            instance.large(),
            instance.last(),
            instance.own()
        ),
        (&1, &[3; 20], &4, &5)
    );
    assert_eq!(
        (
            instance.slot::<u64>("added").unwrap(),
            instance.slot::<bool>("flag").unwrap()
        ),
        (&6, &true)
    );

    base.redefine().remove("large").commit().unwrap();
    assert!(get_offsets().iter().all(|&offset| offset < 24));
    Obj::migrate(&mut instance).unwrap();
    assert_eq!(
        (instance.small(), instance.last(), instance.own()),
        (&1, &4, &5)
    );
}

use fixed_class::prelude::*;

use crate::counting::{allocations, assert_flat, bytes_kept};

fn with_slots(count: usize) -> Class {
    let slots = (0..count).map(|slot| format!("s{slot}"));
    let class = slots.fold(Class::define("Measured"), |class, name| {
        class.slot(name, 0_i64)
    });
    let class = class.commit().unwrap();
    // The first redefinition in a program registers every compiled class.
    class.redefine().dry_run().unwrap();
    class
}

fn convert(class: Class) {
    class
        .redefine()
        .migrate("s0", |old| Ok(old.slot::<i64>("s0")? + 1))
        .commit()
        .unwrap();
}

#[test_fork::test]
fn a_redefinition_keeps_what_the_manual_says() {
    for slots in [1, 8, 64] {
        let class = with_slots(slots);
        // The median, since a list that all classes share doubles now and then.
        let mut kept = [(); 101].map(|()| bytes_kept(|| convert(class)));
        let kept = *kept.select_nth_unstable(50).1;
        println!("{slots} slots: {kept} bytes");
        assert!(
            kept <= 1000 + 200 * slots as isize,
            "{slots} slots: {kept} bytes"
        );
    }
}

#[test_fork::test]
fn ten_times_the_redefinitions_keep_and_allocate_ten_times_as_much() {
    static FIRST: SlotKey<i64> = SlotKey::new("s1");
    let edits: [fn(Class); 2] = [convert, |class| {
        let leaf = class.subclasses()[0];
        class.redefine().slot("brief", 0_i64).commit().unwrap();
        leaf.redefine().default("brief", 1_i64).commit().unwrap();
        class.redefine().remove("brief").commit().unwrap();
    }];
    for edit in edits {
        let cost = |count| {
            let class = with_slots(2);
            Class::define("Leaf").parents([class]).commit().unwrap();
            let (mut object, mut made) = (class.make().unwrap(), 0);
            let round = |_| {
                edit(class);
                Obj::migrate(&mut object).unwrap();
                FIRST.get(&object).unwrap();
            };
            [
                bytes_kept(|| made = allocations(|| (0..count).for_each(round))),
                made as isize,
            ]
        };
        for (few, many) in cost(1000).into_iter().zip(cost(10_000)) {
            assert!(many < 12 * few, "{few} for 1,000 and {many} for 10,000");
        }
    }
}

#[test_fork::test]
fn a_commit_allocates_nothing_for_instances() {
    let class = with_slots(2);
    let cost = |count| {
        let _instances = Vec::from_iter((0..count).map(|_| class.make().unwrap()));
        (0..5).map(|_| allocations(|| convert(class))).min()
    };
    assert_eq!(cost(0), cost(10_000));
}

#[test_fork::test]
fn dry_runs_and_refused_commits_keep_nothing() {
    let class = with_slots(2);
    Class::define("Leaf")
        .parents([class])
        .slot("taken", 0)
        .commit()
        .unwrap();
    let edit = |name: &str| {
        let edit = class.redefine().remove("s1").slot(name, vec![0_u8; 100]);
        edit.migrate(name, |_| Ok(vec![1_u8]))
    };
    let kept = bytes_kept(|| {
        edit("free").dry_run().unwrap();
        edit("taken").commit().unwrap_err();
        edit("free").remove("unknown").commit().unwrap_err();
        Class::define("Clashing")
            .parents([class])
            .slot("s0", 0)
            .commit()
            .unwrap_err();
    });
    assert_eq!(kept, 0);
}

#[test_fork::test]
fn instances_that_catch_up_leave_nothing_behind() {
    #[class]
    pub struct Old {
        pub text: String,
    }
    #[class(extends(Old))]
    pub struct Heir {}

    let edit = Class::of::<Old>()
        .redefine()
        .remove("text")
        .slot("bytes", Vec::<u8>::new());
    edit.migrate("bytes", |old| {
        Ok(old.slot::<String>("text")?.clone().into_bytes())
    })
    .commit()
    .unwrap();
    assert_flat(10_000, |_| {
        let heir = make!(Heir {
            ..Old::inline("abc".into())
        });
        assert_eq!(heir.slot::<Vec<u8>>("bytes").unwrap(), b"abc");
    });
}

#[test_fork::test]
fn constructor_of_class_with_added_slot_allocates_once() {
    #[class(local)]
    pub struct Extended {
        pub count: u64,
    }
    let edit = Class::of::<Extended>().redefine();
    edit.slot("added", 1_u64).commit().unwrap();
    let create_both = || drop((Extended::new(1), make!(shared Extended { count: 1 })));
    create_both();
    assert_eq!(crate::counting::allocations(create_both), 2);
}

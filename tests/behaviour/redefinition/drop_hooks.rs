//! A `Drop` that reads a slot which a redefinition has removed.

use std::cell::RefCell;

use fixed_class::Pool;
use fixed_class::prelude::*;

use super::assert_panics;

thread_local!(static CLOSED_PATHS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

macro_rules! declare_file_class {
    ($($slot_attribute:meta)?) => {
        #[class]
        #[derive(Clone, serde::Deserialize)]
        pub struct File {
            $(#[$slot_attribute])?
            pub path: String,
        }

        impl Drop for File {
            fn drop(&mut self) {
                let path = std::mem::take(self.path_mut());
                CLOSED_PATHS.with_borrow_mut(|paths| paths.push(path));
            }
        }
    };
}

#[test]
fn drop_reads_removed_slot_however_instance_was_made_or_moved() {
    declare_file_class!();
    #[class(extends(File))]
    #[derive(Clone, serde::Deserialize)]
    pub struct Log {}

    let create_file = |path: &str| File::new(path.to_owned());
    let [untouched, mut migrated, mut changed, base] = ["a", "b", "c", "d"].map(create_file);
    let mut pool = Pool::<File>::from_iter([create_file("e")]);
    let class = Class::of::<File>();
    let edit = class
        .redefine()
        .migrate("path", |old| Ok(old.slot::<String>("path")?.to_uppercase()));
    edit.commit().unwrap();
    class
        .redefine()
        .remove("path")
        .slot("size", 0_u8)
        .commit()
        .unwrap();
    assert_panics(|| untouched.path().len(), &["`path`", "removed"]);

    Obj::migrate(&mut migrated).unwrap();
    Obj::change_class(&mut changed, Class::of::<Log>()).unwrap();
    pool.migrate().unwrap();
    let log = make!(Log { ..base });
    let clones = (migrated.clone(), File::inline("f".into()).clone());
    drop((
        untouched,
        migrated,
        changed,
        log,
        pool,
        clones,
        create_file("g"),
    ));
    assert_eq!(CLOSED_PATHS.take().concat(), "FABCDEBFG");
}

#[test]
fn drop_reads_moved_and_retyped_slot() {
    declare_file_class!();

    let (class, mut file) = (Class::of::<File>(), File::new("a".into()));
    let parent = Class::define("Named").commit().unwrap();
    let edit = class.redefine().parents([parent]).remove("path");
    edit.and(parent.redefine().slot("path", String::new()))
        .commit()
        .unwrap();
    file.set_slot("path", "b".to_owned()).unwrap();
    drop(file.clone());

    let edit = parent.redefine().slot("path", 0_u8);
    edit.migrate("path", |_| Ok(1_u8)).commit().unwrap();
    Obj::migrate(&mut file).unwrap();
    drop(file);
    assert_eq!(CLOSED_PATHS.take(), ["b", "b"]);
}

#[test]
fn drop_reads_saved_value_or_default_of_removed_slot() {
    declare_file_class!(slot(default = "none".to_owned()));

    let class = Class::of::<File>();
    class.redefine().remove("path").commit().unwrap();
    drop(class.make().unwrap());
    let json = format!(r#"{{"{}": {{"path": "a"}}}}"#, class.path());
    drop(serde_json::from_str::<Obj<File>>(&json).unwrap());
    assert_eq!(CLOSED_PATHS.take(), ["none", "a"]);
}

#[test]
fn drop_without_any_value_panics_once() {
    declare_file_class!();

    let class = Class::of::<File>();
    class.redefine().remove("path").commit().unwrap();
    let files = [class.make().unwrap(), class.make().unwrap()];
    assert_panics(|| drop(files), &["`path`", "removed"]);
}

#[test]
fn subclass_defined_after_removal_retains_slot() {
    declare_file_class!(slot(default = "none".to_owned()));

    let (class, mut file) = (Class::of::<File>(), make!(File { path: "a".into() }));
    class.redefine().remove("path").commit().unwrap();
    let subclass = Class::define("LateFile")
        .parents([class])
        .slot("size", 1_u8)
        .commit()
        .unwrap();
    Obj::change_class(&mut file, subclass).unwrap();
    subclass.redefine().slot("mode", 2_u8).commit().unwrap();
    Obj::migrate(&mut file).unwrap();
    drop((file, subclass.make().unwrap()));
    assert_eq!(CLOSED_PATHS.take(), ["a", "none"]);
}

#[test]
fn failed_make_drops_its_base() {
    declare_file_class!();
    #[class(extends(File))]
    #[derive(Clone, serde::Deserialize)]
    pub struct Log {
        pub hours: u8,
        pub minutes: u8,
    }

    let edit = Class::of::<Log>()
        .redefine()
        .remove("hours")
        .remove("minutes")
        .slot("total", 0_u8);
    let edit = edit.migrate("total", |old| {
        Ok(old.slot::<u8>("hours")? + old.slot::<u8>("minutes")?)
    });
    edit.commit().unwrap();
    assert!(
        try_make!(Log {
            minutes: 1,
            ..Log::new("a".into(), 1, 1)
        })
        .is_err()
    );
    assert_eq!(CLOSED_PATHS.take(), ["a"]);
}

//! Finding a class by its name, in `Class::find` and in deserialization.

use fixed_class::ErrorKind;
use fixed_class::prelude::*;

use super::CLASS_COUNTS;
use crate::counting::bytes_requested;

#[test_fork::test]
fn find_allocates_independently_of_class_count() {
    // The first call registers the linked classes.
    assert_eq!(
        Class::find("fixed_class::Object").unwrap(),
        Class::of::<Object>()
    );
    for class_count in CLASS_COUNTS {
        // A scan would allocate to compare the arguments of each instantiation.
        let create_name = |index| format!("List<Item{class_count}x{index}>");
        let define_class =
            |index| Class::define(format!("script::{}", create_name(index))).commit();
        let classes = Vec::from_iter((0..class_count).map(|index| define_class(index).unwrap()));
        for (index, &class) in classes.iter().enumerate().step_by(97) {
            let name = create_name(index);
            let hit_bytes = bytes_requested(|| assert_eq!(Class::find(&name).unwrap(), class));
            assert!(hit_bytes < 512, "a hit allocated {hit_bytes} bytes");
        }
        let miss_bytes = bytes_requested(|| {
            assert_eq!(
                Class::find("Absent").unwrap_err().kind(),
                ErrorKind::MissingClass
            );
        });
        assert!(miss_bytes < 512, "a miss allocated {miss_bytes} bytes");
    }
}

#[derive(serde::Deserialize)]
struct Flattened {
    #[serde(flatten)]
    instance: Obj<Object>,
}

#[test_fork::test]
fn load_after_commit_allocates_independently_of_class_count() {
    let class = Class::define("Saved").derive_serde().commit().unwrap();
    let load_instances = || {
        let json = r#"{"Saved":{}}"#;
        let instance: Obj<Object> = serde_json::from_str(json).unwrap();
        let flattened: Flattened = serde_json::from_str(json).unwrap();
        assert_eq!([instance.class(), flattened.instance.class()], [class; 2]);
    };
    for class_count in CLASS_COUNTS {
        let edited_class = super::create_instances::<Object>(class_count)[0].class();
        load_instances();
        edited_class.redefine().slot("added", 0).commit().unwrap();
        let byte_count = bytes_requested(load_instances);
        assert!(byte_count < 4096, "a load allocated {byte_count} bytes");
    }
}

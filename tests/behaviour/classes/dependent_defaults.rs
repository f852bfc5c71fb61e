//! Defaults that read earlier slots.

use std::sync::Arc;

use fixed_class::ErrorKind;
use fixed_class::prelude::*;

use super::refusal;

#[class]
#[derive(Debug, Default, serde::Deserialize)]
pub struct Rectangle {
    pub width: u32,
    #[slot(default = width * 2)]
    pub height: u32,
    #[fixed_index(0)]
    #[slot(default = format!("{width}x{}", height))]
    pub label: String,
}

#[class(extends(Rectangle), defaults(height = *width))]
#[derive(Debug, Default, serde::Deserialize)]
pub struct Square {
    #[slot(default = label.len())]
    pub label_length: usize,
}

#[test]
fn constructors_evaluate_defaults_in_slot_order() {
    assert_eq!(Rectangle::new(3).label(), "3x6");
    assert_eq!(Rectangle::inline(4).label(), "4x8");
    assert_eq!(Rectangle::default().label(), "0x0");
    assert_eq!(
        make!(Rectangle {
            height: 1,
            width: 5
        })
        .label(),
        "5x1"
    );
    let instance = Class::of::<Rectangle>().instantiate().set("width", 7_u32);
    assert_eq!(instance.finish_as::<Rectangle>().unwrap().label(), "7x14");
}

#[test]
fn subclass_defaults_read_inherited_slots() {
    let square = Square::new(10);
    assert_eq!(
        (square.label().as_str(), square.label_length()),
        ("10x10", &5)
    );
    assert_eq!(
        make!(Square {
            ..Rectangle::new(5)
        })
        .label_length(),
        &4
    );
}

#[test]
fn absent_key_takes_default_from_loaded_slots() {
    let json = r#"{"dependent_defaults::Square": {"width": 2}}"#;
    let square: Obj<Square> = serde_json::from_str(json).unwrap();
    assert_eq!(
        (square.label().as_str(), square.label_length()),
        ("2x2", &3)
    );
}

#[test]
fn functions_and_fields_with_slot_names_are_not_inputs() {
    fn size() -> std::ops::Range<u8> {
        1..9
    }
    #[class]
    struct Buffer {
        size: u8,
        end: u8,
        #[slot(default = size().end)]
        limit: u8,
        #[slot(default = Vec::from_iter(0..*size))]
        indices: Vec<u8>,
    }
    let buffer = Buffer::new(2, 3);
    assert_eq!((buffer.limit(), &buffer.indices()[..]), (&9, &[0, 1][..]));
}

#[test]
fn change_class_computes_default_from_kept_slot() {
    #[class]
    struct Line {
        pub width: u32,
    }
    let mut object: Obj<Object> = Line::new(6).upcast();
    Obj::change_class(&mut object, Class::of::<Rectangle>()).unwrap();
    assert_eq!(object.slot::<String>("label").unwrap(), "6x12");
}

#[test]
fn removed_input_fails_only_construction_without_its_value() {
    #[class]
    #[derive(Debug)]
    struct Timer {
        pub minutes: u32,
        #[slot(default = minutes * 60)]
        pub seconds: u32,
    }
    let class = Class::of::<Timer>();
    class.redefine().remove("minutes").commit().unwrap();
    assert_eq!(Timer::new(2).seconds(), &120);
    assert!(refusal(class.make(), ErrorKind::MissingValue).contains("`minutes`"));
    class.redefine().default("seconds", 5_u32).commit().unwrap();
    assert_eq!(Timer::new(2).seconds(), &5);
}

#[test]
fn panicking_default_drops_earlier_slots() {
    #[class]
    struct Handle {
        token: Arc<u8>,
        #[slot(default = token.checked_sub(1).expect("token is zero"))]
        previous: u8,
    }
    let token = Arc::new(0);
    assert_eq!(
        super::panic_message(|| Handle::new(token.clone())),
        "token is zero"
    );
    assert_eq!(Arc::strong_count(&token), 1);
}

use std::any::{Any, TypeId};

use fixed_class::ErrorKind::{AmbiguousClass, MissingClass, MissingSlot, WrongType};
use fixed_class::prelude::*;

use super::{names, refusal, slot_names};

pub struct Opaque;

/// Boils water.
///
/// Quickly.
#[class]
pub struct Kettle {
    /// At the mains.
    #[fixed_index(1)]
    pub watts: u32,
    #[fixed_index(3..6)]
    pub brand: String,
    pub litres: f64,
    #[slot(default = Opaque)]
    pub element: Opaque,
}

#[class(extends(Kettle), final)]
pub struct Samovar {
    #[fixed_index(0)]
    pub taps: u8,
}

fn kettle() -> Obj<Kettle> {
    Kettle::new(2000, "Acme".into(), 1.5)
}

#[test]
fn names_read_borrow_write_and_replace() {
    let mut kettle = kettle();
    kettle.slot_mut::<String>("brand").unwrap().push('!');
    kettle.set_slot("litres", 2.0).unwrap();
    assert_eq!(kettle.replace_slot("watts", 900_u32).unwrap(), 2000);
    assert_eq!(
        (*kettle.watts(), kettle.brand().as_str(), *kettle.litres()),
        (900, "Acme!", 2.0)
    );
}

#[test]
fn indices_read_borrow_and_write() {
    let mut kettle = kettle();
    kettle.set_slot_at(1, 5_u32).unwrap();
    kettle.slot_at_mut::<String>(3).unwrap().clear();
    assert_eq!(
        (kettle.slot_at::<u32>(1).unwrap(), kettle.brand().len()),
        (&5, 0)
    );
}

#[test]
fn one_key_serves_classes_that_place_the_slot_differently() {
    static LITRES: SlotKey<f64> = SlotKey::new("litres");
    #[class]
    struct Bucket {
        pub litres: u8,
    }

    let mut kettles = [kettle(), Samovar::new(1, String::new(), 5.0, 2).upcast()];
    for _ in 0..2 {
        for kettle in &mut kettles {
            *LITRES.get_mut(kettle).unwrap() += 1.0;
        }
        refusal(LITRES.get(&Bucket::new(1)), WrongType);
    }
    assert_eq!(LITRES.replace(&mut kettles[0], 0.5).unwrap(), 3.5);
    assert_eq!(
        kettles.each_ref().map(|kettle| *kettle.litres()),
        [0.5, 7.0]
    );

    let made = SlotKey::<u8>::from_name(["ta", "ps"].concat());
    made.set(&mut kettles[1], 3).unwrap();
    assert_eq!(made.get(&kettles[1]).unwrap(), &3);
    refusal(made.get(&kettles[0]), MissingSlot);
}

#[test]
fn a_wrong_name_is_answered_with_the_nearest() {
    let mut kettle = kettle();
    let messages = [
        refusal(kettle.slot::<f64>("liters"), MissingSlot),
        refusal(kettle.slot_mut::<f64>("liters"), MissingSlot),
        refusal(kettle.set_slot("liters", 1.0), MissingSlot),
        refusal(kettle.replace_slot("liters", 1.0), MissingSlot),
        refusal(kettle.slot_any("liters"), MissingSlot),
        refusal(SlotKey::<f64>::new("liters").get(&kettle), MissingSlot),
        refusal(kettle.class().slot("liters"), MissingSlot),
    ];
    assert_eq!(
        messages,
        ["class `Kettle` has no slot `liters`; the nearest name is `litres`"; 7]
    );
    for odd in [
        "",
        "watts\0",
        "WATTS",
        "wätts",
        "watt",
        &"watts".repeat(1000),
    ] {
        refusal(kettle.slot::<u32>(odd), MissingSlot);
    }
}

#[test]
fn a_wrong_type_is_named_and_changes_nothing() {
    let mut kettle = kettle();
    for message in [
        refusal(kettle.slot::<i32>("watts"), WrongType),
        refusal(kettle.slot_mut::<i32>("watts"), WrongType),
        refusal(kettle.set_slot("watts", 1), WrongType),
        refusal(kettle.replace_slot("watts", 1), WrongType),
        refusal(kettle.set_slot_at(1, 1), WrongType),
        refusal(SlotKey::new("watts").set(&mut kettle, 1), WrongType),
    ] {
        let parts = ["`Kettle`", "`watts`", "u32", "i32"];
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    refusal(kettle.set_slot_any("watts", Box::new(1)), WrongType);
    assert_eq!(kettle.watts(), &2000);
}

#[test]
fn an_index_that_starts_no_fixed_slot_is_an_error() {
    let kettle = kettle();
    // An unfixed slot, a hole, the inside of a range, and past the end.
    for index in [0, 2, 4, 6, usize::MAX] {
        refusal(kettle.slot_at::<f64>(index), MissingSlot);
    }
    assert_eq!(
        refusal(kettle.slot_at::<u32>(4), MissingSlot),
        "class `Kettle` has no slot fixed at index 4; the nearest is `brand`, at 3"
    );
}

#[test]
fn an_inspector_needs_no_types() {
    let mut object: Obj<Object> = kettle().upcast();
    let old: Box<dyn Any> = object
        .replace_slot_any("brand", Box::new("Zed".to_owned()))
        .unwrap();
    assert_eq!(old.downcast_ref::<String>().unwrap(), "Acme");
    *object
        .slot_any_mut("watts")
        .unwrap()
        .downcast_mut::<u32>()
        .unwrap() += 1;
    assert!(object.slot_any("element").unwrap().is::<Opaque>());

    let lines = object.slot_values().map(Result::unwrap);
    let lines = lines.map(|value| format!("{} = {value:?}", value.slot().name()));
    assert_eq!(
        Vec::from_iter(lines),
        [
            "watts = 2001",
            "brand = \"Zed\"",
            "litres = 1.5",
            "element = <Opaque>"
        ]
    );
}

#[test]
fn a_class_describes_itself() {
    let (kettle, samovar) = (Class::of::<Kettle>(), Class::of::<Samovar>());
    assert_eq!(kettle.path(), concat!(module_path!(), "::Kettle"));
    assert_eq!(kettle.docs(), "Boils water.\n\nQuickly.");
    assert_eq!(
        (samovar.parents(), kettle.subclasses()),
        (vec![kettle], vec![samovar])
    );
    assert_eq!(names(samovar.precedence()), ["Samovar", "Kettle", "Object"]);
    assert_eq!(
        slot_names(samovar),
        ["watts", "brand", "litres", "element", "taps"]
    );
    assert!(samovar.is_final() && !kettle.is_final());

    let watts = samovar.slot("watts").unwrap();
    assert_eq!((watts.docs(), watts.owner()), ("At the mains.", kettle));
    assert_eq!(
        (watts.type_name(), watts.type_id()),
        ("u32", TypeId::of::<u32>())
    );
    assert_eq!((watts.index(), watts.offset()), (Some(1), Some(8)));
    assert!(watts.is_fixed() && watts.is_writable() && !watts.has_default());
}

mod north {
    #[fixed_class::class]
    pub struct Sluice {}
}

mod south {
    #[fixed_class::class]
    pub struct Sluice {}

    #[fixed_class::class]
    pub struct NeverMentioned {}
}

#[test]
fn classes_are_found_by_name_or_path() {
    assert_eq!(
        Class::find("NeverMentioned").unwrap().name(),
        "NeverMentioned"
    );
    assert_eq!(
        Class::find("south::Sluice").unwrap(),
        Class::of::<south::Sluice>()
    );
    let message = refusal(Class::find("Sluice"), AmbiguousClass);
    assert!(message.contains("north::Sluice") && message.contains("south::Sluice"));
    assert_eq!(
        refusal(Class::find("Samovra"), MissingClass),
        "there is no class `Samovra`; the nearest name is `Samovar`"
    );
    refusal(Class::find("uth::Sluice"), MissingClass);
}

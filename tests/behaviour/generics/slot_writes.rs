//! Methods on `write_slot`.

use std::any::Any;
use std::cell::RefCell;

use fixed_class::{SlotWrite, write_slot};

use super::*;

#[class]
#[derive(Clone)]
pub struct Document {
    #[fixed_index(0)]
    #[slot(default)]
    pub pages: u32,
    #[slot(default, writer = set_tags_of)]
    pub tags: Vec<char>,
}

#[class(extends(Document))]
#[derive(Clone)]
pub struct Letter {
    pub to: String,
}

thread_local!(static UNDO: RefCell<Vec<(&'static str, Box<dyn Any>)>> = RefCell::default());

#[after(write_slot)]
fn record(_: &mut Document, write: &mut SlotWrite<'_>) {
    if write.is_done() {
        let old = write.value().try_clone().unwrap();
        UNDO.with_borrow_mut(|undo| undo.push((write.slot().name(), old)));
    }
}

fn undo_all(document: &mut Document) -> Log {
    let steps = UNDO.take().into_iter().rev();
    let undo = |(name, old)| document.set_slot_any(name, old).map(|()| name).unwrap();
    steps.map(undo).collect()
}

#[test]
fn an_undo_stack_sees_each_write_once_in_subclasses_and_added_slots() {
    static PAGES: SlotKey<u32> = SlotKey::new("pages");
    let mut letter = Letter::new("Ann".into());
    Class::of::<Letter>()
        .redefine()
        .slot("stamps", 1_u8)
        .commit()
        .unwrap();
    PAGES.set(&mut letter, 1).unwrap();
    PAGES.set(&mut letter, 2).unwrap();
    letter.set_slot_at(0, 3_u32).unwrap();
    set_tags_of(&mut letter, vec!['a']).unwrap();
    assert_eq!(letter.replace_slot("tags", vec!['b']).unwrap(), ['a']);
    assert_eq!(letter.replace_slot("to", "Bo".to_owned()).unwrap(), "Ann");
    letter.set_slot("stamps", 2_u8).unwrap();

    assert_eq!(
        undo_all(&mut letter),
        ["stamps", "to", "tags", "tags", "pages", "pages", "pages"]
    );
    assert_eq!(
        (letter.pages(), letter.tags().len(), &**letter.to()),
        (&0, 0, "Ann")
    );
    assert_eq!(letter.slot::<u8>("stamps").unwrap(), &1);
}

#[test]
fn direct_accessors_and_refused_writes_are_not_seen() {
    let mut document = Document::new();
    document.set_pages(4);
    refusal(document.set_slot("pages", "four"), ErrorKind::WrongType);
    refusal(document.slot_mut::<u32>("pages"), ErrorKind::GuardedSlot);
    assert!(undo_all(&mut document).is_empty());
}

#[test]
fn a_method_changes_refuses_or_takes_back_a_write() {
    #[class]
    struct Range {
        pub low: i32,
        pub high: i32,
    }
    #[around(write_slot)]
    fn keep_order(range: &mut Range, write: &mut SlotWrite<'_>, next: Next) -> Result<(), Error> {
        assert!(write.value_mut::<u32>().is_none());
        let value = write.value_mut::<i32>().unwrap();
        *value = value.abs();
        next.call(range, write)?;
        if range.low() > range.high() {
            next.call(range, write)?;
            return Err(Error::custom(format!("{write:?}")));
        }
        Ok(())
    }
    let mut range = Range::new(0, 5);
    range.set_slot("low", -3).unwrap();
    let message = refusal(range.set_slot("high", 2), ErrorKind::Custom);
    assert_eq!(
        message,
        r#"SlotWrite { slot: "high", value: 2, is_done: false }"#
    );
    assert_eq!((range.low(), range.high()), (&3, &5));
}

#[test]
fn a_closure_reaches_warm_keys_of_its_own_classes_until_it_is_removed() {
    let [frozen, class, other] =
        ["Frozen", "Thawing", "Free"].map(|name| subclass(name, [Class::of::<Rock>()]));
    let (key, mut body) = (SlotKey::<String>::new("name"), body_of(class));
    key.get_mut(&mut body).unwrap().push('a');

    let method = write_slot::add_around([frozen], |_, _, _| Err(Error::custom("frozen"))).unwrap();
    key.get_mut(&mut body).unwrap().push('b');
    class.redefine().parents([frozen]).commit().unwrap();
    refusal(key.set(&mut body, String::new()), ErrorKind::Custom);
    key.get_mut(&mut body_of(other)).unwrap();

    write_slot::remove_method(method).unwrap();
    assert_eq!(key.get_mut(&mut body).unwrap(), "ab");
}

#[test]
fn a_slot_that_a_method_removes_is_an_error() {
    let class = Class::define("Fickle").slot("mood", 0).commit().unwrap();
    write_slot::add_before([class], move |_, _| {
        _ = class.redefine().remove("mood").commit()
    })
    .unwrap();
    refusal(
        class.make().unwrap().set_slot("mood", 1),
        ErrorKind::MissingSlot,
    );
}

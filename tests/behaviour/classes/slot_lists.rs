//! Constructors, `slots`, `slots_mut` and `into_slots`, which generated code implements by passing the
//! runtime a list of slots.

use std::sync::Arc;

use fixed_class::prelude::*;

use super::panic_message;

#[derive(Debug, PartialEq)]
#[repr(align(64))]
pub struct Aligned(u8);

#[class]
pub struct Padded {
    pub byte: u8,
    pub aligned: Aligned,
    #[slot(default = 7)]
    pub skipped: u16,
    pub unit: (),
    #[slot(readonly)]
    pub pair: (u8, u32),
    pub text: String,
}

/// It has more slots than the longest tuple, and than there are named positions.
#[class(extends(Padded))]
#[rustfmt::skip]
pub struct Wide {
    pub s0: u8, pub s1: u64, pub s2: u16, pub s3: u8, pub s4: u32, pub s5: u8, pub s6: u8,
    pub s7: u128, pub s8: u8, pub s9: u16, pub s10: u8, pub s11: i64, pub s12: char, pub s13: u8,
    #[slot(default = 14)] pub s14: u32,
    pub s15: u8, pub s16: u8, pub s17: u64, pub s18: u8, pub s19: u8, pub s20: u16, pub s21: u8,
    pub s22: u8, pub s23: u32, pub s24: String, pub s25: u8,
}

#[rustfmt::skip]
fn create_wide() -> Obj<Wide> {
    Wide::new(
        100, Aligned(101), (), (102, 103), "text".to_owned(),
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 'c', 13, 15, 16, 17, 18, 19, 20, 21, 22, 23,
        "last".to_owned(), 25,
    )
}

#[test]
fn new_assigns_each_argument_to_its_slot() {
    let wide = create_wide();
    assert_eq!(
        format!("{:?}", wide.upcast::<Object>()),
        "Wide { byte: 100, aligned: Aligned(101), skipped: 7, unit: (), pair: (102, 103), \
         text: \"text\", s0: 0, s1: 1, s2: 2, s3: 3, s4: 4, s5: 5, s6: 6, s7: 7, s8: 8, s9: 9, \
         s10: 10, s11: 11, s12: 'c', s13: 13, s14: 14, s15: 15, s16: 16, s17: 17, s18: 18, \
         s19: 19, s20: 20, s21: 21, s22: 22, s23: 23, s24: \"last\", s25: 25 }"
    );
}

#[test]
fn views_refer_to_the_slots_of_their_names() {
    let mut wide = create_wide();
    let view = wide.slots_mut();
    *view.s25 += view.pair.0;
    view.s24.push_str(view.text);
    view.aligned.0 = *view.s13;

    let view = wide.slots();
    assert_eq!((view.s25, view.aligned), (&127, &Aligned(13)));
    assert_eq!((view.s24.as_str(), view.s12), ("lasttext", &'c'));
    assert!(std::ptr::eq(view.s11, wide.s11()));
}

#[test]
fn into_slots_moves_values_of_every_alignment() {
    let values = Wide::into_slots(create_wide());
    assert_eq!((values.byte, values.aligned), (100, Aligned(101)));
    assert_eq!((values.skipped, values.pair), (7, (102, 103)));
    assert_eq!((values.s7, values.s12, values.s25), (7, 'c', 25));
    assert_eq!([values.text, values.s24], ["text", "last"]);
}

#[test]
fn into_slots_drops_each_value_once_if_a_slot_was_removed() {
    #[class]
    struct Triple {
        pub first: Arc<()>,
        pub removed: u8,
        pub last: Arc<()>,
    }

    let counter = Arc::new(());
    let triple = Triple::new(counter.clone(), 0, counter.clone());
    let edit = Class::of::<Triple>().redefine();
    edit.remove("removed").commit().unwrap();
    assert!(panic_message(|| Triple::into_slots(triple)).contains("slot `removed`"));
    assert_eq!(Arc::strong_count(&counter), 1);
}

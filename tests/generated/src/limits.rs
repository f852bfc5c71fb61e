use fixed_class::prelude::*;

include!(concat!(env!("OUT_DIR"), "/limits.rs"));

fn assert_slots_hold_their_numbers(instance: &Instance, count: usize) {
    assert_eq!(instance.class().slots().len(), count);
    for n in 0..count {
        assert_eq!(instance.slot::<usize>(&format!("s{n}")).unwrap(), &n);
    }
}

#[test]
fn a_class_may_have_a_thousand_slots() {
    let thousand = thousand();
    assert_slots_hold_their_numbers(&thousand, 1000);
    assert_eq!((thousand.s996(), thousand.s999()), (&996, &999));
    assert_eq!(thousand.class().slot_vector_len(), 1000);
}

#[test]
fn a_class_may_have_a_hundred_ancestors_in_a_chain() {
    let mut leaf = make!(Level100 { s0: 5 });
    *leaf.s0_mut() -= 5;
    assert_slots_hold_their_numbers(&leaf, 11);
    assert!(leaf.upcast::<Level0>().is::<Level50>());
}

#[test]
fn a_class_may_have_a_hundred_parents() {
    let mixed = Mixed::new();
    assert_slots_hold_their_numbers(&mixed, 100);
    assert_eq!((mixed.s0(), mixed.s99()), (&0, &99));
}

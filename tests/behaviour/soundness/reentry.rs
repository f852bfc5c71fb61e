//! Callbacks that change what their caller is in the middle of using.

use std::sync::{Arc, OnceLock};

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, MethodId, write_slot};

use crate::classes::refusal;

#[test]
fn a_return_in_a_hook_expression_does_not_cut_the_description_short() {
    #[class]
    struct Parent {}
    #[class(extends(Parent), init = { if std::hint::black_box(true) { return; } |_| () })]
    struct Child {}

    assert!(Child::new().is::<Parent>());
}

#[test]
fn a_closure_that_removes_itself_keeps_its_captures_until_it_returns() {
    #[class]
    struct Host {}
    #[generic]
    fn count(_: &Host) -> usize {
        0
    }

    let id = Arc::new(OnceLock::<MethodId>::new());
    let own_id = Arc::clone(&id);
    let method = count::add_around([Class::of::<Host>()], move |host, next| {
        count::remove_method(*own_id.get().unwrap()).unwrap();
        next.call(host) + Arc::strong_count(&own_id)
    });
    id.set(method.unwrap()).unwrap();
    assert_eq!((count(&Host::new()), Arc::strong_count(&id)), (2, 1));
}

#[test]
fn a_write_is_refused_if_a_method_retypes_its_slot() {
    let class = Class::define("Shifty").slot("n", 1_usize).commit().unwrap();
    write_slot::add_before([class], move |_, _| {
        let edit = class.redefine().remove("n").slot("n", Box::new(7_u8));
        edit.commit().unwrap();
    })
    .unwrap();
    let mut object = class.make().unwrap();
    refusal(object.set_slot("n", 2_usize), ErrorKind::MissingSlot);
    assert_eq!(**object.slot::<Box<u8>>("n").unwrap(), 7);
}

#[test]
fn two_borrowed_slots_stay_apart_if_a_migration_swaps_their_names() {
    #[class]
    struct Pair {
        pub left: String,
        pub right: String,
    }
    let (class, mut pair) = (Class::of::<Pair>(), Pair::new("l".into(), "r".into()));
    let swap_names = move || {
        let edit = class.redefine().rename("left", "spare");
        let edit = edit.rename("right", "left").rename("spare", "right");
        edit.commit().is_ok()
    };
    let edit = class
        .redefine()
        .slot("swapped", false)
        .migrate("swapped", move |_| Ok(swap_names()));
    edit.commit().unwrap();

    let slots = pair.slots_mut();
    slots.left.push_str(slots.right);
    assert_eq!((&**pair.left(), &**pair.right()), ("lr", "r"));
    assert_eq!(pair.slot::<String>("right").unwrap(), "lr");
}

#[test]
fn a_hook_that_retypes_a_lent_slot_leaves_each_value_one_owner() {
    #[class(init = |this: &mut Self| {
        let edit = this.class().redefine().remove("token").slot("token", 0_u8);
        edit.commit().unwrap();
        this.set_slot("token", 1_u8).unwrap();
        Err("refused")
    })]
    struct Target {
        pub token: Arc<()>,
    }
    let token = Arc::new(());
    let source = Class::define("Source").slot_with("token", Arc::<()>::default);
    let source = source.commit().unwrap().instantiate();
    let mut object = source.set("token", Arc::clone(&token)).finish().unwrap();

    let changed = Obj::change_class(&mut object, Class::of::<Target>());
    refusal(changed, ErrorKind::Custom);
    assert_eq!(Arc::strong_count(&token), 2);
    drop(object);
    assert_eq!(Arc::strong_count(&token), 1);
}

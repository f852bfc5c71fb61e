use fixed_class::prelude::*;

use super::names;

mod life {
    use fixed_class::prelude::*;

    pub struct Pulse(pub u8);

    #[class(abstract)]
    pub struct Being {
        #[fixed_index(0)]
        pub id: u32,
    }

    #[class]
    pub struct Breathing {
        pub pulse: Pulse,
    }

    #[class(extends(Being, Breathing))]
    pub struct Swimmer {
        pub depth: u8,
    }

    #[class(extends = Being)]
    pub struct Flyer {
        pub height: u16,
    }

    impl Being {
        pub fn badge(&self) -> String {
            format!("{} {}", self.class(), self.id())
        }
    }
}

use life::Flyer as Winged;

#[class(extends(Winged, life::Swimmer))]
pub struct Duck {
    pub name: &'static str,
}

#[class(extends(Duck))]
pub struct Mallard {}

fn mallard() -> Obj<Mallard> {
    Mallard::new(1, 2, life::Pulse(3), 4, "Ada")
}

#[test]
fn accessors_come_through_every_parent() {
    let mut duck = mallard();
    duck.pulse_mut().0 += 10;
    duck.set_depth(40);
    assert_eq!(
        (*duck.id(), *duck.height(), duck.pulse().0, *duck.depth()),
        (1, 2, 13, 40)
    );
    assert_eq!(duck.badge(), "Mallard 1");
    let made = make!(Mallard {
        depth: 1,
        pulse: life::Pulse(2),
        id: 3,
        height: 4,
        name: ""
    });
    assert_eq!(made.slots().pulse.0, 2);
}

#[test]
fn precedence_is_c3() {
    assert_eq!(
        names(Class::of::<Mallard>().precedence()),
        [
            "Mallard",
            "Duck",
            "Flyer",
            "Swimmer",
            "Being",
            "Breathing",
            "Object"
        ]
    );
    assert_eq!(
        names(Class::of::<life::Being>().subclasses()),
        ["Flyer", "Swimmer"]
    );
}

#[test]
fn casts_keep_the_address() {
    let duck = mallard();
    let address = (&raw const *duck).addr();
    assert_eq!(
        (&raw const *duck.upcast_ref::<life::Breathing>()).addr(),
        address
    );
    let breathing: Obj<life::Breathing> = duck.upcast();
    let sideways = breathing.downcast::<Winged>().ok().unwrap();
    assert_eq!(
        ((&raw const *sideways).addr(), sideways.height()),
        (address, &2)
    );
}

#[test]
fn a_failed_downcast_gives_the_instance_back() {
    let being: Obj<life::Being> = Winged::new(7, 8).upcast();
    let mut being = being.downcast::<Duck>().err().unwrap();
    assert!(being.downcast_mut::<life::Swimmer>().is_none());
    assert!(being.is::<Winged>() && being.is::<Object>() && !being.is::<life::Breathing>());
    assert!(being.is_a(Class::of::<life::Being>()) && !being.is_a(Class::of::<Duck>()));
    assert_eq!(being.id(), &7);
}

#[test]
fn a_bound_accepts_any_subclass() {
    fn pulse(one: &(impl IsA<life::Breathing> + ?Sized)) -> u8 {
        one.upcast_ref::<life::Breathing>().pulse().0
    }
    assert_eq!(
        pulse(&*mallard()) + pulse(&*life::Breathing::new(life::Pulse(4))),
        7
    );
}

#[test]
fn a_subclass_may_come_before_its_parent() {
    #[class(extends(Later))]
    struct Earlier {}
    #[class(extends(Object))]
    struct Later {
        pub value: u8,
    }
    assert_eq!(Earlier::new(3).value(), &3);
    assert_eq!(names(Class::of::<Later>().parents()), ["Object"]);
}

#[test]
fn twins_from_one_macro_are_different_classes() {
    macro_rules! twins {
        ($($module:ident)*) => {$(
            mod $module {
                #[fixed_class::class]
                pub struct Twin {
                    value: u8,
                }
                impl Twin {
                    pub fn get(&self) -> u8 {
                        *self.value()
                    }
                }
            }
        )*};
    }
    twins!(first second);
    twins!(third);
    #[class(extends(first::Twin, second::Twin, third::Twin))]
    struct All {}

    let all = All::new(1, 2, 3);
    assert_eq!(
        [
            first::Twin::get(&all),
            second::Twin::get(all.upcast_ref()),
            third::Twin::get(all.upcast_ref())
        ],
        [1, 2, 3]
    );
    assert!(!first::Twin::new(1).is::<second::Twin>());
}

#[test]
fn a_local_hierarchy_stands_apart_from_object() {
    use std::cell::RefCell;
    use std::rc::Rc;

    #[class(local)]
    struct View {
        pub model: Rc<RefCell<u8>>,
    }
    #[class(extends(View))]
    struct Slider {
        pub peers: Vec<Shared<View>>,
    }

    let model = Rc::new(RefCell::new(1));
    let view: Obj<View> =
        Slider::new(model.clone(), vec![Shared::new(View::new(model.clone()))]).upcast();
    view.model().replace(2);
    assert!(view.class().is_local() && view.is::<Slider>() && !view.is::<Object>());
    drop(view);
    assert_eq!(Rc::into_inner(model).unwrap().into_inner(), 2);
}

#[test]
fn an_own_accessor_hides_only_the_inherited_one_of_its_name() {
    #[class(extends(Winged, life::Swimmer))]
    struct Diver {
        set_depth: bool,
    }
    let mut diver = Diver::new(1, 2, life::Pulse(3), 4, true);
    *diver.depth_mut() += 1;
    assert_eq!((diver.depth(), diver.set_depth()), (&5, &true));
}

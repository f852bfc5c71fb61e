use fixed_class::prelude::*;

use super::int;

#[class]
pub struct Vehicle {
    #[slot(default = 4)]
    pub wheels: i64,
}

#[class(extends(Vehicle))]
pub struct Lorry {}

#[generic]
pub fn toll(vehicle: &Vehicle) -> i64;

#[method(toll)]
fn by_wheels(vehicle: &Vehicle) -> i64 {
    *vehicle.wheels()
}

#[method(toll)]
fn heavy(lorry: &Lorry, next: Next) -> i64 {
    10 * next.call(lorry)
}

fn make(class: Class) -> Obj<Vehicle> {
    class.instantiate().finish_as().unwrap()
}

#[test]
fn a_run_time_class_inherits_methods_and_takes_its_own() {
    let tanker = Class::define("Tanker")
        .parents([Class::of::<Lorry>()])
        .slot("litres", 7_i64);
    let tanker = tanker.default("wheels", 6_i64).commit().unwrap();
    let mut vehicle = make(tanker);
    assert_eq!(toll(&vehicle), 60);
    toll::add_primary([tanker], |tanker, next| {
        next.call(tanker) + int(tanker, "litres")
    })
    .unwrap();
    assert_eq!((toll(&vehicle), toll(&Lorry::new())), (67, 40));
    Obj::change_class(&mut vehicle, Class::of::<Vehicle>()).unwrap();
    assert_eq!(toll(&vehicle), 6);
}

#[test]
fn calls_follow_a_change_of_parents_on_old_migrated_and_new_instances() {
    let define = |name| {
        Class::define(name)
            .parents([Class::of::<Vehicle>()])
            .commit()
            .unwrap()
    };
    let (bus, exempt) = (define("Bus"), define("Exempt"));
    toll::add_around([exempt], |_, _| 0).unwrap();
    let (old, mut migrated) = (make(bus), make(bus));
    for (parent, expected) in [
        (Class::of::<Vehicle>(), 4),
        (exempt, 0),
        (Class::of::<Vehicle>(), 4),
    ] {
        bus.redefine().parents([parent]).commit().unwrap();
        Obj::migrate(&mut migrated).unwrap();
        assert_eq!(
            [&old, &migrated, &make(bus)].map(|bus| toll(bus)),
            [expected; 3]
        );
    }
}

#[test]
fn an_instance_built_on_a_parent_that_lost_a_slot_is_dispatched_on() {
    #[class(extends(Lorry))]
    pub struct Van {
        pub cargo: String,
    }
    #[class(extends(Van))]
    pub struct Camper {}

    Class::of::<Van>()
        .redefine()
        .remove("cargo")
        .commit()
        .unwrap();
    assert_eq!(
        toll(&make!(Camper {
            ..Van::new(String::new())
        })),
        40
    );
}

use fixed_class::{Class, ErrorKind, Object};

use crate::oracle::{Expected, scenarios};

type ClassOf = fn() -> Class;

include!(concat!(env!("OUT_DIR"), "/precedence.rs"));

fn check(number: usize, scenario: &[Expected], classes: &[Option<Class>]) {
    assert_eq!(scenario.len(), classes.len());
    for (expected, class) in scenario.iter().zip(classes) {
        let order = expected.precedence.as_ref().map(|order| {
            let order = order.iter().map(|&position| classes[position].unwrap());
            Vec::from_iter(order.chain([Class::of::<Object>()]))
        });
        assert_eq!(class.map(Class::precedence), order, "scenario {number}");
    }
}

#[test]
fn compiled_classes_agree_with_the_oracle() {
    assert_eq!(COMPILED.len(), 200);
    for (number, (scenario, classes)) in scenarios().iter().zip(COMPILED).enumerate() {
        let classes = Vec::from_iter(classes.iter().map(|class| class.map(|of| of())));
        check(number, scenario, &classes);
    }
}

#[test]
fn defined_classes_agree_with_the_oracle() {
    for (number, scenario) in scenarios().iter().enumerate() {
        let mut classes: Vec<Option<Class>> = Vec::new();
        for (position, expected) in scenario.iter().enumerate() {
            let parents = expected
                .parents
                .iter()
                .map(|&parent| classes[parent].unwrap());
            let class = Class::define(format!("Defined{number}x{position}"))
                .parents(parents)
                .commit();
            classes.push(
                class
                    .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::BadInheritance))
                    .ok(),
            );
        }
        check(number, scenario, &classes);
    }
}

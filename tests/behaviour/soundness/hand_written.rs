//! Impls of the library's safe traits that do not tell the truth.

use std::cell::Cell;

use fixed_class::prelude::*;
use fixed_class::{AsClass, CloneClass, DefaultClass};

use crate::classes::panic_message;

#[class]
struct Shape {}

#[class(extends(Shape))]
struct Label {
    text: String,
}

impl CloneClass for Label {}

impl DefaultClass for Label {}

#[test]
fn a_marker_trait_does_not_stand_in_for_a_derive() {
    let label = Label::new("a".into());
    assert!(panic_message(|| Obj::clone(&label)).contains("does not derive"));
    assert!(panic_message(Obj::<Label>::default).contains("does not derive"));
}

/// Gives another instance each time that it is asked.
struct Fickle([Obj<Shape>; 2], Cell<usize>);

impl AsClass for Fickle {
    type Class = Shape;

    fn as_class(this: &Self) -> &Shape {
        &this.0[this.1.replace(this.1.get() + 1) % 2]
    }
}

#[generic]
fn describe(_: &Shape) -> &str {
    "shape"
}

#[method(describe)]
fn describe_label(label: &Label) -> &str {
    label.text()
}

#[test]
fn a_method_gets_the_instance_that_it_was_chosen_for() {
    let shapes = [Label::new("label".into()).upcast(), Shape::new()];
    let fickle = Fickle(shapes, Cell::new(0));
    assert_eq!([describe(&fickle), describe(&fickle)], ["label", "shape"]);

    let mut bound = describe::bind(&fickle);
    assert_eq!([bound.call(), bound.call()], ["label", "label"]);
}

//! `match_class!`.
#![deny(unused)]

use fixed_class::prelude::*;

#[class]
pub struct Shape {}

#[class(extends(Shape))]
pub struct Circle {
    pub radius: u32,
}

#[class(extends(Circle))]
pub struct Ring {}

#[class(extends(Shape))]
pub struct Label<T> {
    pub text: T,
}

fn describe_shape(shape: &Shape) -> String {
    match_class!(shape {
        Circle(circle) if *circle.radius() == 0 => "point".to_owned(),
        Ring | Label::<u8>(_) => "ring or number".to_owned(),
        self::Circle(circle) => format!("circle {}", circle.radius()),
        other => other.class().name().to_owned(),
    })
}

#[test]
fn first_applicable_arm_is_selected() {
    assert_eq!(describe_shape(&Ring::new(0)), "point");
    assert_eq!(describe_shape(&Ring::new(1)), "ring or number");
    assert_eq!(describe_shape(&Label::new(1_u8)), "ring or number");
    assert_eq!(describe_shape(&Circle::new(2)), "circle 2");
    assert_eq!(describe_shape(&Shape::new()), "Shape");
}

#[test]
fn mutable_reference_is_reborrowed() {
    fn grow_shape(shape: &mut Shape) -> Option<&mut u32> {
        for _ in 0..3 {
            match_class!(shape {
                Circle(circle) if *circle.radius() < 3 => *circle.radius_mut() += 1,
                _ => break,
            });
        }
        match_class!(shape {
            Circle(circle) => Some(circle.radius_mut()),
            _ => None,
        })
    }
    assert_eq!(grow_shape(&mut Circle::new(1)), Some(&mut 3));
    assert_eq!(grow_shape(&mut Shape::new()), None);
}

#[test]
fn owner_is_moved_only_into_selected_arm() {
    let take_text = |shape: Obj<Shape>| {
        match_class!(shape {
            Label::<String>(label) if !label.text().is_empty() => Ok(Label::into_slots(label).text),
            other => Err(other),
        })
    };
    let text = take_text(Label::new("a".to_owned()).upcast());
    assert_eq!(text.ok(), Some("a".to_owned()));
    let rejected = take_text(Label::new(String::new()).upcast());
    assert!(rejected.unwrap_err().is::<Label<String>>());
}

#[test]
fn scrutinee_is_evaluated_once_and_its_temporaries_live() {
    let shape: Shared<Shape> = Shared::new(Circle::new(1).upcast());
    let mut lock_count = 0;
    let mut lock_shape = || {
        lock_count += 1;
        shape.write()
    };
    match_class!(&mut lock_shape() {
        Ring => {}
        Circle(circle) => circle.set_radius(9),
        _ => {}
    });
    assert_eq!(
        (describe_shape(&shape.read()), lock_count),
        ("circle 9".into(), 1)
    );
}

#[test]
fn field_syntax_applies_to_scrutinee_and_arms() {
    #[class]
    struct Canvas {
        shape: Obj<Shape>,
        minimum_radius: u32,
        resize_count: u32,
    }
    #[methods]
    impl Canvas {
        fn resize_shape(&mut self) {
            match_class!(&mut self.shape {
                Circle(circle) if *circle.radius() < self.minimum_radius => {
                    circle.set_radius(self.minimum_radius);
                    self.resize_count += 1;
                }
                _ => {}
            });
        }
    }
    let mut canvas = Canvas::new(Circle::new(1).upcast(), 4, 0);
    canvas.resize_shape();
    canvas.resize_shape();
    assert_eq!(describe_shape(canvas.shape()), "circle 4");
    assert_eq!(canvas.resize_count(), &1);
}

//! Which parameters have field syntax.

use std::fmt::{self, Display};

use fixed_class::prelude::*;

mod shapes {
    use fixed_class::prelude::*;

    #[class]
    pub struct Circle {
        pub radius: i32,
    }

    pub struct Event {
        pub radius: i32,
    }
}

use shapes::*;

type Alias = Circle;

#[class(extends(Circle))]
struct Ring {
    hole: i32,
}

#[class]
struct Stack<T> {
    #[slot(default)]
    items: Vec<T>,
    #[slot(default)]
    push_count: u32,
}

#[class]
struct Node {
    value: i32,
    next: Option<Obj<Node>>,
}

#[generic(dispatch(first, second))]
fn merge(first: &mut Circle, second: &mut Circle, event: &mut Event) {
    first.radius += second.radius + event.radius;
}

#[method(merge)]
fn merge_rings(first: &mut Ring, second: &mut Ring, event: &mut Event, next: Next) {
    (second.hole, event.radius) = (first.hole, first.radius);
    next.call(first, second, event);
}

#[fields(circle)]
#[generic]
fn get_radius(circle: &Alias) -> i32 {
    circle.radius
}

#[method(get_radius)]
#[fields]
fn get_ring_radius(ring: &Ring, next: Next) -> i32 {
    #![allow(unused_parens)]
    (next.call(ring) - ring.hole)
}

sealed! {
    #[generic]
    fn get_diameter(circle: &shapes::Circle) -> i32 {
        2 * circle.radius
    }
}

#[fields]
impl<T: Send + Sync + 'static> Stack<T> {
    fn push(&mut self, item: T) {
        self.items.push(item);
        self.push_count += 1;
    }

    fn append(&mut self, other: &mut Self) {
        self.items.append(&mut other.items);
    }
}

#[fields]
impl Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.value)?;
        self.next
            .iter()
            .try_for_each(|next| write!(formatter, ",{}", &**next))
    }
}

#[fields]
impl Event {
    fn resize(&self, circle: &mut Circle) {
        circle.radius = self.radius;
    }
}

impl Event {
    #[fields(circle)]
    fn measure(&mut self, circle: &Alias) {
        self.radius = circle.radius;
    }
}

#[fields]
#[allow(clippy::borrowed_box)]
fn add_wrapped<T: std::ops::Deref<Target = Event>>(
    circle: &mut Circle,
    boxed: &Box<Event>,
    generic: &T,
) {
    circle.radius += boxed.radius + generic.radius;
}

#[fields]
fn negate_list(mut node: &mut Node) {
    loop {
        node.value = -node.value;
        match &mut node.next {
            Some(next) => node = next,
            None => break,
        }
    }
}

#[test]
fn method_distinguishes_classes_from_plain_structs() {
    let (mut first, mut second, mut event) =
        (Ring::new(10, 1), Ring::new(20, 2), Event { radius: 0 });
    merge(&mut first, &mut second, &mut event);
    assert_eq!((first.radius(), second.hole(), event.radius), (&40, &1, 10));
    assert_eq!((get_diameter(&first), get_radius(&first)), (80, 39));
}

#[test]
fn attribute_applies_to_generic_class() {
    let (mut first, mut second) = (Stack::new(), Stack::new());
    first.push('a');
    second.push('b');
    first.append(&mut second);
    assert_eq!(
        (&first.items()[..], first.push_count()),
        (&['a', 'b'][..], &1)
    );
}

#[test]
fn attribute_leaves_plain_self_and_wrappers_unchanged() {
    let (mut circle, mut event) = (Circle::new(1), Event { radius: 7 });
    event.resize(&mut circle);
    add_wrapped(
        &mut circle,
        &Box::new(Event { radius: 10 }),
        &&Event { radius: 100 },
    );
    event.measure(&circle);
    assert_eq!(event.radius, 117);
}

#[test]
fn parameter_can_be_reassigned() {
    let mut list = Node::new(1, Some(Node::new(2, None)));
    negate_list(&mut list);
    assert_eq!(Node::to_string(&list), "-1,-2");
}

#[test]
fn second_parameter_is_lowered_in_a_loop_of_the_first() {
    #[fields]
    fn add_three_times(target: &mut Circle, source: &Circle) {
        target.set_radius(0);
        for _ in 0..3 {
            target.radius += source.radius;
        }
    }
    let mut target = Circle::new(9);
    add_three_times(&mut target, &Circle::new(2));
    assert_eq!(target.radius(), &6);
}

#[test]
fn fields_attribute_can_precede_or_follow_methods_attribute() {
    #[class]
    pub struct Counter {
        pub count: i32,
    }
    #[methods]
    #[fields]
    impl Counter {
        #[generic]
        fn get_double(&self) -> i32 {
            2 * self.count
        }
    }
    #[fields]
    #[methods]
    impl Counter {
        fn get_triple(&self) -> i32 {
            3 * self.count
        }
    }
    let counter = Counter::new(1);
    assert_eq!([counter.get_double(), counter.get_triple()], [2, 3]);
}

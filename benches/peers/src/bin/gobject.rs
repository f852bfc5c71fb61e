//! GObject, through the glib crate.

use std::cell::Cell;

use glib::prelude::*;
use glib::subclass::prelude::*;
use peers::workload::{OBJECTS, Workload, shuffled};

fn main() -> std::io::Result<()> {
    peers::serve(|name| match name {
        "subclass-test" => Some(subclass_test()),
        "create" => Some(create()),
        _ => None,
    })
}

/// Declares a chain of classes. Each extends the one before it.
macro_rules! chain {
    ([$($ancestor:ty),*]) => {};
    ([$parent:ty $(, $ancestor:ty)*] $class:ident $state:ident $($rest:tt)*) => {
        #[derive(Default)]
        pub struct $state;

        #[glib::object_subclass]
        impl ObjectSubclass for $state {
            const NAME: &'static str = stringify!($class);
            type Type = $class;
            type ParentType = $parent;
        }

        impl ObjectImpl for $state {}

        glib::wrapper! {
            pub struct $class(ObjectSubclass<$state>) @extends $parent $(, $ancestor)*;
        }

        // SAFETY: the class adds no virtual methods, so the default initialisation is complete.
        unsafe impl<T: ObjectImpl> IsSubclassable<T> for $class {}

        chain!([$class, $parent $(, $ancestor)*] $($rest)*);
    };
}

#[derive(Default)]
pub struct PointState {
    slots: [Cell<i64>; 3],
}

#[glib::object_subclass]
impl ObjectSubclass for PointState {
    const NAME: &'static str = "Point";
    type Type = Point;
}

impl ObjectImpl for PointState {}

glib::wrapper! {
    pub struct Point(ObjectSubclass<PointState>);
}

// SAFETY: as for the classes of the chain.
unsafe impl<T: ObjectImpl> IsSubclassable<T> for Point {}

chain!([Point] Kind1 State1 Kind2 State2 Kind3 State3 Kind4 State4 Kind5 State5 Kind6 State6 Kind7 State7);

fn subclass_test() -> Workload {
    let types = [
        Point::static_type(),
        Kind1::static_type(),
        Kind2::static_type(),
        Kind3::static_type(),
        Kind4::static_type(),
        Kind5::static_type(),
        Kind6::static_type(),
        Kind7::static_type(),
    ];
    let objects = shuffled(OBJECTS, 1, |class, _| glib::Object::with_type(types[class]));
    // Looking the type up once spares each test the registration check that `is` makes.
    Workload::sum(objects, move |object| object.type_().is_a(types[4]).into())
}

/// Sets the slot directly: going through properties would be slower.
fn create() -> Workload {
    let make = |b| {
        let point: Point = glib::Object::new();
        point.imp().slots[1].set(b);
        point
    };
    Workload::create(make, |point| point.imp().slots[1].get())
}

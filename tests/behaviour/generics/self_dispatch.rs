//! Calls of the form `Class::function(self)` that do not dispatch to the calling method again. Those that
//! do are in `compile_fail`.

use fixed_class::prelude::*;

mod shapes {
    use fixed_class::prelude::*;

    #[class]
    pub struct Shape {}

    #[methods]
    impl Shape {
        #[generic]
        pub fn area(&self) -> u32;
    }
}

use shapes::Shape;

mod with_extension_trait {
    use super::shapes::ShapeMethods;
    use super::*;

    #[class(extends(Shape))]
    struct Square {}

    impl Square {
        fn area(&self) -> u32 {
            4
        }
    }

    #[class(extends(Square))]
    struct Cube {}

    #[methods]
    impl Square {
        #[method(Shape::area)]
        fn area(&self) -> u32 {
            Self::area(self)
        }
    }

    #[methods]
    impl Cube {
        #[method(Shape::area)]
        fn area(&self) -> u32 {
            [Square::area(self); 6].iter().sum()
        }
    }

    #[test]
    fn method_calls_inherent_function_of_the_same_name() {
        assert_eq!(ShapeMethods::area(&*Square::new()), 4);
        assert_eq!(Cube::new().area(), 24);
    }
}

trait HasArea {
    fn area(&self) -> u32;
}

#[class(extends(Shape))]
struct Circle {}

impl HasArea for Circle {
    fn area(&self) -> u32 {
        3
    }
}

#[methods]
impl Circle {
    #[method(Shape::area)]
    fn area(&self) -> u32 {
        assert_eq!(Circle::area(self), <Self as HasArea>::area(self));
        Circle::area(self) + HasArea::area(self)
    }
}

#[test]
fn method_calls_function_of_another_trait() {
    assert_eq!(Circle::new().upcast::<Shape>().area(), 6);
}

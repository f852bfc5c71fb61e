//! `#[methods] impl` blocks.

use super::*;

#[class(abstract)]
pub struct Shape {
    #[slot(default = 1.0)]
    pub scale: f64,
    #[slot(default)]
    log: Log,
}

#[methods]
impl Shape {
    const ROUND: u8 = 0;

    #[generic]
    pub fn area(&self) -> f64;

    #[generic]
    pub fn grow(&mut self, factor: f64) -> &mut Self {
        *self.scale_mut() *= factor;
        self
    }

    #[generic(dispatch(self, other))]
    pub fn touches(&self, other: &Self) -> &'static str {
        if other.sides() == Self::ROUND {
            "round"
        } else {
            "any"
        }
    }

    #[generic]
    fn sides(&self) -> u8 {
        Self::ROUND
    }

    #[before(Self::grow)]
    fn note(&mut self, _: f64) {
        self.log_mut().push("shape");
    }

    fn doubled(&self) -> f64 {
        2.0 * self.area()
    }
}

#[class(extends(Armed, Shape))]
pub struct Square {
    pub side: f64,
}

#[methods]
impl Square {
    #[method(Shape::area)]
    fn area(&self) -> f64 {
        (self.side() * self.scale()).powi(2)
    }

    #[method(Shape::sides)]
    fn sides(&self) -> u8 {
        4
    }

    #[method(Shape::touches)]
    fn touches(&self, _: &Self) -> &'static str {
        "squares"
    }

    #[before(Shape::grow)]
    fn grow(&mut self, _: f64) {
        self.upcast_mut::<Shape>().log_mut().push("square");
    }

    #[around(Shape::grow)]
    fn grow(&mut self, factor: f64, next: Next) -> &mut Shape {
        next.call(self, factor.abs())
    }
}

#[class(extends(Square))]
pub struct Cube {}

#[method(Shape::area)]
fn six_faces(cube: &Cube, next: Next) -> f64 {
    6.0 * next.call(cube)
}

#[class(extends(Shape))]
pub struct Dot {}

#[test]
fn a_call_is_virtual_through_any_parent_and_from_any_class() {
    let cube = Cube::new(2.0);
    let (square, shape) = (cube.upcast_ref::<Square>(), cube.upcast_ref::<Shape>());
    assert_eq!(
        [cube.area(), square.area(), shape.area(), Shape::area(shape)],
        [24.0; 4]
    );
    assert_eq!((shape.doubled(), shape.sides()), (48.0, 4));
}

#[test]
fn methods_on_a_mutable_self_combine_and_may_share_a_name() {
    let mut square = Square::new(1.0);
    assert_eq!(square.grow(-2.0).grow(1.5).scale(), &3.0);
    assert_eq!(
        square.upcast_ref::<Shape>().log(),
        &["square", "shape", "square", "shape"]
    );
}

#[test]
fn self_and_another_parameter_select_together() {
    let (cube, dot) = (Cube::new(1.0), Dot::new());
    assert_eq!(
        [cube.touches(&cube), cube.touches(&dot), dot.touches(&cube)],
        ["squares", "round", "any"]
    );
}

#[test]
fn a_constant_stands_for_the_function() {
    let class = subclass("Blot", [Class::of::<Dot>()]);
    let blot: Obj<Shape> = class.instantiate().finish_as().unwrap();
    let message = refusal(Shape::AREA.try_call(&blot), ErrorKind::NoApplicableMethod);
    assert!(message.contains("`Shape::area(Blot)`"), "{message}");
    let method = Shape::AREA.add_primary([class], |_, _| 0.5).unwrap();
    assert_eq!((blot.area(), Shape::AREA.bind(&blot).call()), (0.5, 0.5));
    assert_eq!(Shape::AREA.explain([class]).unwrap().methods().len(), 1);
    Shape::AREA.remove_method(method).unwrap();
    assert!(Shape::AREA.check().contains(&[class]));
}

#[test]
fn a_group_gives_generic_functions_to_another_crates_class() {
    #[methods(group = Naming)]
    impl Object {
        #[generic]
        fn noun(&self) -> String {
            "thing".into()
        }

        #[after(Self::noun)]
        fn nothing(&self) {}
    }
    #[methods]
    impl Ship {
        #[method(Naming::noun)]
        fn noun(&self, next: Next) -> String {
            format!("floating {}", next.call(self))
        }
    }
    assert_eq!(
        [Fighter::new().noun(), Rock::new().noun()],
        ["floating thing", "thing"]
    );
    assert_eq!(
        Naming::NOUN
            .explain([Class::of::<Ship>()])
            .unwrap()
            .methods()
            .len(),
        3
    );
}

#[methods(trait = ShapeNames)]
impl Shape {
    #[generic]
    pub fn noun_phrase(&self) -> &'static str {
        "a shape"
    }
}

#[test]
fn a_second_block_names_its_own_trait() {
    assert_eq!(Cube::new(1.0).noun_phrase(), "a shape");
}

#[test]
fn each_instantiation_of_a_generic_class_has_its_own_block() {
    #[class]
    struct Stack<T> {
        top: T,
    }
    #[methods(trait = Bytes)]
    impl Stack<u8> {
        #[generic]
        fn peek(&self) -> u8 {
            *self.top()
        }
    }
    #[methods(trait = Chars)]
    impl Stack<char> {
        #[generic]
        fn peek(&self) -> char {
            *self.top()
        }
    }
    #[around(Stack::<u8>::peek)]
    fn one_more(stack: &Stack<u8>, next: Next) -> u8 {
        next.call(stack) + 1
    }
    assert_eq!((Stack::new(1_u8).peek(), Stack::new('a').peek()), (2, 'a'));
}

#[test]
fn a_method_may_name_its_function_by_the_constant() {
    #[class(extends(Dot))]
    struct Spot {}
    #[around(Shape::NOUN_PHRASE)]
    fn marked(spot: &Spot, next: Next) -> &'static str {
        &next.call(spot)[2..]
    }
    assert_eq!(Spot::new().noun_phrase(), "shape");
}

#[test]
#[deny(deprecated)]
fn a_plain_function_may_hide_a_generic_one_on_purpose() {
    #[class(extends(Dot))]
    struct Speck {}
    #[methods]
    impl Speck {
        #[allow(deprecated)]
        fn sides(&self) -> u8 {
            9
        }

        fn harmless(&self) -> u8 {
            self.upcast_ref::<Shape>().sides()
        }
    }
    assert_eq!((Speck::new().sides(), Speck::new().harmless()), (9, 0));
}

#[test]
fn a_signature_may_name_an_owner_of_self() {
    #[class]
    struct Coin {
        value: u8,
    }
    #[methods]
    impl Coin {
        #[generic]
        fn larger(&self, other: Obj<Self>) -> Option<Obj<Self>> {
            (other.value() > self.value()).then_some(other)
        }

        #[around(Self::larger)]
        fn doubled(&self, other: Obj<Self>, next: Next) -> Option<Obj<Self>> {
            next.call(self, Self::new(2 * other.value()))
        }
    }
    assert_eq!(Coin::new(3).larger(Coin::new(2)).unwrap().value(), &4);
    assert!(Coin::new(3).larger(Coin::new(1)).is_none());
}

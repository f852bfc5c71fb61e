//! The classes that several cases share. Every row reads `b`.

use fixed_class::prelude::*;
use seq_macro::seq;

/// Declares a class of three unfixed word slots.
macro_rules! point {
    ($name:ident) => {
        #[fixed_class::class]
        pub struct $name {
            pub a: i64,
            pub b: i64,
            pub c: i64,
        }
    };
}
pub(super) use point;

/// Declares classes that each extend the one before.
macro_rules! ladder {
    ($last:ident) => {};
    ($parent:ident $child:ident $($rest:ident)*) => {
        #[fixed_class::class(extends($parent))]
        pub struct $child {}
        $crate::ours::classes::ladder!($child $($rest)*);
    };
}
pub(super) use ladder;

/// Its slots are fixed, so that the rows about calls measure the call.
#[class(fixed = append)]
pub struct Point {
    pub a: i64,
    pub b: i64,
    pub c: i64,
}

point!(Settled);
point!(Displaced);

seq!(K in 0..8 {
    #(
        #[class(extends(Point))]
        pub struct Kind~K {}

        #[class(extends(Settled))]
        pub struct Settled~K {}

        #[class(extends(Displaced))]
        pub struct Displaced~K {
            #[fixed_index(K % 4)]
            pub wedge: (),
        }
    )*

    /// An instance of subclass number `class`.
    pub fn kind(class: usize, b: i64) -> Obj<Point> {
        [#(|b| Kind~K::new(0, b, 0).upcast(),)*][class](b)
    }

    pub fn kinds() -> [Class; 8] {
        [#(Class::of::<Kind~K>(),)*]
    }

    /// Every subclass has `b` where its parent does.
    pub fn settled(class: usize, b: i64) -> Obj<Settled> {
        [#(|b| Settled~K::new(0, b, 0).upcast(),)*][class](b)
    }

    /// Half of the subclasses push `b` to another cell.
    pub fn displaced(class: usize, b: i64) -> Obj<Displaced> {
        [#(|b| Displaced~K::new(0, b, 0, ()).upcast(),)*][class](b)
    }
});

ladder!(Point Level0 Level1 Level2 Level3 Level4 Level5 Level6 Level7);

seq!(K in 0..8 {
    /// An instance of level number `class`, which extends the level before.
    pub fn level(class: usize, b: i64) -> Obj<Point> {
        [#(|b| Level~K::new(0, b, 0).upcast(),)*][class](b)
    }
});

pub fn point_at(b: i64) -> Obj<Point> {
    Point::new(0, b, 0)
}

/// A new class below `parents`, with no slots of its own.
pub fn subclass(parents: impl IntoIterator<Item = Class>) -> Class {
    Class::define("RunTime").parents(parents).commit().unwrap()
}

/// An instance of a class whose slots `a`, `b` and `c` are compiled, and whose others have defaults.
pub fn instance_of<C: ClassType + ?Sized>(class: Class, b: i64) -> Obj<C> {
    let draft = class
        .instantiate()
        .set("a", 0_i64)
        .set("b", b)
        .set("c", 0_i64);
    draft.finish_as().unwrap()
}

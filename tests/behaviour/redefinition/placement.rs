//! The macro and `Class::define` must place the same slots identically.

use fixed_class::prelude::*;
use fixed_class::{Define, NewSlot};

#[repr(align(32))]
pub struct Aligned(#[allow(dead_code, reason = "only its size matters")] u8);

fn spots(class: Class) -> impl PartialEq + std::fmt::Debug {
    let slots = class
        .slots()
        .into_iter()
        .map(|slot| (slot.name(), slot.offset(), slot.is_boxed()));
    (class.slot_vector_len(), Vec::from_iter(slots))
}

/// Declares a class, and a `twin` that declares the same slots at run time.
macro_rules! twins {
    ($class:ident $([$($option:tt)*])? { $($(#[$attribute:meta] .$method:ident($($argument:expr)?))? $slot:ident: $ty:ty),* }) => {
        #[class($($($option)*)?)]
        pub struct $class { $($(#[$attribute])? pub $slot: $ty),* }

        impl $class {
            fn twin(parents: &[Class]) -> Class {
                let twin: Define = Class::define("Twin").parents(parents.iter().copied());
                let twin = twin $(.add(NewSlot::<$ty>::new(stringify!($slot)) $(.$method($($argument)?))?))*;
                let twin = twin.commit().unwrap();
                assert_eq!(spots(twin), spots(Class::of::<Self>()));
                twin
            }
        }
    };
}

/// Checks twins without holes for every sequence of three of the types.
macro_rules! every_triple {
    ($types:tt) => { every_triple!(@ [] $types $types $types); };
    (@ $chosen:tt [$($ty:ty),*] $($rest:tt)*) => { every_triple!(@each $chosen [$($ty),*] ($($rest)*)); };
    (@each $chosen:tt [$($ty:ty),*] $rest:tt) => { $(every_triple!(@push $chosen $ty, $rest);)* };
    (@push [$($chosen:ty),*] $ty:ty, ($($rest:tt)*)) => { every_triple!(@ [$($chosen,)* $ty] $($rest)*); };
    (@ [$a:ty, $b:ty, $c:ty]) => {{
        twins!(Triple { a: $a, b: $b, c: $c });
        Triple::twin(&[]);
        assert_eq!(size_of::<Inline<Triple>>(), size_of::<($a, $b, $c)>().next_multiple_of(8) + 16);
    }};
}

#[test]
fn without_holes_a_class_is_the_plain_struct_rounded_up_to_8_plus_16() {
    every_triple!([[u8; 3], u32, String]);

    twins!(Small {
        a: u8,
        b: u64,
        c: (),
        d: u16,
        e: [u16; 3]
    });
    twins!(Larger [extends(Small)] { f: u32, g: u64, h: u8 });
    Larger::twin(&[Small::twin(&[])]);
    let plain = size_of::<(u8, u64, (), u16, [u16; 3], u32, u64, u8)>();
    assert_eq!(size_of::<Inline<Larger>>(), plain.next_multiple_of(8) + 16);
}

#[test]
fn fixed_boxed_hot_and_inherited_slots_are_placed_alike() {
    twins!(Base {
        #[fixed_index(1)].fixed_index(1) boxed: String,
        small: u8,
        aligned: Aligned,
        #[slot(cold)].cold() rare: u32,
        nothing: ()
    });
    twins!(Left [extends(Base)] { #[fixed_index(4..7)].fixed_range(4..7) spread: Vec<u8>, wide: [u64; 5] });
    twins!(Right [extends(Base)] { #[slot(hot)].hot() busy: u16, #[fixed_index(0)].fixed_index(0) over: Aligned });
    twins!(Both [extends(Left, Right)] { huge: u128, #[fixed_index(20)].fixed_index(20) far: (), last: bool });

    let base = Base::twin(&[]);
    Both::twin(&[Left::twin(&[base]), Right::twin(&[base])]);
    Both::twin(&[Class::of::<Left>(), Class::of::<Right>()]);
}

//! Rust as people write it, which macros often trip over.

use fixed_class::prelude::*;

use super::slot_names;

#[test]
fn raw_names_lose_their_prefix_at_run_time() {
    #[class]
    struct First {}
    #[class]
    #[derive(Debug)]
    struct r#Match {
        #[fixed_index(0)]
        pub r#loop: bool,
        pub r#type: u8,
    }
    #[class(extends(First, Match), defaults(r#type = 9))]
    #[derive(Debug)]
    struct Arm {}

    let mut arm = make!(Arm { r#loop: false });
    arm.set_loop(true);
    *arm.type_mut() += 1;
    assert!(*arm.r#loop() && *arm.slot::<bool>("loop").unwrap());
    assert_eq!((Match::LOOP_INDEX, arm.slots().r#type), (0, &10));
    assert_eq!(
        format!("{:?}", Match::new(true, 1)),
        "Match { loop: true, type: 1 }"
    );
}

#[test]
fn cfg_is_resolved_before_slots_are_checked() {
    #[class]
    struct Parent {}
    /// Documented.
    #[cfg_attr(test, class(extends(Parent)))]
    #[cfg_attr(test, derive(Clone))]
    #[cfg_attr(not(test), derive(Copy))]
    struct Handle {
        #[cfg(test)]
        #[fixed_index(0)]
        pub raw: u32,
        #[cfg(not(test))]
        #[fixed_index(0)]
        pub raw: NoSuchType,
        #[cfg_attr(test, fixed_index(4), slot(default = 2))]
        pub pinned: u8,
        #[cfg_attr(not(test), fixed_index(5))]
        pub loose: u8,
    }

    let class = Handle::new(1, 3).clone().class();
    assert_eq!(
        (slot_names(class), class.docs()),
        (vec!["raw", "pinned", "loose"], "Documented.")
    );
    assert_eq!(Handle::PINNED_INDEX, 4);
    assert!(!class.slot("loose").unwrap().is_fixed());
}

#[test]
fn docs_keep_quotes_backslashes_and_computed_text() {
    #[class]
    struct Quoted {
        /// A "path" like C:\dir, in {braces}.
        #[doc = concat!("Up to ", 8, ".")]
        pub path: u8,
    }
    let docs = Class::of::<Quoted>().slot("path").unwrap().docs();
    assert_eq!(docs, "A \"path\" like C:\\dir, in {braces}.\nUp to 8.");
}

#[test]
fn macro_rules_may_write_a_class() {
    const BASE: usize = 4;
    #[class]
    struct Parent {}
    macro_rules! record {
        ($(#[$meta:meta])* $vis:vis $name:ident: $parent:ty, $a:literal, $b:expr, $c:tt, $range:expr, $slot:ident: $ty:ty = $default:expr) => {
            #[class(extends($parent), constructors = $vis)]
            $(#[$meta])*
            $vis struct $name {
                #[fixed_index($a)] pub a: u8,
                #[fixed_index($b * 2)] #[slot(default = [$b * 2; $b * 2])] pub b: [u8; $b * 2],
                #[fixed_index($c)] pub c: u8,
                #[fixed_index($range)] #[slot(default = $default)] $vis $slot: $ty,
            }
        };
    }
    record!(#[derive(Clone)] Record: Parent, 1, 1 + 2, BASE, BASE + 4..BASE + 6, pair: [u64; 2] = [7, 8]);

    assert_eq!(
        [
            Record::A_INDEX,
            Record::B_INDEX,
            Record::C_INDEX,
            Record::PAIR_INDEX
        ],
        [1, 6, 4, 8]
    );
    let record = Record::new(1, 3).clone();
    assert_eq!((record.b(), record.pair()), (&[6; 6], &[7, 8]));
}

#[test]
fn macro_rules_may_write_make() {
    #[class]
    struct Point {
        x: u8,
    }
    macro_rules! build {
        ($class:path, $slot:ident, $value:expr) => { make!($class { $slot: $value * 2 }) };
        (inline $class:ty) => { make!(inline $class { x: 2 }) };
    }
    assert_eq!(build!(Point, x, 1 + 2).x(), &6);
    assert_eq!(build!(inline Point).x(), &2);
}

#[test]
fn self_is_the_declaring_class() {
    #[class]
    struct Other {}
    #[class]
    struct Node {
        #[fixed_index(Self::FIRST)]
        #[slot(default = Self::FIRST)]
        pub rank: usize,
        #[slot(default = Vec::<Obj<Self>>::new())]
        pub children: Vec<Obj<Self>>,
    }
    impl Node {
        const FIRST: usize = 1;
    }
    #[class(extends(Other, Node))]
    struct Branch {}
    impl Branch {
        const FIRST: usize = 2;
    }

    let mut branch = Branch::new();
    branch.children_mut().push(Node::new());
    let children: &Vec<Obj<Node>> = branch.slots().children;
    assert_eq!((children.len(), *branch.rank(), Branch::FIRST), (1, 1, 2));
}

#[test]
fn slots_may_be_named_like_the_librarys_own_words() {
    #[class]
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Words {
        pub value: u8,
        pub index: u8,
        pub class: u8,
        pub next: u8,
        pub slot: u8,
        pub this: u8,
        pub default: u8,
        pub plan: u8,
        pub deref: u8,
        pub größe: u8,
        pub _unused: u8,
    }
    let mut words = make!(Words {
        class: 3,
        slot: 5,
        default: 7,
        ..Default::default()
    })
    .clone();
    words.set_value(1);
    words.set_größe(9);
    assert_eq!(
        [
            words.value(),
            words.class(),
            words.slot(),
            words.default(),
            words.größe()
        ],
        [&1, &3, &5, &7, &9]
    );
    assert_eq!(Instance::class(&words).name(), "Words");
    assert_eq!(Instance::slot::<u8>(&words, "slot").unwrap(), &5);
}

#[test]
fn bounds_may_come_from_a_module_named_slot() {
    mod slot {
        pub trait Bound {}
        impl Bound for u8 {}
    }
    #[class]
    struct Gauge<T: slot::Bound> {
        limit: T,
    }
    assert_eq!(Gauge::new(4).limit(), &4);
}

#[test]
fn clashing_accessors_can_be_renamed() {
    #[class]
    struct Font {
        pub size: u8,
        #[slot(accessor = is_sized)]
        pub set_size: bool,
        #[slot(accessor = is_new)]
        pub new: bool,
    }
    let mut font = make!(Font {
        size: 1,
        set_size: true,
        new: false
    });
    font.set_size(2);
    font.set_is_new(true);
    assert!(*font.is_sized() && *font.slot::<bool>("new").unwrap());
}

#[test]
fn slots_may_have_any_sized_type() {
    macro_rules! pair {
        ($ty:ty) => {
            ($ty, $ty)
        };
    }
    #[class]
    struct Assorted {
        pub call: fn(&str) -> &str,
        pub spelled: for<'a> fn(&'a str) -> &'a str,
        pub text: &'static str,
        pub pair: pair!(u8),
        pub never: Option<std::convert::Infallible>,
    }
    let assorted = Assorted::new(str::trim, str::trim_end, " a ", (1, 2), None);
    assert_eq!(assorted.call()(assorted.text()), "a");
    assert_eq!((assorted.slots().spelled)(" a "), " a");
    assert_eq!(assorted.slots().pair, &(1, 2));
}

#[allow(dead_code, unused_macros, non_camel_case_types)]
mod shadowed {
    struct Result;
    struct Option;
    struct Box;
    struct Vec;
    struct Some;
    struct None;
    struct Ok;
    struct Obj;
    struct usize;
    struct bool;
    struct str;
    trait Send {}
    trait Sync {}
    trait Default {}
    trait Clone {}
    mod core {}
    mod std {}
    mod link_section {}
    macro_rules! panic {
        () => {};
    }
    macro_rules! concat {
        () => {};
    }
    macro_rules! stringify {
        () => {};
    }

    #[fixed_class::class]
    #[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Base<T> {
        /// One.
        /// Two.
        #[fixed_index(0..=1)]
        pub value: T,
    }

    #[fixed_class::class(extends(Base<u8>), fixed = append)]
    #[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct Leaf {
        #[slot(default)]
        pub more: u8,
    }

    pub fn leaf() -> fixed_class::Obj<Leaf> {
        fixed_class::make!(Leaf {
            more: 2,
            ..Base::new(1)
        })
    }
}

#[test]
fn a_module_may_shadow_the_prelude() {
    assert_eq!(
        format!("{:?}", shadowed::leaf()),
        "Leaf { value: 1, more: 2 }"
    );
}

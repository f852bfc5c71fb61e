use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};

use fixed_class::prelude::*;

#[class]
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Version {
    #[fixed_index(1)]
    pub major: u8,
    #[fixed_index(0)]
    minor: u8,
}

#[class(extends(Version))]
#[derive(std::fmt::Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Preview {
    pub tag: String,
}

fn preview(tag: &str) -> Obj<Version> {
    Preview::new(1, 2, tag.to_owned()).upcast()
}

#[test]
fn debug_prints_the_real_class_as_a_struct_would() {
    #[derive(Debug)]
    #[expect(dead_code)]
    struct Preview {
        major: u8,
        minor: u8,
        tag: &'static str,
    }
    let plain = Preview {
        major: 1,
        minor: 2,
        tag: "rc",
    };
    assert_eq!(format!("{:?}", preview("rc")), format!("{plain:?}"));
    assert_eq!(format!("{:#04x?}", preview("rc")), format!("{plain:#04x?}"));
}

#[test]
fn a_clone_keeps_the_real_class_and_is_independent() {
    let original = preview("rc");
    let mut copy = original.clone();
    copy.downcast_mut::<Preview>().unwrap().tag_mut().push('2');
    assert_eq!((&copy, &original), (&preview("rc2"), &preview("rc")));
    assert_eq!(Cow::<Version>::Borrowed(&original).into_owned(), original);
}

#[test]
fn equality_and_hashing_see_the_class_and_all_its_slots() {
    let all = || {
        [
            preview("a"),
            preview("b"),
            preview("a"),
            Version::new(1, 2),
            Version::new(1, 3),
        ]
    };
    let set = HashSet::from(all());
    assert_eq!((set.len(), BTreeSet::from(all()).len()), (4, 4));
    assert!(set.contains(&*Version::inline(1, 3)));
}

#[test]
fn order_follows_the_declaration_and_not_the_indices() {
    assert!(Version::new(1, 9) < Version::new(2, 0));
    assert_eq!(preview("b").cmp(&preview("a")), Ordering::Greater);
    let (parent, child) = (Version::new(1, 2), preview(""));
    assert_eq!(parent.cmp(&child), child.cmp(&parent).reverse());
    assert_eq!(parent.partial_cmp(&child), Some(parent.cmp(&child)));
    assert_ne!(parent.cmp(&child), Ordering::Equal);
}

#[test]
fn nan_is_unordered() {
    #[class]
    #[derive(PartialEq, PartialOrd)]
    struct Reading {
        value: f64,
    }
    let nan = Reading::new(f64::NAN);
    assert!(!nan.eq(&nan));
    assert_eq!(nan.partial_cmp(&Reading::new(0.0)), None);
}

#[test]
fn a_subclass_may_derive_more_over_public_slots() {
    #[class]
    struct Bare {
        pub name: String,
    }
    #[class(extends(Bare))]
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Rich {
        pub rank: u8,
    }
    assert_eq!(Rich::default().clone(), Rich::new(String::new(), 0));
    assert_ne!(Rich::default(), Rich::new("x".into(), 0));
}

#[test]
fn a_class_that_does_not_derive_debug_hides_its_private_slots() {
    #[class]
    struct Login {
        pub user: &'static str,
        password: &'static str,
    }
    let object: Obj<Object> = Login::new("ada", "secret").upcast();
    assert_eq!(format!("{object:?}"), "Login { user: \"ada\", .. }");
}

#[test]
fn derives_recurse_through_owners() {
    #[class]
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Tree {
        pub children: Vec<Obj<Self>>,
    }
    let tree = Tree::new(vec![Tree::default()]);
    assert_eq!(tree.clone(), tree);
    assert_eq!(
        format!("{tree:?}"),
        "Tree { children: [Tree { children: [] }] }"
    );
}

#[test]
fn ord_methods_and_shadowed_accessors_are_both_callable() {
    #[class]
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    #[allow(deprecated)]
    struct Range {
        pub min: u8,
        pub max: u8,
    }

    let lower = Range::new(3, 4).min(Range::new(1, 9));
    assert_eq!((Range::min(&lower), Range::max(&lower)), (&1, &9));
    let upper = Range::inline(3, 4).max(Range::inline(1, 9));
    assert_eq!(Range::min(&upper), &3);
    let clamped = Range::new(0, 0).clamp(lower, upper.into());
    assert_eq!(Range::max(&clamped), &9);
}

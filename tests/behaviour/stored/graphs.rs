use fixed_class::ErrorKind::*;
use fixed_class::prelude::*;
use fixed_class::{Graph, Weak};
use serde::{Deserialize, Serialize};

use super::{assert_fails, assert_refused, reloaded};

#[class]
#[derive(Serialize, Deserialize)]
pub struct Twig {
    #[slot(default)]
    pub parent: Weak<Twig>,
    #[slot(default)]
    pub children: Vec<Shared<Twig>>,
}

#[class(extends(Twig))]
#[derive(Serialize, Deserialize)]
pub struct Bud {
    pub size: u8,
}

#[class]
#[derive(Serialize, Deserialize)]
pub struct Stone {}

fn above(children: Vec<Shared<Twig>>) -> Shared<Twig> {
    let node = Shared::new(make!(Twig { children }));
    for child in node.read().children() {
        child.write().set_parent(Shared::downgrade(&node));
    }
    node
}

#[test]
fn handles_keep_their_identity_and_their_classes() {
    let bud = Shared::new(Bud::new(3));
    let root = above(vec![bud.clone().upcast(), bud.clone().upcast()]);
    root.write().set_parent(Shared::downgrade(&root));
    for Graph((bud, root, weak)) in reloaded(&Graph((bud.clone(), root, Shared::downgrade(&bud)))) {
        assert!(
            root.read()
                .children()
                .iter()
                .all(|child| Shared::ptr_eq(child, &bud))
        );
        assert!(
            bud.read().parent().upgrade().unwrap() == root
                && root.read().parent().upgrade().unwrap() == root
        );
        assert_eq!(
            (
                root.read().children().len(),
                *weak.upgrade().unwrap().read().size()
            ),
            (2, 3)
        );
        drop((bud, root));
        assert!(weak.upgrade().is_none());
    }
}

#[test]
fn a_weak_handle_to_what_is_not_saved_leads_nowhere() {
    let bud = Shared::new(Bud::new(1));
    let _root = above(vec![bud.clone().upcast()]);
    for Graph(bud) in reloaded(&Graph(bud)) {
        assert!(bud.read().parent().upgrade().is_none());
    }
}

#[test]
fn a_handle_is_never_saved_as_a_copy() {
    let node = above(vec![]);
    assert_fails(
        || serde_json::to_string(&[&node, &node]),
        Serde,
        &["`Graph`"],
    );
    assert_fails(
        || serde_json::to_string(&Twig::new()),
        Serde,
        &["`parent`", "`Graph`"],
    );
    assert_fails(
        || serde_json::to_string(&Graph((&node, Graph(&node)))),
        Serde,
        &["within another"],
    );
    assert_refused::<Shared<Twig>>(r#"{"Twig": {}}"#, Serde, &["`Graph`"]);
}

#[test]
fn a_cycle_of_strong_handles_is_refused() {
    let inner = above(vec![]);
    let outer = above(vec![inner.clone()]);
    inner.write().children_mut().push(outer.clone());
    assert_fails(
        || serde_json::to_string(&Graph(&outer)),
        Serde,
        &["`Twig`", "`Weak`"],
    );
    inner.write().children_mut().clear();
}

#[test]
fn handles_that_change_during_a_save_are_an_error() {
    struct Fickle;
    impl Serialize for Fickle {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Shared::new(Stone::new()).serialize(serializer)
        }
    }
    assert_fails(
        || serde_json::to_string(&Graph(Fickle)),
        Serde,
        &["changed"],
    );
}

#[test]
fn a_wrong_position_or_class_is_refused() {
    let refused = assert_refused::<Graph<Shared<Twig>>>;
    refused(r#"[[{"Twig": {}}], 1]"#, Serde, &["instance 1"]);
    refused(
        r#"[[{"Twig": {"children": [0]}}], 0]"#,
        Serde,
        &["`children`", "instance 0"],
    );
    refused(
        r#"[[{"Twig": {"parent": 99999999999}}], 0]"#,
        Serde,
        &["99999999999"],
    );
    let words = &["`Stone`", "`Twig`"];
    refused(r#"[[{"Stone": {}}], 0]"#, UnrelatedClass, words);
    refused(
        r#"[[{"Stone": {}}, {"Twig": {"parent": 0}}], 1]"#,
        UnrelatedClass,
        words,
    );
    refused(
        r#"[[{"Twig": {"parent": 1}}, {"Stone": {}}], 0]"#,
        UnrelatedClass,
        words,
    );
}

#[test]
fn a_hook_cannot_reach_an_instance_that_is_still_to_be_loaded() {
    #[class(init = |this: &mut Self| this.set_saw_next(this.next().upgrade().is_some()))]
    #[derive(Deserialize)]
    pub struct Peek {
        pub next: Weak<Self>,
        #[serde(skip)]
        pub saw_next: bool,
    }

    let json = r#"[[{"Peek": {"next": 1}}, {"Peek": {"next": 0}}], [0, 1]]"#;
    let Graph(peeks) = super::load::<Graph<[Shared<Peek>; 2]>>(json);
    assert!(
        peeks
            .iter()
            .all(|peek| peek.read().next().upgrade().is_some())
    );
    assert_eq!(peeks.map(|peek| *peek.read().saw_next()), [false, true]);
}

#[test]
fn a_chain_is_limited_to_what_can_be_dropped() {
    let chain = |links| (1..links).fold(above(vec![]), |child, _| above(vec![child]));
    for Graph(top) in reloaded(&Graph(chain(1024))) {
        assert_eq!(
            std::iter::successors(Some(top), |node| node.read().children().first().cloned())
                .count(),
            1024
        );
    }
    assert_fails(
        || serde_json::to_string(&Graph(chain(1025))),
        LimitExceeded,
        &["1024"],
    );

    let links =
        String::from_iter((0..50_000).map(|at| format!(r#", {{"Twig": {{"children": [{at}]}}}}"#)));
    assert_refused::<Graph<Shared<Twig>>>(
        &format!(r#"[[{{"Twig": {{}}}}{links}], 50000]"#),
        LimitExceeded,
        &["1024"],
    );
}

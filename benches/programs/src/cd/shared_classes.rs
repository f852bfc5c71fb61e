//! A red-black tree whose nodes are instances in `Shared`.

use fixed_class::{Weak, prelude::*};

use super::ownership::define_root_class;
use crate::cd::detector::{LEFT, OrderedMap, RIGHT};

define_root_class! {
    pub struct Node {
        pub key: u64,
        pub value: usize,
        pub is_red: bool,
        pub parent: Weak<Node>,
        #[slot(default)]
        pub children: [Option<Shared<Node>>; 2],
    }
}

fn create_node(key: u64, value: usize, is_red: bool, parent: Weak<Node>) -> Shared<Node> {
    make!(shared Node { key, value, is_red, parent })
}

#[derive(Default)]
pub struct Tree {
    root: Option<Shared<Node>>,
}

impl OrderedMap for Tree {
    fn insert_if_absent(&mut self, key: u64, value: usize) -> Option<usize> {
        let Some(root) = &self.root else {
            self.root = Some(create_node(key, value, false, Weak::new()));
            return None;
        };
        let (parent, side) = match search_subtree(root, key) {
            Ok(existing_value) => return Some(existing_value),
            Err(vacancy) => vacancy,
        };
        let node = create_node(key, value, true, Shared::downgrade(&parent));
        parent.write().children_mut()[side] = Some(node.clone());
        self.rebalance_from(node);
        None
    }

    fn visit_values(&self, visit: &mut impl FnMut(usize)) {
        visit_subtree(&self.root, visit);
    }

    fn clear(&mut self) {
        self.root = None;
    }
}

impl Tree {
    /// Restores the red-black invariants after the insertion of the red `node`.
    fn rebalance_from(&mut self, mut node: Shared<Node>) {
        loop {
            let Some(mut parent) = get_parent(&node) else {
                node.write().set_is_red(false);
                return;
            };
            if !*parent.read().is_red() {
                return;
            }
            let grandparent = get_parent(&parent).expect("the root is black");
            let side = get_side(&grandparent.read(), &parent);
            grandparent.write().set_is_red(true);
            let uncle = grandparent.read().children()[1 - side].clone();
            if let Some(uncle) = uncle.filter(|uncle| *uncle.read().is_red()) {
                uncle.write().set_is_red(false);
                parent.write().set_is_red(false);
                node = grandparent;
                continue;
            }
            if get_side(&parent.read(), &node) != side {
                self.rotate_subtree(parent, side);
                parent = node;
            }
            parent.write().set_is_red(false);
            self.rotate_subtree(grandparent, 1 - side);
            return;
        }
    }

    /// Moves `node` down to `side`, and its child on the opposite side up.
    fn rotate_subtree(&mut self, node: Shared<Node>, side: usize) {
        let mut lower = node.write();
        let pivot = lower.children_mut()[1 - side]
            .take()
            .expect("a rotation has a pivot");
        let mut upper = pivot.write();
        let inner = upper.children_mut()[side].replace(node.clone());
        if let Some(inner) = &inner {
            inner.write().set_parent(Shared::downgrade(&node));
        }
        lower.children_mut()[1 - side] = inner;
        upper.set_parent(std::mem::replace(
            lower.parent_mut(),
            Shared::downgrade(&pivot),
        ));
        let parent = upper.parent().upgrade();
        drop((lower, upper));
        if let Some(parent) = parent {
            let mut parent = parent.write();
            let parent_side = get_side(&parent, &node);
            parent.children_mut()[parent_side] = Some(pivot);
        } else {
            self.root = Some(pivot);
        }
    }
}

fn get_parent(node: &Shared<Node>) -> Option<Shared<Node>> {
    node.read().parent().upgrade()
}

#[fields]
fn get_side(parent: &Node, child: &Shared<Node>) -> usize {
    let is_left = parent.children[LEFT]
        .as_ref()
        .is_some_and(|left| Shared::ptr_eq(left, child));
    if is_left { LEFT } else { RIGHT }
}

/// Returns the value of `key`, or else the parent and the side at which to insert `key`.
fn search_subtree(root: &Shared<Node>, key: u64) -> Result<usize, (Shared<Node>, usize)> {
    let node = root.read();
    if key == *node.key() {
        return Ok(*node.value());
    }
    let side = if key < *node.key() { LEFT } else { RIGHT };
    match &node.children()[side] {
        Some(child) => search_subtree(child, key),
        None => Err((root.clone(), side)),
    }
}

fn visit_subtree(root: &Option<Shared<Node>>, visit: &mut impl FnMut(usize)) {
    if let Some(root) = root {
        let node = root.read();
        visit_subtree(&node.children()[LEFT], visit);
        visit(*node.value());
        visit_subtree(&node.children()[RIGHT], visit);
    }
}

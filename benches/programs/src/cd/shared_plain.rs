//! A red-black tree whose nodes are reference-counted structs.

use super::ownership::{Counted, Handle, WeakHandle, create_handle};
use crate::cd::detector::{LEFT, OrderedMap, RIGHT};

struct Node {
    key: u64,
    value: usize,
    is_red: bool,
    parent: WeakHandle<Node>,
    children: [Option<Handle<Node>>; 2],
}

fn create_node(key: u64, value: usize, is_red: bool, parent: WeakHandle<Node>) -> Handle<Node> {
    create_handle(Node {
        key,
        value,
        is_red,
        parent,
        children: [None, None],
    })
}

#[derive(Default)]
pub struct Tree {
    root: Option<Handle<Node>>,
}

impl OrderedMap for Tree {
    fn insert_if_absent(&mut self, key: u64, value: usize) -> Option<usize> {
        let Some(root) = &self.root else {
            self.root = Some(create_node(key, value, false, WeakHandle::new()));
            return None;
        };
        let (parent, side) = match search_subtree(root, key) {
            Ok(existing_value) => return Some(existing_value),
            Err(vacancy) => vacancy,
        };
        let node = create_node(key, value, true, Counted::downgrade(&parent));
        parent.borrow_mut().children[side] = Some(node.clone());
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
    fn rebalance_from(&mut self, mut node: Handle<Node>) {
        loop {
            let Some(mut parent) = get_parent(&node) else {
                node.borrow_mut().is_red = false;
                return;
            };
            if !parent.borrow().is_red {
                return;
            }
            let grandparent = get_parent(&parent).expect("the root is black");
            let side = get_side(&grandparent.borrow(), &parent);
            grandparent.borrow_mut().is_red = true;
            let uncle = grandparent.borrow().children[1 - side].clone();
            if let Some(uncle) = uncle.filter(|uncle| uncle.borrow().is_red) {
                uncle.borrow_mut().is_red = false;
                parent.borrow_mut().is_red = false;
                node = grandparent;
                continue;
            }
            if get_side(&parent.borrow(), &node) != side {
                self.rotate_subtree(parent, side);
                parent = node;
            }
            parent.borrow_mut().is_red = false;
            self.rotate_subtree(grandparent, 1 - side);
            return;
        }
    }

    /// Moves `node` down to `side`, and its child on the opposite side up.
    fn rotate_subtree(&mut self, node: Handle<Node>, side: usize) {
        let mut lower = node.borrow_mut();
        let pivot = lower.children[1 - side]
            .take()
            .expect("a rotation has a pivot");
        let mut upper = pivot.borrow_mut();
        let inner = upper.children[side].replace(node.clone());
        if let Some(inner) = &inner {
            inner.borrow_mut().parent = Counted::downgrade(&node);
        }
        lower.children[1 - side] = inner;
        upper.parent = std::mem::replace(&mut lower.parent, Counted::downgrade(&pivot));
        let parent = upper.parent.upgrade();
        drop((lower, upper));
        if let Some(parent) = parent {
            let mut parent = parent.borrow_mut();
            let parent_side = get_side(&parent, &node);
            parent.children[parent_side] = Some(pivot);
        } else {
            self.root = Some(pivot);
        }
    }
}

fn get_parent(node: &Handle<Node>) -> Option<Handle<Node>> {
    node.borrow().parent.upgrade()
}

fn get_side(parent: &Node, child: &Handle<Node>) -> usize {
    let is_left = parent.children[LEFT]
        .as_ref()
        .is_some_and(|left| Counted::ptr_eq(left, child));
    if is_left { LEFT } else { RIGHT }
}

/// Returns the value of `key`, or else the parent and the side at which to insert `key`.
fn search_subtree(root: &Handle<Node>, key: u64) -> Result<usize, (Handle<Node>, usize)> {
    let node = root.borrow();
    if key == node.key {
        return Ok(node.value);
    }
    let side = if key < node.key { LEFT } else { RIGHT };
    match &node.children[side] {
        Some(child) => search_subtree(child, key),
        None => Err((root.clone(), side)),
    }
}

fn visit_subtree(root: &Option<Handle<Node>>, visit: &mut impl FnMut(usize)) {
    if let Some(root) = root {
        let node = root.borrow();
        visit_subtree(&node.children[LEFT], visit);
        visit(node.value);
        visit_subtree(&node.children[RIGHT], visit);
    }
}

//! A red-black tree whose nodes are instances in a pool.

use fixed_class::{Key, Pool, prelude::*};

use super::detector::{LEFT, OrderedMap, RIGHT};

#[class]
pub struct Node {
    pub key: u64,
    pub value: usize,
    pub is_red: bool,
    pub parent: Option<Key<Node>>,
    #[slot(default)]
    pub children: [Option<Key<Node>>; 2],
}

#[derive(Default)]
pub struct Tree {
    nodes: Pool<Node>,
    root: Option<Key<Node>>,
}

impl OrderedMap for Tree {
    fn insert_if_absent(&mut self, key: u64, value: usize) -> Option<usize> {
        let (mut parent, mut side, mut cursor) = (None, LEFT, self.root);
        while let Some(current) = cursor {
            let node = &self.nodes[current];
            if key == *node.key() {
                return Some(*node.value());
            }
            side = if key < *node.key() { LEFT } else { RIGHT };
            (parent, cursor) = (cursor, node.children()[side]);
        }
        let node = self.nodes.insert(Node::inline(key, value, true, parent));
        match parent {
            Some(parent) => self.nodes[parent].children_mut()[side] = Some(node),
            None => self.root = Some(node),
        }
        self.rebalance_from(node);
        None
    }

    fn visit_values(&self, visit: &mut impl FnMut(usize)) {
        self.visit_subtree(self.root, visit);
    }

    fn clear(&mut self) {
        self.nodes.clear();
        self.root = None;
    }
}

impl Tree {
    /// Restores the red-black invariants after the insertion of the red `node`.
    fn rebalance_from(&mut self, mut node: Key<Node>) {
        loop {
            let Some(mut parent) = *self.nodes[node].parent() else {
                self.nodes[node].set_is_red(false);
                return;
            };
            if !*self.nodes[parent].is_red() {
                return;
            }
            let grandparent = self.nodes[parent].parent().expect("the root is black");
            let side = self.get_side(grandparent, parent);
            self.nodes[grandparent].set_is_red(true);
            let uncle = self.nodes[grandparent].children()[1 - side];
            if let Some(uncle) = uncle.filter(|&uncle| *self.nodes[uncle].is_red()) {
                self.nodes[uncle].set_is_red(false);
                self.nodes[parent].set_is_red(false);
                node = grandparent;
                continue;
            }
            if self.get_side(parent, node) != side {
                self.rotate_subtree(parent, side);
                parent = node;
            }
            self.nodes[parent].set_is_red(false);
            self.rotate_subtree(grandparent, 1 - side);
            return;
        }
    }

    /// Moves `node` down to `side`, and its child on the opposite side up.
    fn rotate_subtree(&mut self, node: Key<Node>, side: usize) {
        let pivot = self.nodes[node].children()[1 - side].expect("a rotation has a pivot");
        let inner = self.nodes[pivot].children_mut()[side].replace(node);
        if let Some(inner) = inner {
            self.nodes[inner].set_parent(Some(node));
        }
        self.nodes[node].children_mut()[1 - side] = inner;
        let parent = self.nodes[node].parent_mut().replace(pivot);
        self.nodes[pivot].set_parent(parent);
        if let Some(parent) = parent {
            let parent_side = self.get_side(parent, node);
            self.nodes[parent].children_mut()[parent_side] = Some(pivot);
        } else {
            self.root = Some(pivot);
        }
    }

    fn get_side(&self, parent: Key<Node>, child: Key<Node>) -> usize {
        if self.nodes[parent].children()[LEFT] == Some(child) {
            LEFT
        } else {
            RIGHT
        }
    }

    fn visit_subtree(&self, root: Option<Key<Node>>, visit: &mut impl FnMut(usize)) {
        if let Some(root) = root {
            let node = &self.nodes[root];
            self.visit_subtree(node.children()[LEFT], visit);
            visit(*node.value());
            self.visit_subtree(node.children()[RIGHT], visit);
        }
    }
}

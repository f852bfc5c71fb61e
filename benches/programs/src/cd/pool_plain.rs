//! A red-black tree whose nodes are structs in a vector.

use super::detector::{LEFT, OrderedMap, RIGHT};

struct Node {
    key: u64,
    value: usize,
    is_red: bool,
    parent: Option<u32>,
    children: [Option<u32>; 2],
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    root: Option<u32>,
}

impl OrderedMap for Tree {
    fn insert_if_absent(&mut self, key: u64, value: usize) -> Option<usize> {
        let (mut parent, mut side, mut cursor) = (None, LEFT, self.root);
        while let Some(current) = cursor {
            let node = &self.nodes[current as usize];
            if key == node.key {
                return Some(node.value);
            }
            side = if key < node.key { LEFT } else { RIGHT };
            (parent, cursor) = (cursor, node.children[side]);
        }
        let node = self.nodes.len() as u32;
        self.nodes.push(Node {
            key,
            value,
            is_red: true,
            parent,
            children: [None, None],
        });
        match parent {
            Some(parent) => self.nodes[parent as usize].children[side] = Some(node),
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
    fn rebalance_from(&mut self, mut node: u32) {
        loop {
            let Some(mut parent) = self.nodes[node as usize].parent else {
                self.nodes[node as usize].is_red = false;
                return;
            };
            if !self.nodes[parent as usize].is_red {
                return;
            }
            let grandparent = self.nodes[parent as usize]
                .parent
                .expect("the root is black");
            let side = self.get_side(grandparent, parent);
            self.nodes[grandparent as usize].is_red = true;
            let uncle = self.nodes[grandparent as usize].children[1 - side];
            if let Some(uncle) = uncle.filter(|&uncle| self.nodes[uncle as usize].is_red) {
                self.nodes[uncle as usize].is_red = false;
                self.nodes[parent as usize].is_red = false;
                node = grandparent;
                continue;
            }
            if self.get_side(parent, node) != side {
                self.rotate_subtree(parent, side);
                parent = node;
            }
            self.nodes[parent as usize].is_red = false;
            self.rotate_subtree(grandparent, 1 - side);
            return;
        }
    }

    /// Moves `node` down to `side`, and its child on the opposite side up.
    fn rotate_subtree(&mut self, node: u32, side: usize) {
        let pivot = self.nodes[node as usize].children[1 - side].expect("a rotation has a pivot");
        let inner = self.nodes[pivot as usize].children[side].replace(node);
        if let Some(inner) = inner {
            self.nodes[inner as usize].parent = Some(node);
        }
        self.nodes[node as usize].children[1 - side] = inner;
        let parent = self.nodes[node as usize].parent.replace(pivot);
        self.nodes[pivot as usize].parent = parent;
        if let Some(parent) = parent {
            let parent_side = self.get_side(parent, node);
            self.nodes[parent as usize].children[parent_side] = Some(pivot);
        } else {
            self.root = Some(pivot);
        }
    }

    fn get_side(&self, parent: u32, child: u32) -> usize {
        if self.nodes[parent as usize].children[LEFT] == Some(child) {
            LEFT
        } else {
            RIGHT
        }
    }

    fn visit_subtree(&self, root: Option<u32>, visit: &mut impl FnMut(usize)) {
        if let Some(root) = root {
            let node = &self.nodes[root as usize];
            self.visit_subtree(node.children[LEFT], visit);
            visit(node.value);
            self.visit_subtree(node.children[RIGHT], visit);
        }
    }
}

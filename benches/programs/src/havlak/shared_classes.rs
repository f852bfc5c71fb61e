//! Havlak with classes in `Shared`.

use fixed_class::{Weak, prelude::*};

use super::ownership::define_root_class;
use crate::checksum::mix_values;
use crate::havlak::driver::{ControlFlowGraph, UNVISITED};
use crate::havlak::input::EdgeList;

define_root_class! {
    pub struct Block {
        pub id: u32,
        #[slot(default = UNVISITED)]
        pub number: u32,
        #[slot(default)]
        pub predecessors: Vec<Shared<Block>>,
        #[slot(default)]
        pub successors: Vec<Shared<Block>>,
    }
}

// A block's node in the depth-first spanning tree, and in the union-find forest.
define_root_class! {
    pub struct Node {
        pub block: Shared<Block>,
        pub number: u32,
        #[slot(default)]
        pub last_descendant: u32,
        #[slot(default)]
        pub back_predecessors: Vec<u32>,
        #[slot(default)]
        pub other_predecessors: Vec<u32>,
        #[slot(default)]
        pub representative: Option<Shared<Node>>,
        #[slot(default)]
        pub headed_loop: Option<Shared<Loop>>,
        #[slot(default)]
        pub is_in_body: bool,
    }
}

define_root_class! {
    pub struct Loop {
        pub blocks: Vec<Shared<Block>>,
        pub is_reducible: bool,
        #[slot(default)]
        pub parent: Weak<Loop>,
        #[slot(default)]
        pub children: Vec<Shared<Loop>>,
    }
}

pub struct Graph {
    blocks: Vec<Shared<Block>>,
}

impl ControlFlowGraph for Graph {
    fn from_edges(input: &EdgeList) -> Self {
        let blocks: Vec<Shared<Block>> = (0..input.block_count)
            .map(|id| make!(shared Block { id: id as u32 }))
            .collect();
        for &(source, target) in &input.edges {
            blocks[source]
                .write()
                .successors_mut()
                .push(blocks[target].clone());
            blocks[target]
                .write()
                .predecessors_mut()
                .push(blocks[source].clone());
        }
        Self { blocks }
    }

    fn analyze_loops(&mut self, checksum: u64) -> u64 {
        for block in &self.blocks {
            block.write().set_number(UNVISITED);
        }
        let mut nodes = Vec::with_capacity(self.blocks.len());
        number_blocks(&self.blocks[0], &mut nodes);
        for node in &nodes {
            classify_edges(&mut node.write());
        }
        let mut body = Vec::new();
        let loops: Vec<_> = nodes
            .iter()
            .rev()
            .filter_map(|header| find_loop(header, &nodes, &mut body))
            .collect();
        loops
            .iter()
            .filter(|root| root.read().parent().upgrade().is_none())
            .fold(checksum, |checksum, root| {
                hash_loop(&root.read(), 0, checksum)
            })
    }
}

impl Drop for Graph {
    /// Removes the edges, which form reference cycles.
    fn drop(&mut self) {
        for block in &self.blocks {
            let mut block = block.write();
            block.predecessors_mut().clear();
            block.successors_mut().clear();
        }
    }
}

/// Appends a node for each unvisited block that is reachable from `block`, in preorder.
fn number_blocks(block: &Shared<Block>, nodes: &mut Vec<Shared<Node>>) {
    let number = nodes.len() as u32;
    block.write().set_number(number);
    nodes.push(make!(shared Node { block: block.clone(), number }));
    for successor in block.read().successors() {
        if *successor.read().number() == UNVISITED {
            number_blocks(successor, nodes);
        }
    }
    nodes[number as usize]
        .write()
        .set_last_descendant(nodes.len() as u32 - 1);
}

#[fields]
fn classify_edges(node: &mut Node) {
    for predecessor in node.block.read().predecessors() {
        let number = *predecessor.read().number();
        if (node.number..=node.last_descendant).contains(&number) {
            node.back_predecessors.push(number);
        } else {
            node.other_predecessors.push(number);
        }
    }
}

/// Returns the representative of the set that contains `node`, and compresses the path to it.
fn find_set(node: &Shared<Node>) -> Shared<Node> {
    let root = match node.read().representative() {
        Some(parent) => find_set(parent),
        None => return node.clone(),
    };
    node.write().set_representative(Some(root.clone()));
    root
}

fn add_to_body(node: Shared<Node>, header: &Shared<Node>, body: &mut Vec<Shared<Node>>) {
    if !Shared::ptr_eq(&node, header) && !*node.read().is_in_body() {
        node.write().set_is_in_body(true);
        body.push(node);
    }
}

/// Returns the loop that starts at `header`, if any. `body` is an empty scratch buffer.
fn find_loop(
    header: &Shared<Node>,
    nodes: &[Shared<Node>],
    body: &mut Vec<Shared<Node>>,
) -> Option<Shared<Loop>> {
    let (descendants, header_block) = {
        let node = header.read();
        if node.back_predecessors().is_empty() {
            return None;
        }
        for &number in node.back_predecessors() {
            add_to_body(find_set(&nodes[number as usize]), header, body);
        }
        (
            *node.number()..=*node.last_descendant(),
            node.block().clone(),
        )
    };

    let mut is_reducible = true;
    let mut body_index = 0;
    while let Some(member) = body.get(body_index).cloned() {
        body_index += 1;
        for &number in member.read().other_predecessors() {
            let source = find_set(&nodes[number as usize]);
            let source_number = *source.read().number();
            if descendants.contains(&source_number) {
                add_to_body(source, header, body);
            } else {
                is_reducible = false;
                header.write().other_predecessors_mut().push(source_number);
            }
        }
    }

    let new_loop = make!(shared Loop { blocks: vec![header_block], is_reducible });
    let mut outer_loop = new_loop.write();
    for member in body.drain(..) {
        let mut member = member.write();
        member.set_representative(Some(header.clone()));
        if let Some(inner_loop) = member.headed_loop() {
            inner_loop.write().set_parent(Shared::downgrade(&new_loop));
            outer_loop.children_mut().push(inner_loop.clone());
        } else {
            outer_loop.blocks_mut().push(member.block().clone());
        }
    }
    drop(outer_loop);
    header.write().set_headed_loop(Some(new_loop.clone()));
    Some(new_loop)
}

#[fields]
fn hash_loop(current_loop: &Loop, depth: u32, checksum: u64) -> u64 {
    let mut checksum = mix_values(checksum, [depth, u32::from(current_loop.is_reducible)]);
    for block in &current_loop.blocks {
        checksum = mix_values(checksum, [*block.read().id()]);
    }
    for child in &current_loop.children {
        checksum = hash_loop(&child.read(), depth + 1, checksum);
    }
    checksum
}

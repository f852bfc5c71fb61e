//! Havlak with reference-counted structs.

use super::ownership::{Counted, Handle, WeakHandle, create_handle};
use crate::checksum::mix_values;
use crate::havlak::driver::{ControlFlowGraph, UNVISITED};
use crate::havlak::input::EdgeList;

struct Block {
    id: u32,
    number: u32,
    predecessors: Vec<Handle<Block>>,
    successors: Vec<Handle<Block>>,
}

/// A block's node in the depth-first spanning tree, and in the union-find forest.
struct Node {
    block: Handle<Block>,
    number: u32,
    last_descendant: u32,
    back_predecessors: Vec<u32>,
    other_predecessors: Vec<u32>,
    representative: Option<Handle<Node>>,
    headed_loop: Option<Handle<Loop>>,
    is_in_body: bool,
}

struct Loop {
    blocks: Vec<Handle<Block>>,
    is_reducible: bool,
    parent: WeakHandle<Loop>,
    children: Vec<Handle<Loop>>,
}

pub struct Graph {
    blocks: Vec<Handle<Block>>,
}

impl ControlFlowGraph for Graph {
    fn from_edges(input: &EdgeList) -> Self {
        let blocks: Vec<_> = (0..input.block_count)
            .map(|id| {
                create_handle(Block {
                    id: id as u32,
                    number: UNVISITED,
                    predecessors: Vec::new(),
                    successors: Vec::new(),
                })
            })
            .collect();
        for &(source, target) in &input.edges {
            blocks[source]
                .borrow_mut()
                .successors
                .push(blocks[target].clone());
            blocks[target]
                .borrow_mut()
                .predecessors
                .push(blocks[source].clone());
        }
        Self { blocks }
    }

    fn analyze_loops(&mut self, checksum: u64) -> u64 {
        for block in &self.blocks {
            block.borrow_mut().number = UNVISITED;
        }
        let mut nodes = Vec::with_capacity(self.blocks.len());
        number_blocks(&self.blocks[0], &mut nodes);
        for node in &nodes {
            classify_edges(&mut node.borrow_mut());
        }
        let mut body = Vec::new();
        let loops: Vec<_> = nodes
            .iter()
            .rev()
            .filter_map(|header| find_loop(header, &nodes, &mut body))
            .collect();
        loops
            .iter()
            .filter(|root| root.borrow().parent.upgrade().is_none())
            .fold(checksum, |checksum, root| {
                hash_loop(&root.borrow(), 0, checksum)
            })
    }
}

impl Drop for Graph {
    /// Removes the edges, which form reference cycles.
    fn drop(&mut self) {
        for block in &self.blocks {
            let mut block = block.borrow_mut();
            block.predecessors.clear();
            block.successors.clear();
        }
    }
}

/// Appends a node for each unvisited block that is reachable from `block`, in preorder.
fn number_blocks(block: &Handle<Block>, nodes: &mut Vec<Handle<Node>>) {
    let number = nodes.len() as u32;
    block.borrow_mut().number = number;
    nodes.push(create_handle(Node {
        block: block.clone(),
        number,
        last_descendant: 0,
        back_predecessors: Vec::new(),
        other_predecessors: Vec::new(),
        representative: None,
        headed_loop: None,
        is_in_body: false,
    }));
    for successor in &block.borrow().successors {
        if successor.borrow().number == UNVISITED {
            number_blocks(successor, nodes);
        }
    }
    nodes[number as usize].borrow_mut().last_descendant = nodes.len() as u32 - 1;
}

fn classify_edges(node: &mut Node) {
    for predecessor in &node.block.borrow().predecessors {
        let number = predecessor.borrow().number;
        if (node.number..=node.last_descendant).contains(&number) {
            node.back_predecessors.push(number);
        } else {
            node.other_predecessors.push(number);
        }
    }
}

/// Returns the representative of the set that contains `node`, and compresses the path to it.
fn find_set(node: &Handle<Node>) -> Handle<Node> {
    let root = match &node.borrow().representative {
        Some(parent) => find_set(parent),
        None => return node.clone(),
    };
    node.borrow_mut().representative = Some(root.clone());
    root
}

fn add_to_body(node: Handle<Node>, header: &Handle<Node>, body: &mut Vec<Handle<Node>>) {
    if !Counted::ptr_eq(&node, header) && !node.borrow().is_in_body {
        node.borrow_mut().is_in_body = true;
        body.push(node);
    }
}

/// Returns the loop that starts at `header`, if any. `body` is an empty scratch buffer.
fn find_loop(
    header: &Handle<Node>,
    nodes: &[Handle<Node>],
    body: &mut Vec<Handle<Node>>,
) -> Option<Handle<Loop>> {
    let (descendants, header_block) = {
        let node = header.borrow();
        if node.back_predecessors.is_empty() {
            return None;
        }
        for &number in &node.back_predecessors {
            add_to_body(find_set(&nodes[number as usize]), header, body);
        }
        (node.number..=node.last_descendant, node.block.clone())
    };

    let mut is_reducible = true;
    let mut body_index = 0;
    while let Some(member) = body.get(body_index).cloned() {
        body_index += 1;
        for &number in &member.borrow().other_predecessors {
            let source = find_set(&nodes[number as usize]);
            let source_number = source.borrow().number;
            if descendants.contains(&source_number) {
                add_to_body(source, header, body);
            } else {
                is_reducible = false;
                header.borrow_mut().other_predecessors.push(source_number);
            }
        }
    }

    let new_loop = create_handle(Loop {
        blocks: vec![header_block],
        is_reducible,
        parent: WeakHandle::new(),
        children: Vec::new(),
    });
    let mut outer_loop = new_loop.borrow_mut();
    for member in body.drain(..) {
        let mut member = member.borrow_mut();
        member.representative = Some(header.clone());
        if let Some(inner_loop) = &member.headed_loop {
            inner_loop.borrow_mut().parent = Counted::downgrade(&new_loop);
            outer_loop.children.push(inner_loop.clone());
        } else {
            outer_loop.blocks.push(member.block.clone());
        }
    }
    drop(outer_loop);
    header.borrow_mut().headed_loop = Some(new_loop.clone());
    Some(new_loop)
}

fn hash_loop(current_loop: &Loop, depth: u32, checksum: u64) -> u64 {
    let mut checksum = mix_values(checksum, [depth, u32::from(current_loop.is_reducible)]);
    for block in &current_loop.blocks {
        checksum = mix_values(checksum, [block.borrow().id]);
    }
    for child in &current_loop.children {
        checksum = hash_loop(&child.borrow(), depth + 1, checksum);
    }
    checksum
}

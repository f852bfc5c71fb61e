//! Havlak with vectors and indices. A node's index is its preorder number.

use super::driver::{ControlFlowGraph, UNVISITED};
use super::input::EdgeList;
use crate::checksum::mix_values;

struct Block {
    id: u32,
    node: u32,
    predecessors: Vec<u32>,
    successors: Vec<u32>,
}

/// A block's node in the depth-first spanning tree, and in the union-find forest.
#[derive(Default)]
struct Node {
    block: u32,
    last_descendant: u32,
    back_predecessors: Vec<u32>,
    other_predecessors: Vec<u32>,
    representative: Option<u32>,
    headed_loop: Option<u32>,
    is_in_body: bool,
}

struct Loop {
    blocks: Vec<u32>,
    is_reducible: bool,
    parent: Option<u32>,
    children: Vec<u32>,
}

pub struct Graph {
    blocks: Vec<Block>,
}

impl ControlFlowGraph for Graph {
    fn from_edges(input: &EdgeList) -> Self {
        let mut blocks: Vec<_> = (0..input.block_count)
            .map(|id| Block {
                id: id as u32,
                node: UNVISITED,
                predecessors: Vec::new(),
                successors: Vec::new(),
            })
            .collect();
        for &(source, target) in &input.edges {
            blocks[source].successors.push(target as u32);
            blocks[target].predecessors.push(source as u32);
        }
        Self { blocks }
    }

    fn analyze_loops(&mut self, checksum: u64) -> u64 {
        for block in &mut self.blocks {
            block.node = UNVISITED;
        }
        let mut analysis = Analysis {
            nodes: Vec::with_capacity(self.blocks.len()),
            blocks: &mut self.blocks,
            loops: Vec::new(),
            body: Vec::new(),
        };
        analysis.number_blocks(0);
        let node_count = analysis.nodes.len() as u32;
        for node in 0..node_count {
            analysis.classify_edges(node);
        }
        for header in (0..node_count).rev() {
            analysis.find_loop(header);
        }
        let roots = analysis.loops.iter().filter(|root| root.parent.is_none());
        roots.fold(checksum, |checksum, root| {
            analysis.hash_loop(root, 0, checksum)
        })
    }
}

struct Analysis<'a> {
    blocks: &'a mut [Block],
    nodes: Vec<Node>,
    loops: Vec<Loop>,
    /// The nodes of the loop that `find_loop` is collecting.
    body: Vec<u32>,
}

impl Analysis<'_> {
    /// Appends a node for each unvisited block that is reachable from `block`, in preorder.
    fn number_blocks(&mut self, block: u32) {
        let node = self.nodes.len();
        self.nodes.push(Node {
            block,
            ..Node::default()
        });
        self.blocks[block as usize].node = node as u32;
        for edge_index in 0..self.blocks[block as usize].successors.len() {
            let successor = self.blocks[block as usize].successors[edge_index];
            if self.blocks[successor as usize].node == UNVISITED {
                self.number_blocks(successor);
            }
        }
        self.nodes[node].last_descendant = self.nodes.len() as u32 - 1;
    }

    fn classify_edges(&mut self, index: u32) {
        let node = &mut self.nodes[index as usize];
        for &predecessor in &self.blocks[node.block as usize].predecessors {
            let source = self.blocks[predecessor as usize].node;
            if (index..=node.last_descendant).contains(&source) {
                node.back_predecessors.push(source);
            } else {
                node.other_predecessors.push(source);
            }
        }
    }

    /// Returns the representative of the set that contains `node`, and compresses the path to it.
    fn find_set(&mut self, node: u32) -> u32 {
        let Some(parent) = self.nodes[node as usize].representative else {
            return node;
        };
        let root = self.find_set(parent);
        self.nodes[node as usize].representative = Some(root);
        root
    }

    fn add_to_body(&mut self, index: u32, header: u32) {
        let node = &mut self.nodes[index as usize];
        if index != header && !node.is_in_body {
            node.is_in_body = true;
            self.body.push(index);
        }
    }

    /// Appends the loop that starts at `header`, if any.
    fn find_loop(&mut self, header: u32) {
        let node = &self.nodes[header as usize];
        let back_edge_count = node.back_predecessors.len();
        if back_edge_count == 0 {
            return;
        }
        let descendants = header..=node.last_descendant;
        let header_block = node.block;
        for edge_index in 0..back_edge_count {
            let source = self.find_set(self.nodes[header as usize].back_predecessors[edge_index]);
            self.add_to_body(source, header);
        }

        let mut is_reducible = true;
        let mut body_index = 0;
        while let Some(&member) = self.body.get(body_index) {
            body_index += 1;
            for edge_index in 0..self.nodes[member as usize].other_predecessors.len() {
                let source =
                    self.find_set(self.nodes[member as usize].other_predecessors[edge_index]);
                if descendants.contains(&source) {
                    self.add_to_body(source, header);
                } else {
                    is_reducible = false;
                    self.nodes[header as usize].other_predecessors.push(source);
                }
            }
        }

        let loop_index = self.loops.len() as u32;
        let mut new_loop = Loop {
            blocks: vec![header_block],
            is_reducible,
            parent: None,
            children: Vec::new(),
        };
        for member in self.body.drain(..) {
            let member = &mut self.nodes[member as usize];
            member.representative = Some(header);
            if let Some(inner_loop) = member.headed_loop {
                self.loops[inner_loop as usize].parent = Some(loop_index);
                new_loop.children.push(inner_loop);
            } else {
                new_loop.blocks.push(member.block);
            }
        }
        self.loops.push(new_loop);
        self.nodes[header as usize].headed_loop = Some(loop_index);
    }

    fn hash_loop(&self, current_loop: &Loop, depth: u32, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [depth, u32::from(current_loop.is_reducible)]);
        for &block in &current_loop.blocks {
            checksum = mix_values(checksum, [self.blocks[block as usize].id]);
        }
        for &child in &current_loop.children {
            checksum = self.hash_loop(&self.loops[child as usize], depth + 1, checksum);
        }
        checksum
    }
}

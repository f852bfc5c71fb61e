//! Havlak with classes in pools.

use fixed_class::{Key, Pool, prelude::*};

use super::driver::ControlFlowGraph;
use super::input::EdgeList;
use crate::checksum::mix_values;

#[class]
pub struct Block {
    pub id: u32,
    #[slot(default)]
    pub node: Option<Key<Node>>,
    #[slot(default)]
    pub predecessors: Vec<Key<Block>>,
    #[slot(default)]
    pub successors: Vec<Key<Block>>,
}

/// A block's node in the depth-first spanning tree, and in the union-find forest.
#[class]
pub struct Node {
    pub block: Key<Block>,
    pub number: u32,
    #[slot(default)]
    pub last_descendant: u32,
    #[slot(default)]
    pub back_predecessors: Vec<Key<Node>>,
    #[slot(default)]
    pub other_predecessors: Vec<Key<Node>>,
    #[slot(default)]
    pub representative: Option<Key<Node>>,
    #[slot(default)]
    pub headed_loop: Option<Key<Loop>>,
    #[slot(default)]
    pub is_in_body: bool,
}

#[class]
pub struct Loop {
    pub blocks: Vec<Key<Block>>,
    pub is_reducible: bool,
    #[slot(default)]
    pub parent: Option<Key<Loop>>,
    #[slot(default)]
    pub children: Vec<Key<Loop>>,
}

pub struct Graph {
    blocks: Pool<Block>,
    entry: Key<Block>,
}

impl ControlFlowGraph for Graph {
    fn from_edges(input: &EdgeList) -> Self {
        let mut blocks = Pool::<Block>::with_capacity(input.block_count);
        let keys: Vec<_> = (0..input.block_count)
            .map(|id| blocks.insert(Block::inline(id as u32)))
            .collect();
        for &(source, target) in &input.edges {
            blocks[keys[source]].successors_mut().push(keys[target]);
            blocks[keys[target]].predecessors_mut().push(keys[source]);
        }
        Self {
            blocks,
            entry: keys[0],
        }
    }

    fn analyze_loops(&mut self, checksum: u64) -> u64 {
        for block in self.blocks.values_mut() {
            block.set_node(None);
        }
        let mut analysis = Analysis {
            nodes: Pool::with_capacity(self.blocks.len()),
            blocks: &mut self.blocks,
            loops: Pool::new(),
            body: Vec::new(),
        };
        analysis.number_blocks(self.entry);
        let preorder: Vec<_> = analysis.nodes.keys().collect();
        for &node in &preorder {
            analysis.classify_edges(node);
        }
        for &header in preorder.iter().rev() {
            analysis.find_loop(header);
        }
        let roots = analysis
            .loops
            .values()
            .filter(|root| root.parent().is_none());
        roots.fold(checksum, |checksum, root| {
            analysis.hash_loop(root, 0, checksum)
        })
    }
}

struct Analysis<'a> {
    blocks: &'a mut Pool<Block>,
    nodes: Pool<Node>,
    loops: Pool<Loop>,
    /// The nodes of the loop that `find_loop` is collecting.
    body: Vec<Key<Node>>,
}

impl Analysis<'_> {
    /// Inserts a node for each unvisited block that is reachable from `block`, in preorder.
    fn number_blocks(&mut self, block: Key<Block>) {
        let node = self
            .nodes
            .insert(Node::inline(block, self.nodes.len() as u32));
        self.blocks[block].set_node(Some(node));
        for edge_index in 0..self.blocks[block].successors().len() {
            let successor = self.blocks[block].successors()[edge_index];
            if self.blocks[successor].node().is_none() {
                self.number_blocks(successor);
            }
        }
        let last_descendant = self.nodes.len() as u32 - 1;
        self.nodes[node].set_last_descendant(last_descendant);
    }

    fn classify_edges(&mut self, key: Key<Node>) {
        let node = &self.nodes[key];
        let descendants = *node.number()..=*node.last_descendant();
        for &predecessor in self.blocks[*node.block()].predecessors() {
            let source = self.blocks[predecessor]
                .node()
                .expect("every block is reachable");
            if descendants.contains(self.nodes[source].number()) {
                self.nodes[key].back_predecessors_mut().push(source);
            } else {
                self.nodes[key].other_predecessors_mut().push(source);
            }
        }
    }

    /// Returns the representative of the set that contains `node`, and compresses the path to it.
    fn find_set(&mut self, node: Key<Node>) -> Key<Node> {
        let Some(parent) = *self.nodes[node].representative() else {
            return node;
        };
        let root = self.find_set(parent);
        self.nodes[node].set_representative(Some(root));
        root
    }

    fn add_to_body(&mut self, key: Key<Node>, header: Key<Node>) {
        let node = &mut self.nodes[key];
        if key != header && !*node.is_in_body() {
            node.set_is_in_body(true);
            self.body.push(key);
        }
    }

    /// Inserts the loop that starts at `header`, if any.
    fn find_loop(&mut self, header: Key<Node>) {
        let node = &self.nodes[header];
        let back_edge_count = node.back_predecessors().len();
        if back_edge_count == 0 {
            return;
        }
        let descendants = *node.number()..=*node.last_descendant();
        let header_block = *node.block();
        for edge_index in 0..back_edge_count {
            let source = self.find_set(self.nodes[header].back_predecessors()[edge_index]);
            self.add_to_body(source, header);
        }

        let mut is_reducible = true;
        let mut body_index = 0;
        while let Some(&member) = self.body.get(body_index) {
            body_index += 1;
            for edge_index in 0..self.nodes[member].other_predecessors().len() {
                let source = self.find_set(self.nodes[member].other_predecessors()[edge_index]);
                if descendants.contains(self.nodes[source].number()) {
                    self.add_to_body(source, header);
                } else {
                    is_reducible = false;
                    self.nodes[header].other_predecessors_mut().push(source);
                }
            }
        }

        let new_loop = self
            .loops
            .insert(Loop::inline(vec![header_block], is_reducible));
        for member in self.body.drain(..) {
            let member = &mut self.nodes[member];
            member.set_representative(Some(header));
            if let Some(inner_loop) = *member.headed_loop() {
                self.loops[inner_loop].set_parent(Some(new_loop));
                self.loops[new_loop].children_mut().push(inner_loop);
            } else {
                self.loops[new_loop].blocks_mut().push(*member.block());
            }
        }
        self.nodes[header].set_headed_loop(Some(new_loop));
    }

    fn hash_loop(&self, current_loop: &Loop, depth: u32, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [depth, u32::from(*current_loop.is_reducible())]);
        for &block in current_loop.blocks() {
            checksum = mix_values(checksum, [*self.blocks[block].id()]);
        }
        for &child in current_loop.children() {
            checksum = self.hash_loop(&self.loops[child], depth + 1, checksum);
        }
        checksum
    }
}

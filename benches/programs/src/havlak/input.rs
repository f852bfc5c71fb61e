//! Generates a control-flow graph of nested branches and loops.

use crate::random::Random;

const NESTING_DEPTH: u32 = 4;

/// A graph in which every block is reachable from block 0.
pub struct EdgeList {
    pub block_count: usize,
    /// The indices of each edge's source and target blocks.
    pub edges: Vec<(usize, usize)>,
}

/// Returns a graph in which block 0 branches to `region_count` regions, which all end at block 1.
pub fn generate_graph(region_count: usize) -> EdgeList {
    let mut graph = EdgeList {
        block_count: 2,
        edges: vec![(0, 1)],
    };
    let mut random = Random::new(1);
    for _ in 0..region_count {
        let last_block = graph.append_region(0, NESTING_DEPTH, &mut random);
        graph.edges.push((last_block, 1));
    }
    graph
}

impl EdgeList {
    fn append_block(&mut self, predecessor: usize) -> usize {
        let block = self.block_count;
        self.block_count += 1;
        self.edges.push((predecessor, block));
        block
    }

    /// Appends a region of `depth` nesting levels to `predecessor`, and returns its last block.
    fn append_region(&mut self, predecessor: usize, depth: u32, random: &mut Random) -> usize {
        let header = self.append_block(predecessor);
        if depth == 0 {
            if random.generate_below(8) == 0 {
                self.edges.push((header, header));
            }
            return header;
        }
        let first_end = self.append_region(header, depth - 1, random);
        let shape = random.generate_below(16);
        let is_branch = shape < 6;
        let second_start = if is_branch { header } else { first_end };
        let second_end = self.append_region(second_start, depth - 1, random);
        let exit = self.append_block(second_end);
        self.edges.push(if is_branch {
            (first_end, exit)
        } else {
            (second_end, header)
        });
        if shape == 15 {
            // A second entry makes the loop irreducible.
            self.edges.push((predecessor, second_end));
        }
        exit
    }
}

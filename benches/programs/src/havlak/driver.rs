//! Builds a graph, and analyses it repeatedly.

use super::input::{EdgeList, generate_graph};

const ANALYSIS_COUNT: usize = 10;

/// The preorder number of a block that the depth-first search has not visited.
pub const UNVISITED: u32 = u32::MAX;

pub trait ControlFlowGraph {
    fn from_edges(input: &EdgeList) -> Self;

    /// Builds the forest of the graph's loops, and returns `checksum` updated with that forest.
    fn analyze_loops(&mut self, checksum: u64) -> u64;
}

pub fn run_program<G: ControlFlowGraph>(region_count: usize) -> u64 {
    let mut graph = G::from_edges(&generate_graph(region_count));
    (0..ANALYSIS_COUNT).fold(0, |checksum, _| graph.analyze_loops(checksum))
}

//! Arbitrary graphs: an acyclic one, and then edges that go backwards.
//!
//! Once the fuel is spent, each branch on a cycle heads for the nearest return, so they terminate.

use std::collections::VecDeque;

use crate::graph::{BlockId, ENTRY, Edges, Graph, Steering, Terminator, Tree};
use crate::random::Random;

/// A graph of about that many blocks, two at least.
pub fn graph(random: &mut Random, blocks: usize) -> Graph {
    let mut graph = acyclic(random, blocks);
    add_back_edges(&mut graph, random);
    if random.one_in(6) {
        let (stray, target) = (graph.add(), random.within(1..=blocks - 1));
        graph.nodes[stray].targets.push(target);
    }
    for node in &mut graph.nodes {
        random.shuffle(&mut node.targets);
        node.terminator = match node.targets.len() {
            0 => Terminator::Return,
            _ if random.one_in(12) => Terminator::Switch,
            1 => Terminator::Branch,
            2 => Terminator::Conditional,
            _ => Terminator::Switch,
        };
    }
    steer_out_of_cycles(&mut graph);
    graph
}

fn acyclic(random: &mut Random, blocks: usize) -> Graph {
    let mut graph = Graph::default();
    graph.add();
    for _ in 1..blocks {
        let block = graph.add();
        let parent = block.saturating_sub(random.pick(&[1, 1, 1, 2, 2, 3]));
        graph.nodes[parent].targets.push(block);
    }
    for block in 0..blocks - 1 {
        let targets = &mut graph.nodes[block].targets;
        let is_joined = if targets.is_empty() { !random.one_in(10) } else { random.one_in(4) };
        if is_joined {
            let reach = random.pick(&[2, 3, 4, blocks]);
            targets.push(random.within(block + 1..=(block + reach).min(blocks - 1)));
        }
    }
    graph
}

fn add_back_edges(graph: &mut Graph, random: &mut Random) {
    let tree = Tree::new(graph);
    let stays_reducible = random.one_in(3);
    let odds = random.within(2..=4);
    for block in 1..graph.nodes.len() {
        while !graph.nodes[block].targets.is_empty() && random.one_in(odds) {
            let mut candidates: Vec<BlockId> = if stays_reducible || random.one_in(3) {
                tree.ancestors(block).filter(|&above| above != ENTRY).collect()
            } else {
                (1..=block).rev().collect()
            };
            // Short edges make cycles that nest inside those of long ones.
            candidates.truncate(random.pick(&[3, 5, usize::MAX]));
            let mut target = random.pick(&candidates);
            if random.one_in(3) {
                let latch = graph.add();
                graph.nodes[latch].targets.push(target);
                target = latch;
            }
            graph.nodes[block].targets.push(target);
            if !random.one_in(3) {
                break;
            }
        }
    }
}

/// Searches backwards from the returns, so a block is first found from its best target.
fn steer_out_of_cycles(graph: &mut Graph) {
    let predecessors = graph.predecessors(Edges::Branches);
    let mut found: Vec<bool> = graph.nodes.iter().map(|node| node.targets.is_empty()).collect();
    let mut queue: VecDeque<BlockId> = (0..found.len()).filter(|&block| found[block]).collect();
    while let Some(target) = queue.pop_front() {
        for &block in &predecessors[target] {
            if std::mem::replace(&mut found[block], true) {
                continue;
            }
            queue.push_back(block);
            let reached = graph.reverse_postorder(block, Edges::Branches);
            let is_on_cycle = predecessors[block].iter().any(|from| reached.contains(from));
            if is_on_cycle && graph.nodes[block].targets.len() > 1 {
                graph.nodes[block].steering = Some((target, Steering::OutOfFuel));
            }
        }
    }
}

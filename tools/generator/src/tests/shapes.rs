//! The hard cases of control flow come up often, so that a few hundred seeds meet them all.

use spirv::Op;

use crate::fill;
use crate::graph::{BlockId, Edges, Terminator, Tree};
use crate::model::{Flavor, Function, Phi};
use crate::random::Random;

type Shape = fn(&Function, &Tree, BlockId) -> bool;

/// How many of the first hundred programs have a block of that shape.
fn percentage(flavor: Flavor, shape: Shape) -> usize {
    let has_shape = |function: &Function| {
        let tree = Tree::new(&function.graph);
        (0..function.blocks.len()).any(|block| shape(function, &tree, block))
    };
    let modules = (0..100).map(|seed| fill::module(flavor, &mut Random::new(seed)));
    modules.filter(|module| module.functions.iter().any(has_shape)).count()
}

fn is_nested_loop(function: &Function, tree: &Tree, block: BlockId) -> bool {
    let nodes = &function.graph.nodes;
    let holds_block = |&header: &BlockId| {
        nodes[header].continue_target.is_some()
            && nodes[header].merge.is_some_and(|merge| !tree.dominates(merge, block))
    };
    holds_block(&block) && tree.ancestors(block).filter(holds_block).count() > 1
}

fn has_fallthrough(function: &Function, _: &Tree, block: BlockId) -> bool {
    let node = &function.graph.nodes[block];
    let predecessors = function.graph.predecessors(Edges::Branches);
    let is_fallen_into = |&case: &BlockId| Some(case) != node.merge && predecessors[case].len() > 1;
    node.terminator == Terminator::Switch && node.targets.iter().any(is_fallen_into)
}

fn is_early_return(function: &Function, tree: &Tree, block: BlockId) -> bool {
    let returns = |at: BlockId| {
        tree.reachable[at] && function.graph.nodes[at].terminator == Terminator::Return
    };
    returns(block) && (0..block).any(returns)
}

fn has_swapping_phis(function: &Function, _: &Tree, block: BlockId) -> bool {
    let phis = &function.blocks[block].phis;
    let takes = |phi: &Phi, other: &Phi| {
        phi.result != other.result && phi.incoming.iter().any(|&(_, value)| value == other.result)
    };
    phis.iter().any(|a| phis.iter().any(|b| takes(a, b) && takes(b, a)))
}

fn has_call(function: &Function, _: &Tree, block: BlockId) -> bool {
    function.blocks[block].body.iter().any(|instruction| instruction.op == Op::FunctionCall)
}

fn is_dead_code(function: &Function, tree: &Tree, block: BlockId) -> bool {
    !tree.reachable[block] && !function.blocks[block].body.is_empty()
}

/// An edge goes backwards to a block that does not dominate it.
fn is_irreducible(function: &Function, tree: &Tree, block: BlockId) -> bool {
    let enters_cycle =
        |&to: &BlockId| tree.rank[to] <= tree.rank[block] && !tree.dominates(to, block);
    tree.reachable[block] && function.graph.nodes[block].targets.iter().any(enters_cycle)
}

#[test]
fn shaders_often_have_each_hard_shape() {
    for (name, shape) in [
        ("nested loop", is_nested_loop as Shape),
        ("fallthrough", has_fallthrough),
        ("early return", is_early_return),
        ("swapping phis", has_swapping_phis),
        ("call", has_call),
        ("dead code", is_dead_code),
    ] {
        let found = percentage(Flavor::Shader, shape);
        assert!(found >= 20, "{name}: {found}%");
    }
}

#[test]
fn shaders_are_never_irreducible() {
    assert_eq!(percentage(Flavor::Shader, is_irreducible), 0);
}

#[test]
fn kernels_are_often_irreducible_and_often_not() {
    let found = percentage(Flavor::Kernel, is_irreducible);
    assert!((25..=75).contains(&found), "{found}%");
}

#[test]
fn kernels_declare_no_structure() {
    let has_merge: Shape = |function, _, block| function.graph.nodes[block].merge.is_some();
    assert_eq!(percentage(Flavor::Kernel, has_merge), 0);
}

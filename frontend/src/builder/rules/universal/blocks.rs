//! The rules of control flow that translation has no need of: those of blocks that no branch
//! reaches, of loop controls, and of maximal reconvergence.

use hashbrown::HashSet;
use smallvec::SmallVec;
use spirv::LoopControl;

use crate::builder::rules::survey::prelude::*;

const BRANCHES: &[Spv] = &[Spv::Branch, Spv::BranchConditional, Spv::Switch];

struct Block<'s, 'w> {
    label: &'s Inst<'w>,
    merge: Option<&'s Inst<'w>>,
    terminator: &'s Inst<'w>,
    /// The places of the blocks that it branches to, each once.
    targets: SmallVec<[usize; 2]>,
    /// The places of its merge block and continue target.
    ends: SmallVec<[usize; 2]>,
    predecessors: u32,
    /// A merge instruction or a switch names it.
    is_declared: bool,
    is_reached: bool,
    back_edges: u32,
}

impl Block<'_, '_> {
    fn is_loop(&self) -> bool {
        self.merge.is_some_and(|merge| merge.op == Spv::LoopMerge)
    }
}

pub fn check(s: &Survey<'_>) {
    s.each(&[Spv::LoopMerge]).for_each(|merge| loop_control(s, merge));
    let may_reconverge = s.has_extension("SPV_KHR_maximal_reconvergence");
    if !s.has(Capability::Shader) || !may_reconverge && !may_have_unreached_branch(s) {
        return;
    }
    let mut blocks = Vec::new();
    for function in s.each(&[Spv::Function]) {
        read_blocks(s, s.function_around(function), &mut blocks);
        if blocks.iter().any(|block| !block.is_reached && !block.targets.is_empty()) {
            unreached_branches(s, &mut blocks);
        }
        let asks = |entry| s.mode(entry, ExecutionMode::MaximallyReconvergesKHR).is_some();
        if may_reconverge && s.entry_points_running(function).any(asks) {
            blocks.iter().for_each(|block| reconvergence(s, block));
        }
    }
}

fn loop_control(s: &Survey<'_>, merge: &Inst<'_>) {
    let control = LoopControl::from_bits_retain(merge.arg(2));
    let unrolls = LoopControl::UNROLL | LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT;
    let is_mixed = control.contains(LoopControl::DONT_UNROLL) && control.intersects(unrolls);
    require!(s, merge, !is_mixed, "DontUnroll excludes Unroll, PeelCount and PartialCount");
    if control.contains(LoopControl::ITERATION_MULTIPLE) {
        let earlier = LoopControl::DEPENDENCY_LENGTH
            | LoopControl::MIN_ITERATIONS
            | LoopControl::MAX_ITERATIONS;
        let multiple = merge.arg(3 + (control & earlier).bits().count_ones() as usize);
        require!(s, merge, multiple != 0, "IterationMultiple must be above 0");
    }
}

/// The labels that a terminator branches to.
fn labels<'w>(s: &Survey<'w>, terminator: &Inst<'w>) -> impl Iterator<Item = &'w Id> {
    let (operands, step) = match terminator.op {
        Spv::Branch => (terminator.args, 1),
        Spv::BranchConditional => (terminator.args.get(1..3).unwrap_or_default(), 1),
        Spv::Switch if s.type_of(terminator.arg(0)).is_int(64) => (terminator.args_from(1), 3),
        Spv::Switch => (terminator.args_from(1), 2),
        _ => (&[][..], 1),
    };
    operands.iter().step_by(step)
}

/// Whether some block, other than the first of a function, has no branch from an earlier one and
/// branches on. Few modules have such a block, and the others have no branch that is not reached.
fn may_have_unreached_branch(s: &Survey<'_>) -> bool {
    // A label takes two words.
    let slot = |inst: &Inst<'_>| inst.at as usize / 2;
    let mut is_entered = vec![false; s.insts.last().map_or(0, slot) + 1];
    for branch in s.each(BRANCHES) {
        for label in labels(s, branch).map(|&id| s.def(id)) {
            is_entered[slot(label)] |= label.at > branch.at;
        }
    }
    for function in s.each(&[Spv::Function]) {
        let first = s.function_around(function).iter().find(|it| it.op == Spv::Label);
        first.into_iter().for_each(|label| is_entered[slot(label)] = true);
    }
    s.each(&[Spv::Label]).filter(|label| !is_entered[slot(label)]).any(|label| {
        s.after(label)
            .iter()
            .take_while(|it| it.op != Spv::Label)
            .any(|it| BRANCHES.contains(&it.op))
    })
}

/// Blocks come after those that dominate them, so one pass finds nearly all that are reached. It
/// does no harm to check one that it misses.
fn read_blocks<'s, 'w>(s: &'s Survey<'w>, code: &'s [Inst<'w>], blocks: &mut Vec<Block<'s, 'w>>) {
    blocks.clear();
    let body = code.split_last().map_or(code, |(_end, body)| body);
    for insts in body.chunk_by(|_, next| next.op != Spv::Label).skip(1) {
        let mut ending = insts.iter().rev().filter(|it| !matches!(it.op, Spv::Line | Spv::NoLine));
        let (Some(label), Some(terminator)) = (insts.first(), ending.next()) else { continue };
        let merge =
            ending.next().filter(|it| matches!(it.op, Spv::LoopMerge | Spv::SelectionMerge));
        let (targets, ends, predecessors, is_declared, back_edges) = Default::default();
        let is_reached = blocks.is_empty();
        blocks.push(Block {
            label,
            merge,
            terminator,
            targets,
            ends,
            predecessors,
            is_declared,
            is_reached,
            back_edges,
        });
    }
    for from in 0..blocks.len() {
        let Block { merge, terminator, is_reached, .. } = blocks[from];
        let place_of = |id: &Id| blocks.binary_search_by_key(&s.def(*id).at, |it| it.label.at).ok();
        let mut targets: SmallVec<[usize; 2]> =
            labels(s, terminator).filter_map(place_of).collect();
        targets.sort_unstable();
        targets.dedup();
        let named = merge
            .iter()
            .flat_map(|it| it.args.iter().take(if it.op == Spv::LoopMerge { 2 } else { 1 }));
        let ends: SmallVec<[usize; 2]> = named.filter_map(place_of).collect();
        for &to in &targets {
            blocks[to].predecessors += 1;
            blocks[to].is_reached |= is_reached;
            blocks[to].is_declared |= terminator.op == Spv::Switch;
        }
        ends.iter().for_each(|&end| blocks[end].is_declared = true);
        (blocks[from].targets, blocks[from].ends) = (targets, ends);
    }
}

fn unreached_branches(s: &Survey<'_>, blocks: &mut [Block<'_, '_>]) {
    let mut merged = HashSet::new();
    for merge in blocks.iter().filter_map(|block| block.merge) {
        let id = merge.arg(0);
        require!(s, merge, merged.insert(id), "%{id} is already another header's merge block");
    }
    let in_structure = find_back_edges(s, blocks);
    for (place, block) in blocks.iter().enumerate() {
        let Block { terminator, merge, .. } = *block;
        require!(
            s,
            terminator,
            s.version < Version::new(1, 6) || !has_equal_targets(terminator),
            "from SPIR-V 1.6 on its two targets must differ"
        );
        if in_structure[place] {
            let has_one = !block.is_loop() || block.back_edges == 1;
            require!(
                s,
                terminator,
                has_one,
                "exactly one block must branch back to this loop's header"
            );
            let is_own = |&to: &usize| blocks[to].predecessors == 1 && !blocks[to].is_declared;
            let selects = terminator.op == Spv::Switch
                || block.targets.len() == 2 && block.targets.iter().all(is_own);
            require!(
                s,
                terminator,
                !selects || merge.is_some(),
                "it needs an OpSelectionMerge before it"
            );
        }
    }
}

/// A depth-first search, in which a header also leads to its merge block and continue target.
/// Gives the blocks that it so reaches from the first.
fn find_back_edges(s: &Survey<'_>, blocks: &mut [Block<'_, '_>]) -> Vec<bool> {
    let (mut is_seen, mut is_open) = (vec![false; blocks.len()], vec![false; blocks.len()]);
    let (mut in_structure, mut path) = (Vec::new(), Vec::new());
    for root in 0..blocks.len() {
        path.extend((!is_seen[root]).then_some((root, 0)));
        while let Some((from, edge)) = path.pop() {
            let Block { ref targets, ref ends, terminator, .. } = blocks[from];
            let (next, is_branch) =
                (ends.iter().chain(targets).nth(edge).copied(), edge >= ends.len());
            (is_seen[from], is_open[from]) = (true, next.is_some());
            let Some(to) = next else { continue };
            path.push((from, edge + 1));
            if !is_seen[to] {
                path.push((to, 0));
            } else if is_open[to] && is_branch {
                blocks[to].back_edges += 1;
                require!(
                    s,
                    terminator,
                    blocks[to].is_loop(),
                    "it can branch back only to a loop's header"
                );
            }
        }
        if root == 0 {
            in_structure.clone_from(&is_seen);
        }
    }
    in_structure
}

fn has_equal_targets(terminator: &Inst<'_>) -> bool {
    terminator.op == Spv::BranchConditional && terminator.arg(1) == terminator.arg(2)
}

fn reconvergence(s: &Survey<'_>, block: &Block<'_, '_>) {
    require!(
        s,
        block.terminator,
        !has_equal_targets(block.terminator),
        "with MaximallyReconvergesKHR its two targets must differ"
    );
    require!(
        s,
        block.label,
        block.predecessors <= 1 || block.is_declared || block.is_loop(),
        "with MaximallyReconvergesKHR paths can join only where a construct says"
    );
}

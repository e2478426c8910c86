//! Graphs that obey SPIR-V's rules for structured control flow.
//!
//! Every cycle passes a branch that leaves its loop after a few trips, so they terminate.

use crate::graph::{BlockId, ENTRY, Graph, Steering, Terminator};
use crate::random::Random;

const MAX_DEPTH: usize = 5;
const MAX_LOOP_DEPTH: usize = 3;

/// A graph of at most that many constructs.
pub fn graph(random: &mut Random, constructs: usize) -> Graph {
    let mut shaper = Shaper { random, graph: Graph::default(), budget: constructs };
    let mut block = shaper.graph.add();
    let scope = Scope { may_return: true, ..Scope::default() };
    while shaper.budget > 0 {
        let next = shaper.construct(block, scope);
        if shaper.ends_unreachable(next) {
            return shaper.graph;
        }
        block = next;
    }
    shaper.graph.terminate(block, Terminator::Return, &[]);
    shaper.graph
}

/// Where a block may branch to, other than onwards.
#[derive(Clone, Copy, Default)]
struct Scope {
    loop_merge: Option<BlockId>,
    continue_target: Option<BlockId>,
    switch_merge: Option<BlockId>,
    next_case: Option<BlockId>,
    selection_merge: Option<BlockId>,
    may_return: bool,
    depth: usize,
    loop_depth: usize,
}

impl Scope {
    fn exits(self) -> Vec<BlockId> {
        let Self { loop_merge, continue_target, switch_merge, next_case, .. } = self;
        let exits = [loop_merge, continue_target, switch_merge, next_case, self.selection_merge];
        exits.into_iter().flatten().collect()
    }

    /// The scope inside a selection or a switch.
    fn nested(self) -> Self {
        Self { selection_merge: None, next_case: None, depth: self.depth + 1, ..self }
    }

    /// The scope inside a continue construct, which only its back-edge block may leave.
    fn continuing(self) -> Self {
        Self { depth: self.depth + 1, loop_depth: self.loop_depth + 1, ..Self::default() }
    }
}

struct Shaper<'a> {
    random: &'a mut Random,
    graph: Graph,
    budget: usize,
}

impl Shaper<'_> {
    fn branch(&mut self, from: BlockId, to: BlockId) {
        self.graph.terminate(from, Terminator::Branch, &[to]);
    }

    fn branch_to_new(&mut self, from: BlockId) -> BlockId {
        let to = self.graph.add();
        self.branch(from, to);
        to
    }

    /// A conditional branch, in either polarity.
    fn fork(&mut self, from: BlockId, mut targets: [BlockId; 2]) {
        self.random.shuffle(&mut targets);
        self.graph.terminate(from, Terminator::Conditional, &targets);
    }

    fn steered_fork(&mut self, from: BlockId, stay: BlockId, exit: BlockId, when: Steering) {
        self.fork(from, [stay, exit]);
        self.graph.nodes[from].steering = Some((exit, when));
    }

    fn new_merge(&mut self, header: BlockId) -> BlockId {
        let merge = self.graph.add();
        self.graph.nodes[header].merge = Some(merge);
        merge
    }

    /// Whether to leave a merge block as OpUnreachable. A few such blocks get dead code instead.
    fn ends_unreachable(&mut self, merge: BlockId) -> bool {
        !self.graph.nodes.iter().any(|node| node.targets.contains(&merge)) && !self.random.one_in(4)
    }

    /// Adds a few constructs after `block`, and returns the open block, if any, that follows them.
    fn sequence(&mut self, mut block: BlockId, scope: Scope) -> Option<BlockId> {
        for _ in 0..self.random.pick(&[0, 0, 1, 1, 1, 2, 2, 3]) {
            if self.budget == 0 || scope.depth >= MAX_DEPTH {
                break;
            }
            block = self.construct(block, scope);
            // OpUnreachable ends the function, which a continue construct may not do.
            if scope.may_return && self.ends_unreachable(block) {
                return None;
            }
        }
        Some(block)
    }

    /// Fills a region from `start`. It mostly goes on to `end`, and otherwise takes an exit.
    fn region(&mut self, start: BlockId, end: BlockId, scope: Scope) {
        let Some(last) = self.sequence(start, scope) else { return };
        match (self.random.below(12), self.random.try_pick(&scope.exits())) {
            (0, _) if scope.may_return => self.graph.terminate(last, Terminator::Return, &[]),
            (1 | 2, Some(exit)) => self.branch(last, exit),
            (3 | 4, Some(exit)) => self.fork(last, [end, exit]),
            _ => self.branch(last, end),
        }
    }

    /// Starts a construct in the open `block`, and returns the open block after it.
    fn construct(&mut self, block: BlockId, scope: Scope) -> BlockId {
        self.budget -= 1;
        match (self.random.below(16), self.random.try_pick(&scope.exits())) {
            (0..=4, _) if scope.loop_depth < MAX_LOOP_DEPTH => self.any_loop(block, scope),
            (5..=7, _) => self.switch(block, scope),
            (8..=10, Some(exit)) => {
                let next = self.graph.add();
                self.steered_fork(block, next, exit, Steering::Seldom);
                next
            }
            (11, _) => self.branch_to_new(block),
            _ => self.selection(block, scope),
        }
    }

    fn arm(&mut self, end: BlockId, scope: Scope) -> BlockId {
        let start = self.graph.add();
        self.region(start, end, scope);
        start
    }

    fn selection(&mut self, header: BlockId, outer: Scope) -> BlockId {
        let merge = self.new_merge(header);
        let scope = Scope { selection_merge: Some(merge), ..outer.nested() };
        let join = if self.random.one_in(5) { self.arm(merge, scope) } else { merge };
        let first = if self.random.one_in(12) { join } else { self.arm(join, scope) };
        let second = match self.random.below(12) {
            0 => first,
            1 | 2 => self.random.pick(&scope.exits()),
            3..=5 => join,
            _ => self.arm(join, scope),
        };
        self.fork(header, [first, second]);
        merge
    }

    fn switch(&mut self, header: BlockId, outer: Scope) -> BlockId {
        let merge = self.new_merge(header);
        let count = self.random.pick(&[0, 1, 2, 2, 3, 3, 4, 5]);
        let cases: Vec<BlockId> = (0..count).map(|_| self.graph.add()).collect();
        let default = cases.get(self.random.within(0..=count)).copied().unwrap_or(merge);
        let mut targets = vec![default];
        for (index, &case) in cases.iter().enumerate() {
            let next_case = cases.get(index + 1).copied().filter(|_| self.random.one_in(2));
            let scope = Scope { switch_merge: Some(merge), next_case, ..outer.nested() };
            self.region(case, next_case.unwrap_or(merge), scope);

            // A case's literals must come just before those of the case that it falls into.
            let literals = self.random.pick(&[1, 1, 1, 2, 3]) - usize::from(case == default);
            targets.extend(std::iter::repeat_n(case, literals));
            if next_case.is_none() && self.random.one_in(6) {
                targets.push(merge);
            }
        }
        self.graph.terminate(header, Terminator::Switch, &targets);
        merge
    }

    fn any_loop(&mut self, block: BlockId, outer: Scope) -> BlockId {
        let reuse = block != ENTRY && self.random.one_in(3);
        let header = if reuse { block } else { self.branch_to_new(block) };
        let merge = self.new_merge(header);
        let trips = Steering::AfterTrips(header);
        if self.random.one_in(6) {
            // Only a loop of one block may be its own continue target: in a longer one the edge to
            // the merge block keeps the back-edge block from structurally post-dominating it.
            self.graph.nodes[header].continue_target = Some(header);
            self.steered_fork(header, header, merge, trips);
            return merge;
        }
        let continue_target = self.graph.add();
        self.graph.nodes[header].continue_target = Some(continue_target);
        let is_bounded = self.loop_body(header, merge, continue_target, outer);
        let plain = self.random.one_in(2);
        let latch = if plain { continue_target } else { self.continuing(continue_target, outer) };
        match (is_bounded, self.random.below(10)) {
            (false, _) => self.steered_fork(latch, header, merge, trips),
            (true, 0) => self.steered_fork(latch, header, merge, Steering::Seldom),
            (true, 1) => self.fork(latch, [header, header]),
            (true, _) => self.branch(latch, header),
        }
        merge
    }

    /// Fills a continue construct, and returns its back-edge block, still open.
    fn continuing(&mut self, start: BlockId, outer: Scope) -> BlockId {
        self.sequence(start, outer.continuing()).unwrap_or(start)
    }

    /// Fills a loop up to its continue target. Returns whether that part bounds the trips.
    fn loop_body(&mut self, header: BlockId, merge: BlockId, next: BlockId, outer: Scope) -> bool {
        let trips = Steering::AfterTrips(header);
        let scope = Scope {
            loop_merge: Some(merge),
            continue_target: Some(next),
            may_return: outer.may_return,
            ..outer.continuing()
        };
        let form = self.random.below(12);
        if form == 0 {
            // The body runs once, and the continue target is unreachable.
            let body = self.arm(merge, Scope { continue_target: None, ..scope });
            self.branch(header, body);
            return true;
        }
        let body = if self.random.one_in(10) { next } else { self.arm(next, scope) };
        match form {
            1..=3 => self.steered_fork(header, body, merge, trips),
            4 | 5 => {
                let test = self.branch_to_new(header);
                self.steered_fork(test, body, merge, trips);
            }
            6 => {
                let test = self.branch_to_new(header);
                let (stay, leave) = (self.new_merge(test), self.graph.add());
                self.steered_fork(test, stay, leave, trips);
                self.branch(stay, body);
                if scope.may_return && self.random.one_in(2) {
                    self.graph.terminate(leave, Terminator::Return, &[]);
                } else {
                    self.branch(leave, merge);
                }
            }
            7 => self.steered_fork(header, body, next, Steering::Seldom),
            _ => self.branch(header, body),
        }
        form <= 6
    }
}

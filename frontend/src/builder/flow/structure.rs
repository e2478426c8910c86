//! Writes the placed blocks as constructs, in the order of the text.
//!
//! What remains to be done in enclosing constructs waits on a stack of tasks, so no depth of input
//! deepens the call stack.

use smallvec::SmallVec;
use spv2ir_ir::{Cursor, Inst, Region};

use super::graph::{Edge, Ending, Graph, NodeId, slice};
use super::placement::Place;
use crate::builder::prelude::*;
use crate::limits;

/// Where code is being written.
#[derive(Clone, Copy)]
struct Site {
    region: Region,
    depth: u32,
    /// The header of the innermost loop whose continuing region is around it.
    continuing: Option<NodeId>,
}

impl Site {
    fn inside(self, region: Region) -> Self {
        Self { region, depth: self.depth + 1, ..self }
    }
}

/// The instruction that leads to a block.
#[derive(Clone, Copy)]
pub struct Jump {
    op: Op,
    construct: Inst,
    /// As in [`Site`]: no jump leaves a continuing region.
    continuing: Option<NodeId>,
}

#[derive(Clone, Copy)]
enum Work {
    /// Goes along an edge.
    Take(u32),
    /// Starts the case at the end of an edge, when it falls through or another falls into it.
    Case(u32, Inst),
    /// Starts the case at the end of a dispatcher's edge, in this loop body.
    Dispatched(u32, Region),
    /// Goes on after a construct, with its follower or else with nothing reachable.
    Follow(Option<NodeId>, Inst),
    Continuing(NodeId, Inst),
}

#[derive(Clone, Copy)]
pub struct Task {
    work: Work,
    site: Site,
    line: Option<spv2ir_ir::SourceLineId>,
}

impl Graph {
    /// Comes to a node with these values. No jump can lead to it from then on.
    #[inline(always)]
    fn arrive(&mut self, node: NodeId, carried: &[Value]) {
        self[node].jump = None;
        self.carried.clear();
        carried.iter().for_each(|&value| self.carried.push(value));
    }
}

impl Builder<'_> {
    pub fn write_structure(&mut self) -> Result {
        let mut site = Site { region: self.region, depth: 0, continuing: None };
        let mut next = Some(0);
        self.graph.carried.clear();
        loop {
            while let Some(node) = next {
                next = self.write_node(node, &mut site)?;
            }
            let Some(task) = self.graph.tasks.pop() else { return Ok(()) };
            (site, self.origin.line) = (task.site, task.line);
            self.move_to(site)?;
            next = self.resume(task.work, site)?;
        }
    }

    #[inline(always)]
    fn move_to(&mut self, site: Site) -> Result {
        if site.depth > limits::NESTING {
            return Err(error!(
                Limit,
                "constructs nest deeper than the limit of {}",
                limits::NESTING
            ));
        }
        (self.region, self.body.is_continuing) = (site.region, site.continuing.is_some());
        self.body.open.enter(site.region, site.depth);
        Ok(())
    }

    #[inline(always)]
    fn defer(&mut self, work: Work, site: Site) {
        self.graph.tasks.push(Task { work, site, line: self.origin.line });
    }

    /// Writes a construct or a jump. No signature covers what they carry: the phis check that.
    pub fn write_control(&mut self, new: NewInst<'_>) -> Inst {
        self.module.insert_inlined(Cursor::End(self.region), new, self.origin).0
    }

    #[inline(always)]
    fn terminate(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) {
        let new = NewInst::new(op, operands, &[]).attrs(attrs);
        self.module.insert_inlined(Cursor::End(self.region), new, self.origin);
        self.body.open.close(self.region);
    }

    /// Does a task up to the next block, if it comes to one.
    fn resume(&mut self, work: Work, site: Site) -> Result<Option<NodeId>> {
        let params =
            |builder: &Self| Values::from_slice(builder.module.region(site.region).params());
        let (node, carried) = match work {
            Work::Take(edge) => return self.take(edge, site),
            Work::Follow(None, _) => {
                self.terminate(Op::Unreachable, &[], &[]);
                return Ok(None);
            }
            Work::Follow(Some(node), construct) => {
                self.graph.arrive(node, self.module.inst(construct).results());
                return Ok(Some(node));
            }
            Work::Continuing(header, construct) => {
                self.graph[header].back_jump =
                    Some(Jump { op: Op::Repeat, construct, continuing: site.continuing });
                let Some(node) = self.graph[header].placement.continuing else {
                    self.terminate(Op::Repeat, &params(self), &[]);
                    return Ok(None);
                };
                (node, params(self))
            }
            Work::Dispatched(edge, body) => {
                (self.graph.edge(edge).to, self.dispatched(edge, body)?)
            }
            Work::Case(edge, construct) => {
                let node = self.graph.edge(edge).to;
                if let Some(edge) = self.graph[node].placement.next_case {
                    let next = self.graph.edge(edge).to;
                    self.graph[next].jump =
                        Some(Jump { op: Op::Fallthrough, construct, continuing: site.continuing });
                }
                if self.graph[node].placement.place == Place::Inline {
                    return self.take(edge, site);
                }
                (node, params(self))
            }
        };
        self.graph.arrive(node, &carried);
        Ok(Some(node))
    }

    /// Goes along an edge: into its block when that is written here, or else by a jump.
    fn take(&mut self, number: u32, site: Site) -> Result<Option<NodeId>> {
        let edge = self.graph.edge(number);
        self.stand_at_terminator(edge.from);
        if edge.to == edge.block && self.graph[edge.to].phis.is_empty() {
            return self.carry_along(edge, &[], site);
        }
        let mut carried = Values::new();
        self.push_carried(number, &mut carried)?;
        self.carry_along(edge, &carried, site)
    }

    #[inline(always)]
    fn carry_along(&mut self, edge: Edge, carried: &[Value], site: Site) -> Result<Option<NodeId>> {
        let (is_back_edge, target) =
            (self.graph.is_back_edge(edge.from, edge.to), &self.graph[edge.to]);
        if !is_back_edge && target.placement.place == Place::Inline {
            self.graph.arrive(edge.to, carried);
            return Ok(Some(edge.to));
        }
        match if is_back_edge { target.back_jump } else { target.jump } {
            Some(Jump { op: Op::Repeat, construct, .. }) if self.is_continuing_of(construct) => {
                self.terminate(Op::Repeat, carried, &[])
            }
            Some(jump) if jump.op != Op::Repeat && jump.continuing == site.continuing => {
                self.terminate(jump.op, carried, &[Attr::Target(jump.construct)]);
            }
            _ => invalid!(
                "the branch to %{} breaks the rules of structured control flow",
                self.graph.span(edge.block).label
            ),
        }
        Ok(None)
    }

    fn is_continuing_of(&self, construct: Inst) -> bool {
        self.module.inst(construct).regions().last() == Some(&self.region)
    }

    /// Writes a node whose carried values are set, and returns the one to write next in the same place.
    fn write_node(&mut self, node: NodeId, site: &mut Site) -> Result<Option<NodeId>> {
        if self.graph[node].is_loop {
            self.open_loop(node, site)?;
        }
        let (ending, edges) = (self.graph[node].ending, self.graph[node].edges.clone());
        if ending == Ending::Dispatch {
            return self.write_dispatcher(node, site).map(|()| None);
        }
        (self.graph.taken, self.graph.next_phi) = (0, self.graph[node].phis.start);
        self.translate_instructions(node)?;
        if ending == Ending::Leave {
            self.leave_function(node)?;
            let is_unreachable = self.read(self.graph.span(node).terminator)?.is(Spv::Unreachable);
            ensure!(
                site.continuing.is_none() || is_unreachable,
                "it cannot be in a continue construct"
            );
            return Ok(None);
        }
        let (chooser, hints) = (self.chooser(node)?, self.selection_hints(node)?);
        let follower = self.open_scopes(self.graph[node].placement.followers, site)?;
        match chooser {
            Some(selector) if ending == Ending::Switch => {
                self.write_switch(node, selector, hints.as_slice(), follower, *site).map(|()| None)
            }
            Some(condition) if edges.len() == 2 => self
                .write_conditional(node, condition, hints.as_slice(), follower, *site)
                .map(|()| None),
            _ => {
                if follower.is_some() {
                    self.open_scope(follower, site)?;
                }
                self.take(edges.start, *site)
            }
        }
    }

    /// Writes a construct with empty regions, and plans for what comes after it.
    fn open(
        &mut self,
        new: NewInst<'_>,
        regions: usize,
        follower: Option<NodeId>,
        site: Site,
    ) -> Inst {
        let mut results = LeafTypes::new();
        follower.into_iter().for_each(|node| self.push_carried_types(node, &mut results));
        let construct =
            self.write_control(NewInst::new(new.op, new.operands, &results).attrs(new.attrs));
        self.module.add_regions(construct, regions);
        if let Some(node) = follower {
            self.graph[node].jump =
                Some(Jump { op: Op::Exit, construct, continuing: site.continuing });
        }
        self.defer(Work::Follow(follower, construct), site);
        construct
    }

    fn region_of(&self, construct: Inst, position: usize) -> Region {
        self.module.inst(construct).regions()[position]
    }

    fn open_scope(&mut self, follower: Option<NodeId>, site: &mut Site) -> Result {
        let scope = self.open(NewInst::new(Op::Scope, &[], &[]), 1, follower, *site);
        *site = site.inside(self.region_of(scope, 0));
        self.move_to(*site)
    }

    /// Opens a scope for each of a list of followers but the innermost, which it returns.
    fn open_scopes(
        &mut self,
        mut follower: Option<NodeId>,
        site: &mut Site,
    ) -> Result<Option<NodeId>> {
        while let Some(inner) = follower.and_then(|node| self.graph[node].placement.inner) {
            self.open_scope(follower, site)?;
            follower = Some(inner);
        }
        Ok(follower)
    }

    fn open_loop(&mut self, header: NodeId, site: &mut Site) -> Result {
        let placement = self.graph[header].placement;
        let hints = self.loop_hints(header)?;
        let follower = self.open_scopes(placement.after_loop, site)?;
        let initial = std::mem::take(&mut self.graph.carried);
        let construct =
            self.open(NewInst::new(Op::Loop, &initial, &[]).attrs(&hints), 2, follower, *site);
        let [body, continuing] = [0, 1].map(|position| self.region_of(construct, position));
        self.graph.carried = self.module.add_params(body, &self.carried_types(header)).into();
        self.module
            .add_params(continuing, &self.carried_types(placement.continuing.unwrap_or(header)));
        let jump = Some(Jump { op: Op::Continue, construct, continuing: site.continuing });
        match placement.continuing {
            Some(target) => self.graph[target].jump = jump,
            None => self.graph[header].back_jump = jump,
        }
        self.defer(
            Work::Continuing(header, construct),
            Site { continuing: Some(header), ..site.inside(continuing) },
        );
        *site = site.inside(body);
        self.move_to(*site)
    }

    fn write_conditional(
        &mut self,
        node: NodeId,
        condition: Value,
        hints: &[Attr],
        follower: Option<NodeId>,
        site: Site,
    ) -> Result {
        let edges = [0, 1].map(|arm| self.graph[node].edges.start + arm);
        if let Some(arm) =
            edges.iter().position(|&edge| Some(self.graph.edge(edge).to) == site.continuing)
        {
            return self.write_latch(condition, edges, arm);
        }
        let construct =
            self.open(NewInst::new(Op::If, &[condition], &[]).attrs(hints), 2, follower, site);
        // With nothing to follow the `if`, its longer arm does, so a run of early exits does not nest.
        let flattened =
            follower.is_none().then(|| usize::from(self.weight(edges[1]) >= self.weight(edges[0])));
        if let Some(arm) = flattened {
            self.graph.tasks.pop();
            self.defer(Work::Take(edges[arm]), site);
            let exit = [Attr::Target(construct)];
            let end = Cursor::End(self.region_of(construct, arm));
            self.module.insert(end, NewInst::new(Op::Exit, &[], &[]).attrs(&exit), self.origin);
        }
        for arm in [1, 0].into_iter().filter(|&arm| Some(arm) != flattened) {
            self.defer(Work::Take(edges[arm]), site.inside(self.region_of(construct, arm)));
        }
        Ok(())
    }

    /// The number of blocks that going along an edge writes.
    fn weight(&self, edge: u32) -> u32 {
        let edge = self.graph.edge(edge);
        let target = self.graph[edge.to].placement;
        if target.place == Place::Inline && !self.graph.is_back_edge(edge.from, edge.to) {
            1 + target.owned
        } else {
            0
        }
    }

    /// Ends a continuing region with a branch whose arm `back` leads to the header.
    fn write_latch(&mut self, condition: Value, edges: [u32; 2], back: usize) -> Result {
        let [header, merge] =
            [edges[back], edges[1 - back]].map(|edge| &self.graph[self.graph.edge(edge).to]);
        let leaves_loop = header.back_jump.zip(merge.jump).is_some_and(|(repeat, exit)| {
            exit.op == Op::Exit
                && exit.construct == repeat.construct
                && self.is_continuing_of(repeat.construct)
        });
        ensure!(
            leaves_loop,
            "a continue construct must end in one branch to its loop's header or merge block"
        );
        let mut operands = Values::new();
        operands.push(if back == 0 { condition } else { self.compute(Op::Not, &[condition])? });
        self.push_carried(edges[back], &mut operands)?;
        self.push_carried(edges[1 - back], &mut operands)?;
        self.terminate(Op::RepeatIf, &operands, &[]);
        Ok(())
    }

    fn write_switch(
        &mut self,
        node: NodeId,
        selector: Value,
        hints: &[Attr],
        follower: Option<NodeId>,
        site: Site,
    ) -> Result {
        let graph = &self.graph;
        let is_owned = |edge: u32| {
            graph.tree.parent(graph.edge(edge).to).unwrap_or(0) == node
                && graph.edge(edge).to != node
        };
        let placement =
            |edge: u32| Some(graph[graph.edge(edge).to].placement).filter(|_| is_owned(edge));
        let is_entered_by_fallthrough =
            |edge: u32| placement(edge).is_some_and(|case| case.place == Place::Fallthrough);
        let runs = graph[node].edges.clone().filter(|&edge| !is_entered_by_fallthrough(edge));
        let cases = runs.flat_map(|first| {
            std::iter::successors(Some(first), |&edge| placement(edge)?.next_case)
        });
        let falls = |edge: u32| placement(edge).is_some_and(|case| case.next_case.is_some());
        let cases: SmallVec<[_; 16]> =
            cases.map(|edge| (edge, is_entered_by_fallthrough(edge), falls(edge))).collect();

        let mut operands = Values::from_slice(&[selector]);
        for &(edge, ..) in cases.iter().filter(|(_, has_params, _)| *has_params) {
            self.push_carried(edge, &mut operands)?;
        }
        let construct = self.open(
            NewInst::new(Op::Switch, &operands, &[]).attrs(hints),
            cases.len(),
            follower,
            site,
        );
        self.check_distinct_cases(node, selector)?;
        for (position, &(edge, has_params, falls)) in cases.iter().enumerate().rev() {
            let (region, target) = (self.region_of(construct, position), self.graph.edge(edge).to);
            self.set_cases(node, edge, selector, region);
            if has_params {
                self.module.add_params(region, &self.carried_types(target));
            }
            self.defer(
                if has_params || falls { Work::Case(edge, construct) } else { Work::Take(edge) },
                site.inside(region),
            );
        }
        Ok(())
    }

    fn write_dispatcher(&mut self, node: NodeId, site: &mut Site) -> Result {
        let (selector, edges) = (self.graph.carried[0], self.graph[node].edges.clone());
        let body = site.region;
        let follower = self.open_scopes(self.graph[node].placement.followers, site)?;
        let construct =
            self.open(NewInst::new(Op::Switch, &[selector], &[]), edges.len(), follower, *site);
        for edge in edges.clone().rev() {
            let region = self.region_of(construct, (edge - edges.start) as usize);
            self.set_cases(node, edge, selector, region);
            self.defer(Work::Dispatched(edge, body), site.inside(region));
        }
        Ok(())
    }

    fn case_mask(&self, selector: Value) -> u64 {
        self.type_of(selector).element().map_or(0, Scalar::mask)
    }

    fn set_cases(&mut self, node: NodeId, edge: u32, selector: Value, region: Region) {
        let (cases, mask) =
            (slice(&self.graph.cases, &self.graph[node].cases), self.case_mask(selector));
        let own = cases[cases.partition_point(|case| case.0 < edge)..]
            .iter()
            .take_while(|case| case.0 == edge);
        let literals: SmallVec<[u64; 8]> = own.map(|case| case.1 & mask).collect();
        self.module.set_cases(region, &literals, edge == self.graph[node].edges.start);
    }

    fn check_distinct_cases(&self, node: NodeId, selector: Value) -> Result {
        let cases = slice(&self.graph.cases, &self.graph[node].cases);
        let mut literals: SmallVec<[u64; 32]> =
            cases.iter().map(|case| case.1 & self.case_mask(selector)).collect();
        literals.sort_unstable();
        match literals.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => invalid!("it has the case {} twice", pair[0]),
            None => Ok(()),
        }
    }
}

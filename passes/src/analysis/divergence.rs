//! Which values and branches are the same throughout a subgroup.
//!
//! Divergence spreads along one dependency graph, whose nodes are the values and the *levels*:
//! the nested stretches of code at whose end invocations reconverge. Those are a function, a
//! construct, a loop's body and a switch's case. A level is *split* when invocations can reach its
//! end by different ways: its condition is divergent, or a jump to its end leaves a split level.
//! What arrives at the end of a split level is divergent, and so is what escapes a loop through one.
//!
//! A jump depends on every level that it leaves. The jumps of a [`Tree`] stand for runs of levels,
//! so that takes O(log n) edges.
//!
//! A repack forms new subgroups from several old ones. So a second bit follows the same graph, for
//! what may differ between subgroups, and what has it is divergent if it lasts across a repack.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::bit_graph::{BitGraph, Node};
use spv2ir_ir::tree::Tree;
use spv2ir_ir::{
    Attr, BuiltIn, Constant, Def, Dim, Event, Function, Inst, InstRef, Module, Op, Owner,
    Properties, Region, Roles, Space, TypeKind, Value,
};

use super::repacks::Repacks;
use crate::rewrite::query::{changes_at_repack, depends_on_subgroup};

/// Which values may differ between the invocations of a subgroup that compute them together.
#[derive(Clone, Debug)]
pub struct Divergence(Vec<bool>);

impl Divergence {
    /// Analyses a whole module, in O(n log n) time. A parameter is divergent when some call passes
    /// it a divergent value, or when its function is exported and no entry point.
    pub fn of(module: &Module) -> Self {
        let mut analysis = Analysis::new(module);
        for (function, def) in module.functions() {
            if let Some(body) = def.body() {
                analysis.function(function, body);
            }
        }
        analysis.mix_subgroups();
        Self(analysis.flow.value_bits(module).iter().map(|&bits| bits & DIVERGENT != 0).collect())
    }

    /// Whether all active invocations of a subgroup agree on a value.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.0.get(value.index()) == Some(&false)
    }

    /// Whether all active invocations leave an instruction the same way. Only an `if`, a `switch`
    /// or a `repeat_if` can part them.
    pub fn branches_uniformly(&self, inst: InstRef<'_>) -> bool {
        !matches!(inst.op(), Op::If | Op::Switch | Op::RepeatIf)
            || self.is_uniform(inst.operands()[0])
    }
}

const DIVERGENT: u8 = 1;
/// It may differ between subgroups, or between two times that one subgroup gets here.
const PER_SUBGROUP: u8 = 2;

struct Level<'m> {
    split: Node,
    /// Some level from this one up to, but without, its jump is split.
    run_split: Node,
    /// What its end receives.
    receives: &'m [Value],
    /// The level of the innermost loop that it is part of.
    in_loop: Option<u32>,
}

struct Analysis<'m> {
    module: &'m Module,
    flow: BitGraph,
    tree: Tree,
    levels: Vec<Level<'m>>,
    /// The level of each construct, and that of its current region.
    constructs: HashMap<Inst, (u32, u32)>,
    regions: HashMap<Region, u32>,
    /// For each function, a node for each result.
    results: HashMap<Function, Vec<Node>>,
    repacks: Repacks,
    /// Whether it is split, for each level that holds a repack.
    repacking_splits: Vec<Node>,
}

impl<'m> Analysis<'m> {
    fn new(module: &'m Module) -> Self {
        let mut flow = BitGraph::new(module);
        let is_kernel = module.environment().is_kernel();
        for (_, variable) in module.variables() {
            let builtin = variable.qualifiers.builtin;
            let agrees = match variable.space() {
                Space::Input => builtin.is_some_and(is_uniform_builtin),
                space if is_kernel => is_shared(space) && builtin.is_none_or(is_uniform_builtin),
                space => is_shared(space),
            };
            if !agrees {
                flow.mark(variable.pointer(), DIVERGENT);
            } else if variable.qualifiers.builtin.is_some_and(changes_at_repack) {
                flow.mark(variable.pointer(), PER_SUBGROUP);
            }
        }
        for constant in is_kernel.then(|| module.constants()).into_iter().flatten() {
            if let Some(Constant::Address(variable, _)) = module.as_constant(constant) {
                flow.connect(variable, constant);
            }
        }
        let started: HashSet<_> = module.entry_points.iter().map(|entry| entry.function).collect();
        let mut results = HashMap::new();
        for (function, def) in module.functions() {
            let nodes: Vec<_> = def.split().results().iter().map(|_| flow.add_node()).collect();
            match def.body() {
                None => nodes.iter().for_each(|&node| flow.mark(node, DIVERGENT)),
                Some(body) => {
                    let is_open = def.linkage.is_exported() && !started.contains(&function);
                    for &param in module.region(body).params() {
                        if is_open || module.type_of(param).points_into(Space::Function) {
                            flow.mark(param, DIVERGENT);
                        }
                    }
                }
            }
            results.insert(function, nodes);
        }
        let (tree, levels, constructs, regions, repacking_splits) = Default::default();
        let repacks = Repacks::of(module);
        Self { module, flow, tree, levels, constructs, regions, results, repacks, repacking_splits }
    }

    /// Notes a region that may hold a repack, where invocations of other calls or trips can join.
    fn note_repacks(&mut self, region: Region, level: u32) {
        let region = self.module.region(region);
        let (repacks, is_reentered) = match region.owner() {
            Owner::Function(function) => (self.repacks.functions.contains(&function), true),
            Owner::Construct(it) => {
                (self.repacks.insts.contains(&it), self.module.inst(it).op() == Op::Loop)
            }
        };
        if repacks {
            self.repacking_splits.push(self.level(level).split);
            for &param in region.params().iter().filter(|_| is_reentered) {
                self.flow.mark(param, PER_SUBGROUP);
            }
        }
    }

    /// Makes divergent what only the subgroups from before a repack agreed on.
    fn mix_subgroups(&mut self) {
        let values = self.repacks.crossing_values(self.module).into_iter().map(Node::from);
        for node in values.chain(self.repacking_splits.iter().copied()) {
            if self.flow.bits(node) & PER_SUBGROUP != 0 {
                self.flow.mark(node, DIVERGENT);
            }
        }
    }

    fn level(&self, level: u32) -> &Level<'m> {
        &self.levels[level as usize]
    }

    fn add_level(&mut self, parent: Option<u32>, receives: &'m [Value]) -> u32 {
        let level = self.tree.add(parent);
        let (split, run_split) = (self.flow.add_node(), self.flow.add_node());
        self.flow.connect(split, run_split);
        if let Some(parent) = parent.filter(|&parent| parent != self.tree.jump(level)) {
            for part in [parent, self.tree.jump(parent)] {
                self.flow.connect(self.level(part).run_split, run_split);
            }
        }
        receives.iter().for_each(|&value| self.flow.connect(split, value));
        let in_loop = parent.and_then(|parent| self.level(parent).in_loop);
        self.levels.push(Level { split, run_split, receives, in_loop });
        level
    }

    /// Makes `node` depend on each level from `from` up to, but without, its ancestor `to`.
    fn depend_on_levels(&mut self, from: u32, to: u32, node: Node) {
        self.tree.climb(from, self.tree.depth(to), |step| {
            let level = &self.levels[step.from as usize];
            self.flow.connect(if step.jumps { level.run_split } else { level.split }, node);
        });
    }

    fn carry(&mut self, values: &[Value], to: &[Value]) {
        values.iter().zip(to).for_each(|(&value, &to)| self.flow.connect(value, to));
    }

    fn function(&mut self, function: Function, body: Region) {
        let root = self.add_level(None, &[]);
        let results = self.results[&function].clone();
        results
            .iter()
            .for_each(|&result| self.flow.connect(self.levels[root as usize].split, result));
        let (module, mut level) = (self.module, root);
        for event in module.events(body) {
            match event {
                Event::Enter(region) => {
                    level = self.enter(region).unwrap_or(root);
                    self.regions.insert(region, level);
                    self.note_repacks(region, level);
                }
                Event::Inst(inst) => match module.inst(inst) {
                    inst if inst.op() == Op::Return => {
                        self.depend_on_levels(level, root, self.level(root).split);
                        for (&value, &result) in inst.operands().iter().zip(&results) {
                            self.flow.connect(value, result);
                        }
                    }
                    inst => self.inst(inst, level),
                },
                Event::Leave(_) => {}
                Event::End(inst) => level = self.regions[&module.inst(inst).parent()],
            }
        }
    }

    /// The level of a construct's region.
    fn enter(&mut self, region: Region) -> Option<u32> {
        let region = self.module.region(region);
        let construct = region.construct()?;
        let (outer, _) = self.constructs[&construct.id()];
        let level = match (construct.op(), region.next_sibling()) {
            (Op::Loop | Op::Switch, Some(next)) => {
                self.add_level(Some(outer), self.module.region(next).params())
            }
            _ => outer,
        };
        self.constructs.insert(construct.id(), (outer, level));
        Some(level)
    }

    fn inst(&mut self, inst: InstRef<'m>, level: u32) {
        let operands = inst.operands();
        match inst.op() {
            Op::Scope | Op::If | Op::Switch | Op::Loop => self.construct(inst, level),
            Op::Exit | Op::Continue | Op::Fallthrough => {
                let Some(&(whole, region)) = inst.target().and_then(|it| self.constructs.get(&it))
                else {
                    return;
                };
                let target = if inst.op() == Op::Exit { whole } else { region };
                self.depend_on_levels(level, target, self.level(target).split);
                self.carry(operands, self.level(target).receives);
            }
            Op::Repeat | Op::RepeatIf => {
                if inst.op() == Op::RepeatIf {
                    self.flow.connect(operands[0], self.level(level).split);
                }
                self.follow_edges(inst);
            }
            Op::Escape => self.escape(operands[0], inst.result(), level),
            Op::Call => self.call(inst),
            Op::CmatReduce => self.reduce(inst),
            _ => self.plain(inst),
        }
    }

    fn follow_edges(&mut self, inst: InstRef<'m>) {
        for edge in self.module.edges(inst.id()) {
            self.carry(&inst.operands()[edge.operands], self.module.received(edge.to));
        }
    }

    fn construct(&mut self, inst: InstRef<'m>, parent: u32) {
        let level = self.add_level(Some(parent), inst.results());
        self.constructs.insert(inst.id(), (level, level));
        self.follow_edges(inst);
        match inst.op() {
            Op::Loop => self.levels[level as usize].in_loop = Some(level),
            Op::If | Op::Switch => {
                let condition = inst.operands()[0];
                self.flow.connect(condition, self.level(level).split);
                // Some invocations start at a case, and others fall into it.
                for &region in inst.regions() {
                    for &param in self.module.region(region).params() {
                        self.flow.connect(condition, param);
                    }
                }
            }
            _ => {}
        }
    }

    fn escape(&mut self, value: Value, result: Value, level: u32) {
        self.flow.connect(value, result);
        let Some(&home) = self.module.home(value).and_then(|home| self.regions.get(&home)) else {
            return;
        };
        if let Some(left) = self.level(home).in_loop {
            self.depend_on_levels(left, self.tree.meet(home, level), result.into());
        }
    }

    fn call(&mut self, inst: InstRef<'m>) {
        let Some(callee) = inst.callee() else { return };
        if let Some(body) = self.module.function(callee).body() {
            self.carry(inst.operands(), self.module.region(body).params());
        }
        for (&node, &result) in self.results[&callee].iter().zip(inst.results()) {
            self.flow.connect(node, result);
        }
    }

    /// Each invocation may combine other components.
    fn reduce(&mut self, inst: InstRef<'m>) {
        let body = inst.callee().and_then(|callee| self.module.function(callee).body());
        let params = body.map_or(&[][..], |body| self.module.region(body).params());
        params.iter().chain(inst.results()).for_each(|&value| self.flow.mark(value, DIVERGENT));
    }

    fn plain(&mut self, inst: InstRef<'m>) {
        let [first, others @ ..] = inst.results() else { return };
        if self.is_per_subgroup(inst) {
            self.flow.mark(*first, PER_SUBGROUP);
        }
        match self.own_answer(inst) {
            Some(Answer::Uniform) => {}
            Some(Answer::Divergent) => self.flow.mark(*first, DIVERGENT),
            None => inst.operands().iter().for_each(|&operand| self.flow.connect(operand, *first)),
        }
        others.iter().for_each(|&other| self.flow.connect(*first, other));
    }

    /// Whether two subgroups can get different results from equal operands.
    fn is_per_subgroup(&self, inst: InstRef<'m>) -> bool {
        let space = || self.module.type_of(*inst.operands().first()?).space();
        depends_on_subgroup(inst)
            || inst.properties().contains(Properties::CONVERGENT)
            || inst.properties().contains(Properties::READS)
                && !space().is_some_and(Space::is_read_only)
    }

    /// The answer for an instruction's results, unless it follows from its operands.
    fn own_answer(&self, inst: InstRef<'m>) -> Option<Answer> {
        let is_total =
            || !inst.attrs().iter().any(|it| matches!(it, Attr::Scan(_) | Attr::Cluster(_)));
        let properties = inst.properties();
        match inst.op() {
            Op::Local => Some(Answer::Divergent),
            Op::SubgroupReduce | Op::WorkgroupReduce
                if is_total() && inst.operand(Roles::PARTITION).is_none() =>
            {
                Some(Answer::Uniform)
            }
            Op::BallotCount if is_total() => None,
            Op::SystemValue if inst.builtin().is_some_and(is_uniform_builtin) => None,
            _ if properties.contains(Properties::UNIFORM) => Some(Answer::Uniform),
            _ if properties.contains(Properties::DIVERGENT) => Some(Answer::Divergent),
            _ => (inst.operands().iter())
                .any(|&operand| self.names_own_data(operand, properties))
                .then_some(Answer::Divergent),
        }
    }

    /// Whether equal operands can still stand for each invocation's own data.
    fn names_own_data(&self, operand: Value, properties: Properties) -> bool {
        let ty = self.module.type_of(operand);
        match self.module.types.kind(ty) {
            TypeKind::Image(image) => matches!(image.dim, Dim::Subpass | Dim::Tile),
            // An input's variable already tells whether all agree on it.
            TypeKind::Pointer(Space::Input, _) => false,
            TypeKind::Pointer(space, _) => {
                let is_constant = matches!(self.module.def(operand), Def::Constant(_));
                !is_shared(space) && (is_constant || properties.contains(Properties::READS))
            }
            _ => false,
        }
    }
}

enum Answer {
    Uniform,
    Divergent,
}

/// Whether one address in the space is the same memory for a whole subgroup.
fn is_shared(space: Space) -> bool {
    use Space::*;
    matches!(
        space,
        Uniform | Storage | Resource | PushConstant | Workgroup | Global | Constant | TaskPayload
    )
}

fn is_uniform_builtin(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        builtin,
        NumWorkgroups
            | WorkgroupSize
            | WorkgroupId
            | WorkDim
            | GlobalSize
            | EnqueuedWorkgroupSize
            | GlobalOffset
            | SubgroupSize
            | SubgroupMaxSize
            | NumSubgroups
            | NumEnqueuedSubgroups
            | SubgroupId
            | PatchVertices
            | DrawIndex
            | DeviceIndex
            | LaunchSize
            | CoreCountArm
            | CoreMaxIdArm
            | WarpMaxIdArm
            | WarpsPerSm
            | SmCount
    )
}

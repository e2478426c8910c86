//! Builds a [`Cfg`] in one walk. The text is in topological order, so a block's forward edges,
//! and with them its dominator, are all known when it starts.

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{Event, Inst, InstRef, Module, Op, Region, Value};

use super::{Block, BlockData, Cfg};

/// An edge whose head does not exist yet.
#[derive(Clone, Copy)]
struct Edge<'m> {
    from: Block,
    /// Its place among the successors of `from`.
    slot: usize,
    values: &'m [Value],
}

/// A construct that the walk is in.
struct Open<'m> {
    inst: InstRef<'m>,
    /// The block that ends with it, unless it is unreachable.
    head: Option<Block>,
    /// The operands that are left for the parameters of its later regions.
    arguments: &'m [Value],
    to_next_region: Vec<Edge<'m>>,
    to_end: Vec<Edge<'m>>,
}

struct Builder<'m> {
    cfg: Cfg<'m>,
    /// None in unreachable code.
    current: Option<Block>,
    open: Vec<Open<'m>>,
    depths: HashMap<Inst, usize>,
    /// The headers of the reachable loops that the walk is in.
    loops: Vec<Block>,
}

pub(super) fn build(module: &Module, body: Region) -> Cfg<'_> {
    let params = module.region(body).params();
    let (blocks, insts, dominators) = Default::default();
    let cfg = Cfg { module, params, blocks, insts, dominators };
    let (open, depths, loops) = Default::default();
    let mut builder = Builder { cfg, current: None, open, depths, loops };
    builder.current = Some(builder.add_block(&[], &[]));
    for event in module.events(body) {
        match event {
            Event::Enter(region) => builder.enter(region),
            Event::Inst(inst) => builder.inst(module.inst(inst)),
            Event::Leave(_) => {}
            Event::End(_) => builder.end(),
        }
    }
    builder.cfg
}

impl<'m> Builder<'m> {
    fn data(&mut self, block: Block) -> &mut BlockData<'m> {
        &mut self.cfg.blocks[block.index()]
    }

    fn add_block(&mut self, phis: &'m [Value], edges: &[Edge<'m>]) -> Block {
        let dominators = &mut self.cfg.dominators;
        let dominator = edges.iter().map(|edge| edge.from.0).reduce(|a, b| dominators.meet(a, b));
        let block = Block(dominators.add(dominator));
        self.cfg.blocks.push(BlockData {
            phis,
            incoming: SmallVec::new(),
            insts: self.cfg.insts.len()..self.cfg.insts.len(),
            source: None,
            successors: SmallVec::new(),
            outgoing: SmallVec::new(),
            heads: None,
            loop_header: self.loops.last().copied(),
            loop_depth: self.loops.len() as u32,
        });
        edges.iter().for_each(|&edge| self.connect(edge, block));
        block
    }

    fn connect(&mut self, edge: Edge<'m>, to: Block) {
        self.data(edge.from).successors[edge.slot] = to;
        self.data(edge.from)
            .outgoing
            .extend((!edge.values.is_empty()).then_some((to, edge.values)));
        self.data(to).incoming.push((edge.from, edge.values));
    }

    /// An edge with the same effect whose tail has no other successor.
    fn split(&mut self, edge: Edge<'m>) -> Edge<'m> {
        if self.data(edge.from).successors.len() == 1 {
            return edge;
        }
        let from = self.add_block(&[], &[Edge { values: &[], ..edge }]);
        self.data(from).successors.push(from);
        Edge { from, slot: 0, ..edge }
    }

    /// Starts the block where `edges` meet. With no edges, what follows is unreachable.
    fn start(&mut self, phis: &'m [Value], mut edges: Vec<Edge<'m>>) {
        // A phi's copy must not run on the way to another successor.
        if edges.len() > 1 || !phis.is_empty() {
            edges.iter_mut().for_each(|edge| *edge = self.split(*edge));
        }
        self.current = (!edges.is_empty()).then(|| self.add_block(phis, &edges));
    }

    /// Ends the current block, with successors that are yet to be connected.
    fn finish(&mut self, source: InstRef<'m>, successors: usize) -> Option<Block> {
        let block = self.current.take()?;
        let data = self.data(block);
        data.source = Some(source);
        data.successors.resize(successors, block);
        Some(block)
    }

    fn inst(&mut self, inst: InstRef<'m>) {
        let operands = inst.operands();
        match inst.op() {
            Op::Scope => self.open(inst, None, operands),
            Op::If | Op::Switch => {
                let head = self.finish(inst, inst.regions().len());
                self.open(inst, head, &operands[1..]);
            }
            Op::Loop => {
                let head = self.finish(inst, 1);
                self.open(inst, head, operands);
            }
            Op::Exit | Op::Continue | Op::Fallthrough => self.jump(inst),
            Op::Repeat | Op::RepeatIf => self.repeat(inst),
            _ if inst.next().is_none() => drop(self.finish(inst, 0)),
            _ => {
                if let Some(block) = self.current {
                    self.cfg.insts.push(inst);
                    self.data(block).insts.end += 1;
                }
            }
        }
    }

    fn open(&mut self, inst: InstRef<'m>, head: Option<Block>, arguments: &'m [Value]) {
        self.depths.insert(inst.id(), self.open.len());
        let (to_next_region, to_end) = Default::default();
        self.open.push(Open { inst, head, arguments, to_next_region, to_end });
    }

    fn jump(&mut self, inst: InstRef<'m>) {
        let Some(from) = self.finish(inst, 1) else { return };
        let Some(&depth) = inst.target().and_then(|target| self.depths.get(&target)) else {
            return;
        };
        let Open { to_end, to_next_region, .. } = &mut self.open[depth];
        let edges = if inst.op() == Op::Exit { to_end } else { to_next_region };
        edges.push(Edge { from, slot: 0, values: inst.operands() });
    }

    fn repeat(&mut self, inst: InstRef<'m>) {
        let conditions = usize::from(inst.op() == Op::RepeatIf);
        let (Some(from), Some(&header)) = (self.finish(inst, 1 + conditions), self.loops.last())
        else {
            return;
        };
        let (values, results) =
            inst.operands()[conditions..].split_at(self.data(header).phis.len());
        let back = self.split(Edge { from, slot: 0, values });
        self.connect(back, header);
        if let (1, Some(open)) = (conditions, self.open.last_mut()) {
            open.to_end.push(Edge { from, slot: 1, values: results });
        }
    }

    fn enter(&mut self, region: Region) {
        let region = self.cfg.module.region(region);
        let Some(open) = self.open.last_mut().filter(|open| open.inst.op() != Op::Scope) else {
            return;
        };
        let construct = open.inst;
        let mut edges = std::mem::take(&mut open.to_next_region);
        if let Some(from) = open.head.filter(|_| !region.is_continuing()) {
            let values;
            (values, open.arguments) = open.arguments.split_at(region.params().len());
            edges.push(Edge { from, slot: region.position(), values });
        }
        self.start(region.params(), edges);
        if let (Op::Loop, 0, Some(header)) = (construct.op(), region.position(), self.current) {
            self.loops.push(header);
            let data = self.data(header);
            data.heads = Some(construct);
            data.loop_header = Some(header);
            data.loop_depth += 1;
        }
    }

    fn end(&mut self) {
        let Some(open) = self.open.pop() else { return };
        self.depths.remove(&open.inst.id());
        if open.inst.op() == Op::Loop && open.head.is_some() {
            self.loops.pop();
        }
        self.start(open.inst.results(), open.to_end);
    }
}

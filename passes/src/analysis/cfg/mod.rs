//! A function as basic blocks with phis.

mod build;
mod copies;

use std::fmt;
use std::ops::Range;

use smallvec::SmallVec;
use spv2ir_ir::tree::Tree;
use spv2ir_ir::{Function, InstRef, Module, Op, Value};

pub use copies::{Move, order_copies};

/// A basic block of a [`Cfg`]. Blocks compare in the order of [`Cfg::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);

impl Block {
    /// Its place in [`Cfg::blocks`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

/// A view of a function as basic blocks, over the module's own instructions and values.
///
/// Every block is reachable, no edge is critical, and the graph is reducible. A definition
/// dominates its uses, so an `escape` is a plain copy.
#[derive(Clone)]
pub struct Cfg<'m> {
    module: &'m Module,
    params: &'m [Value],
    blocks: Vec<BlockData<'m>>,
    insts: Vec<InstRef<'m>>,
    dominators: Tree,
}

#[derive(Clone)]
struct BlockData<'m> {
    phis: &'m [Value],
    /// Each predecessor, with what it gives the phis.
    incoming: SmallVec<[(Block, &'m [Value]); 2]>,
    insts: Range<usize>,
    source: Option<InstRef<'m>>,
    successors: SmallVec<[Block; 2]>,
    /// What it gives the phis of each successor.
    outgoing: SmallVec<[(Block, &'m [Value]); 1]>,
    heads: Option<InstRef<'m>>,
    loop_header: Option<Block>,
    loop_depth: u32,
}

/// How a block ends.
#[derive(Clone)]
pub enum Terminator<'m> {
    /// It goes to one block.
    Jump(Block),
    /// It goes to one of two blocks.
    Branch {
        /// A bool.
        condition: Value,
        /// Where it goes when the condition holds.
        then: Block,
        /// Where it goes when it does not.
        otherwise: Block,
    },
    /// It goes to the block that lists an integer.
    Switch {
        /// The integer.
        selector: Value,
        /// Each zero-extended value with its block. None of those is `default`.
        cases: Vec<(u64, Block)>,
        /// Where it goes for any other value.
        default: Block,
    },
    /// It has no successor: a `return`, an `unreachable`, or an op that ends the invocation.
    End(InstRef<'m>),
}

impl<'m> Cfg<'m> {
    /// The blocks of a function, unless it has no body. It takes O(n log n) time.
    pub fn of(module: &'m Module, function: Function) -> Option<Self> {
        Some(build::build(module, module.function(function).body()?))
    }

    /// The module that it is a view of.
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The function's parameters, which are defined before the first block.
    pub fn params(&self) -> &'m [Value] {
        self.params
    }

    /// Every block, the entry first. Only a loop's back edge leads to an earlier block, and the
    /// blocks of a loop are consecutive.
    pub fn blocks(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockRef<'_, 'm>> + ExactSizeIterator + Clone {
        (0..self.blocks.len() as u32).map(|index| self.block(Block(index)))
    }

    /// A view of one block.
    pub fn block(&self, id: Block) -> BlockRef<'_, 'm> {
        BlockRef { cfg: self, id, data: &self.blocks[id.index()] }
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.dominators.ancestor(block.0, self.dominators.depth(dominator.0)) == dominator.0
    }

    /// The last block that dominates both.
    pub fn common_dominator(&self, a: Block, b: Block) -> Block {
        Block(self.dominators.meet(a.0, b.0))
    }
}

/// A view of a block.
#[derive(Clone, Copy)]
pub struct BlockRef<'c, 'm> {
    cfg: &'c Cfg<'m>,
    id: Block,
    data: &'c BlockData<'m>,
}

/// A value that a block receives from its predecessors.
#[derive(Clone, Copy)]
pub struct Phi<'c, 'm> {
    data: &'c BlockData<'m>,
    position: usize,
}

impl<'c, 'm> Phi<'c, 'm> {
    /// The value that it defines: a region's parameter or a construct's result.
    pub fn result(self) -> Value {
        self.data.phis[self.position]
    }

    /// Each predecessor, with the value that comes from it.
    pub fn incoming(self) -> impl ExactSizeIterator<Item = (Block, Value)> + use<'c, 'm> {
        self.data.incoming.iter().map(move |&(from, values)| (from, values[self.position]))
    }
}

impl<'c, 'm> BlockRef<'c, 'm> {
    /// Its handle.
    pub fn id(self) -> Block {
        self.id
    }

    /// Its phis, which take their values all at once.
    pub fn phis(self) -> impl ExactSizeIterator<Item = Phi<'c, 'm>> {
        (0..self.data.phis.len()).map(move |position| Phi { data: self.data, position })
    }

    /// Its instructions, of which none is a construct or a terminator.
    pub fn insts(self) -> &'c [InstRef<'m>] {
        &self.cfg.insts[self.data.insts.clone()]
    }

    /// How it ends.
    pub fn terminator(self) -> Terminator<'m> {
        match (self.successors(), self.data.source) {
            ([], Some(inst)) => Terminator::End(inst),
            (targets @ [first, _, ..], Some(inst)) if inst.op() == Op::Switch => {
                let (mut cases, mut default) = (Vec::new(), *first);
                for (&region, &target) in inst.regions().iter().zip(targets) {
                    let region = self.cfg.module.region(region);
                    if region.is_default() {
                        default = target;
                    } else {
                        cases.extend(region.cases().iter().map(|&case| (case, target)));
                    }
                }
                Terminator::Switch { selector: inst.operands()[0], cases, default }
            }
            (&[then, otherwise], Some(inst)) => {
                Terminator::Branch { condition: inst.operands()[0], then, otherwise }
            }
            (targets, _) => Terminator::Jump(targets[0]),
        }
    }

    /// The construct or terminator that it ends with, for its hints and its origin. A block that
    /// only splits an edge has none.
    pub fn source(self) -> Option<InstRef<'m>> {
        self.data.source
    }

    /// The blocks that it leads to, each once.
    pub fn successors(self) -> &'c [Block] {
        &self.data.successors
    }

    /// The blocks that lead to it, each once.
    pub fn predecessors(self) -> impl ExactSizeIterator<Item = Block> + use<'c, 'm> {
        self.data.incoming.iter().map(|&(from, _)| from)
    }

    /// The last other block on every path to it. The entry has none.
    pub fn immediate_dominator(self) -> Option<Block> {
        self.cfg.dominators.parent(self.id.0).map(Block)
    }

    /// The number of `loop` constructs around it. A block that leaves a loop still counts as
    /// inside, since it runs before the invocations reconverge.
    pub fn loop_depth(self) -> u32 {
        self.data.loop_depth
    }

    /// The first block of the innermost loop around it.
    pub fn loop_header(self) -> Option<Block> {
        self.data.loop_header
    }

    /// The `loop` construct whose first block it is.
    pub fn heads(self) -> Option<InstRef<'m>> {
        self.data.heads
    }
}

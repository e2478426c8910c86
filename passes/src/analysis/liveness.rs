//! Where values are live. Constants and pointers to module variables are never counted.
//!
//! A phi's operand is used at the end of its predecessor, and its result is defined inside its
//! own block.

use std::ops::RangeInclusive;

use hashbrown::HashMap;
use spv2ir_ir::Value;

use super::{Block, BlockRef, Cfg, Terminator};

/// The exact live values at both ends of each block.
///
/// Its cost is the total size of those sets. [`LiveRanges`] is coarser, and stays near-linear
/// when many values are live across many blocks.
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: Vec<Vec<Value>>,
    live_out: Vec<Vec<Value>>,
}

impl Liveness {
    /// Follows each use back to its definition.
    pub fn of(cfg: &Cfg<'_>) -> Self {
        let homes = definitions(cfg);
        let mut uses = Vec::new();
        for_each_use(cfg, |value, place| {
            uses.extend(homes.get(&value).map(|&at| (value, at, place)))
        });
        // With each value's uses together, a set has the value exactly when it ends with it.
        uses.sort_by_key(|&(value, ..)| value);
        let empty = vec![Vec::new(); cfg.blocks().len()];
        let (mut live_in, mut live_out) = (empty.clone(), empty);
        let mut pending = Vec::new();
        for (value, home, place) in uses {
            let add = |set: &mut Vec<Value>| {
                let is_new = set.last() != Some(&value);
                set.extend(is_new.then_some(value));
                is_new
            };
            pending.push(place);
            while let Some(Use { block, at_end }) = pending.pop() {
                if at_end {
                    add(&mut live_out[block.index()]);
                }
                if block != home && add(&mut live_in[block.index()]) {
                    let before = cfg.block(block).predecessors();
                    pending.extend(before.map(|block| Use { block, at_end: true }));
                }
            }
        }
        Self { live_in, live_out }
    }

    /// The values that are live before a block's phis, sorted.
    pub fn live_in(&self, block: Block) -> &[Value] {
        &self.live_in[block.index()]
    }

    /// The values that are live after a block's terminator, sorted.
    pub fn live_out(&self, block: Block) -> &[Value] {
        &self.live_out[block.index()]
    }
}

/// For each value, a run of blocks outside which it is dead: what a linear-scan allocator needs.
#[derive(Clone, Debug)]
pub struct LiveRanges(HashMap<Value, RangeInclusive<Block>>);

impl LiveRanges {
    /// Extends each value to its last use, and over each loop that uses it without defining it.
    pub fn of(cfg: &Cfg<'_>) -> Self {
        let mut uses = Vec::new();
        for_each_use(cfg, |value, place| uses.push((place.block, value)));
        uses.sort_by_key(|&(block, _)| block);
        let mut ranges: HashMap<_, _> =
            definitions(cfg).into_iter().map(|(value, home)| (value, home..=home)).collect();
        let mut uses = uses.into_iter().peekable();
        let last_blocks = last_blocks_of_loops(cfg);
        let mut loops: Vec<Block> = Vec::new();
        for block in cfg.blocks() {
            let heads = block.heads().is_some();
            loops.truncate(block.loop_depth() as usize - usize::from(heads));
            loops.extend(heads.then_some(block.id()));
            while let Some((_, value)) = uses.next_if(|&(at, _)| at == block.id()) {
                let Some(range) = ranges.get_mut(&value) else { continue };
                let inner = &loops[loops.partition_point(|header| header <= range.start())..];
                let end = inner.first().map_or(block.id(), |header| last_blocks[header.index()]);
                *range = *range.start()..=end.max(*range.end());
            }
        }
        Self(ranges)
    }

    /// The blocks from a value's definition to the last in which it may be live.
    pub fn range(&self, value: Value) -> Option<RangeInclusive<Block>> {
        self.0.get(&value).cloned()
    }
}

/// The last block of each loop, at the index of its header.
fn last_blocks_of_loops(cfg: &Cfg<'_>) -> Vec<Block> {
    let mut last: Vec<Block> = cfg.blocks().map(BlockRef::id).collect();
    for block in cfg.blocks().rev() {
        let outer = match block.heads() {
            Some(_) => block.immediate_dominator().and_then(|it| cfg.block(it).loop_header()),
            None => block.loop_header(),
        };
        if let Some(outer) = outer {
            last[outer.index()] = last[outer.index()].max(last[block.id().index()]);
        }
    }
    last
}

#[derive(Clone, Copy)]
struct Use {
    block: Block,
    at_end: bool,
}

fn definitions(cfg: &Cfg<'_>) -> HashMap<Value, Block> {
    let mut homes = HashMap::new();
    for block in cfg.blocks() {
        let params = if block.id().index() == 0 { cfg.params() } else { &[] };
        let results = block.insts().iter().flat_map(|inst| inst.results()).chain(params).copied();
        let defined = block.phis().map(|phi| phi.result()).chain(results);
        homes.extend(defined.map(|value| (value, block.id())));
    }
    homes
}

fn for_each_use(cfg: &Cfg<'_>, mut visit: impl FnMut(Value, Use)) {
    for block in cfg.blocks() {
        for (from, value) in block.phis().flat_map(|phi| phi.incoming()) {
            visit(value, Use { block: from, at_end: true });
        }
        let operands = block.insts().iter().flat_map(|inst| inst.operands());
        for &value in operands.chain(terminator_operands(block)) {
            visit(value, Use { block: block.id(), at_end: false });
        }
    }
}

fn terminator_operands<'m>(block: BlockRef<'_, 'm>) -> &'m [Value] {
    match (block.terminator(), block.source()) {
        (Terminator::End(inst), _) => inst.operands(),
        (Terminator::Jump(_), _) | (_, None) => &[],
        (_, Some(inst)) => &inst.operands()[..1],
    }
}

//! Gives a stage the constants that the one before outputs, and one input for equal outputs.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use spv2ir_ir::{Inst, InstRef, Module, Op, Properties, QualifierFlags, Region, Value};

use super::interface::{Access, Cell, Interface};
use crate::Error;
use crate::analysis::slots::STORED;
use crate::opt::has_invariant_output;
use crate::rewrite::Rewriter;
use crate::rewrite::query::bodies;

/// A store, apart from its cell. Two that are equal always run together and write the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Store {
    region: Region,
    /// How many instructions come before it that could stop its region, or use the outputs.
    stretch: u32,
    vertex: Value,
    value: Value,
    is_relaxed: bool,
}

type Stores = SmallVec<[Store; 1]>;

/// What to change in the later stage.
#[derive(Default)]
pub(super) struct Plan {
    constants: HashMap<Inst, u64>,
    moves: Vec<(Access, Cell)>,
}

impl Plan {
    pub fn of(interface: &Interface, from: &Module, to: &Module) -> Self {
        let (stores, unknown) = stores(interface, from);
        // Folding could round otherwise than the GPU does in a pipeline that lacks the constant.
        let may_fold = !has_invariant_output(to);
        let (inputs, mut plan) = (&interface.inputs, Self::default());
        let reads = || {
            let is_known = |it: &Access| it.reach.is_none() && !unknown.contains(&it.first);
            let is_free = |it: &Access| !inputs.flags(*it).contains(QualifierFlags::SAMPLE);
            inputs.accesses.iter().copied().filter(is_known).filter(is_free)
        };
        let (mut sources, mut leaders) = (HashMap::new(), HashMap::new());
        for read in reads() {
            let source = *sources.entry(read.first).or_insert_with(|| {
                // What is never written is undefined.
                let Some(stores) = stores.get(&read.first) else { return Source::Constant(0) };
                let is_one = stores.iter().all(|it| it.value == stores[0].value);
                if let Some(bits) = from.as_scalar(stores[0].value).filter(|_| is_one && may_fold) {
                    return Source::Constant(bits);
                }
                let manner = inputs.manner(read) | inputs.flags(read) & QualifierFlags::RELAXED;
                Source::Cell(*leaders.entry((stores, manner)).or_insert(read.first))
            });
            match source {
                Source::Constant(bits) => drop(plan.constants.insert(read.inst, bits)),
                Source::Cell(cell) if cell != read.first => plan.moves.push((read, cell)),
                Source::Cell(_) => {}
            }
        }
        plan
    }

    pub fn apply(&self, to: &mut Module) -> Result<bool, Error> {
        self.moves.iter().for_each(|&(read, cell)| read.move_to(to, cell));
        let is_constant = |_: &Module, inst: InstRef<'_>| self.constants.contains_key(&inst.id());
        let folded = !self.constants.is_empty()
            && Rewriter::only(&is_constant).run(to, |b, inst| {
                Ok(Some(b.module.splat(inst.ty(), self.constants[&inst.id()])))
            })?;
        Ok(folded || !self.moves.is_empty())
    }
}

#[derive(Clone, Copy)]
enum Source {
    Constant(u64),
    Cell(Cell),
}

/// The stores to each cell in the order of the text, and the cells of which those do not tell all.
fn stores(interface: &Interface, from: &Module) -> (HashMap<Cell, Stores>, HashSet<Cell>) {
    let (mut stores, mut unknown) = (HashMap::<Cell, Stores>::new(), HashSet::new());
    let mut accesses = interface.outputs.accesses.iter().filter(|it| it.is_store).peekable();
    // Only a return can leave a function's outermost region early. Any jump may leave another.
    let (mut outer, mut inner) = (0, 0);
    for body in bodies(from) {
        for inst in from.insts_in(body) {
            let stops = matches!(inst.op(), Op::Return | Op::Call | Op::EmitVertex | Op::Barrier);
            outer += u32::from(stops);
            inner += u32::from(stops || inst.op().is(Properties::CONSTRUCT));
            let Some(access) = accesses.next_if(|it| it.inst == inst.id()) else { continue };
            if access.reach.is_some() || inst.roles().is_some() {
                unknown.extend(access.cells());
                continue;
            }
            stores.entry(access.first).or_default().push(Store {
                region: inst.parent(),
                stretch: if inst.parent() == body { outer } else { inner },
                vertex: inst.operands()[0],
                value: inst.operands()[STORED],
                is_relaxed: access.flags.contains(QualifierFlags::RELAXED),
            });
        }
    }
    (stores, unknown)
}

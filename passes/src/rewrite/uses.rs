//! Who uses each value. The IR keeps no use lists, so a pass that needs them builds them.

use smallvec::SmallVec;
use spv2ir_ir::{Inst, InstRef, Module, Value};

use super::SideTable;
use super::walk::for_each_in_module;

/// How many operands name each value, as the module is now.
pub fn use_counts(module: &Module) -> SideTable<Value, u32> {
    let mut counts = SideTable::with_len(module.value_count());
    for_each_in_module(module, |inst| count_uses(&mut counts, inst));
    counts
}

/// Adds the operands of one instruction.
#[inline(always)]
pub(crate) fn count_uses(counts: &mut SideTable<Value, u32>, inst: InstRef<'_>) {
    match *inst.operands() {
        [a, b] => [a, b].into_iter().for_each(|it| counts[it] += 1),
        ref operands => operands.iter().for_each(|&it| counts[it] += 1),
    }
}

/// The instructions that use each value. It stays right when they are removed or stop using it,
/// and learns of a new use through [`Self::add`].
///
/// ```
/// # use spv2ir_ir::{Module, Op};
/// # use spv2ir_passes::rewrite::{UseIndex, use_counts};
/// let module: Module = "fn @f(%x: f32) -> f32 {\n %y = fmul %x, %x\n return %y\n}".parse()?;
/// let square = module.insts_of(Op::FMul).next().unwrap();
/// let x = square.operands()[0];
/// assert_eq!(use_counts(&module)[x], 2);
/// assert!(UseIndex::of(&module).uses(&module, x).eq([(square.id(), 0), (square.id(), 1)]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct UseIndex(SideTable<Value, SmallVec<[(Inst, u32); 2]>>);

impl UseIndex {
    /// The uses in all of a module's functions.
    pub fn of(module: &Module) -> Self {
        let mut index = Self(SideTable::with_len(module.value_count()));
        for inst in module.insts() {
            for (position, &operand) in (0..).zip(inst.operands()) {
                index.0[operand].push((inst.id(), position));
            }
        }
        index
    }

    /// Notes an operand that has just been added or changed.
    pub fn add(&mut self, module: &Module, user: Inst, position: usize) {
        let noted = &mut self.0[module.inst(user).operands()[position]];
        if !noted.contains(&(user, position as u32)) {
            noted.push((user, position as u32));
        }
    }

    /// Each instruction that uses a value, with the position of that operand.
    pub fn uses(&self, module: &Module, value: Value) -> impl Iterator<Item = (Inst, usize)> {
        let noted = self.0[value].iter().map(|&(user, position)| (user, position as usize));
        noted.filter(move |&(user, position)| {
            module.contains_inst(user) && module.inst(user).operands().get(position) == Some(&value)
        })
    }
}

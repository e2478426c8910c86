//! Which part of an input or output a pointer leads to.

use smallvec::SmallVec;
pub use spv2ir_ir::interface::{
    Counts, Slot, components_per_scalar, flags_of_every_member, is_arrayed, is_placed,
    location_count,
};
use spv2ir_ir::{Def, Module, Op, Value, Variable};

/// A step from a pointer to one of its parts.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// To a member of a struct.
    Member(u32),
    /// To an element, a column or a component.
    Index(Value),
}

/// The variable that a pointer is derived from by `member` and `index` alone, and those steps.
/// Each step leads into a type, so they are few.
pub fn path(module: &Module, mut pointer: Value) -> Option<(Variable, SmallVec<[Step; 4]>)> {
    let mut steps = SmallVec::new();
    loop {
        let inst = match module.def(pointer) {
            Def::Variable(variable) => {
                steps.reverse();
                return Some((variable, steps));
            }
            Def::Result(inst) => module.inst(inst),
            _ => return None,
        };
        steps.push(match inst.op() {
            Op::Member => Step::Member(inst.index()?),
            Op::Index => Step::Index(inst.operands()[1]),
            _ => return None,
        });
        pointer = inst.operands()[0];
    }
}

/// The position of the value among the operands of `store_output`.
pub const STORED: usize = 2;

/// Whether an op reads an input that it names by a location, or as a built-in of an earlier stage.
pub fn reads_input(op: Op) -> bool {
    matches!(op, Op::LoadInput | Op::InterpolateInput | Op::BarycentricInput)
}

/// Whether an op is one of those, or reads or writes an output.
pub fn is_io(op: Op) -> bool {
    reads_input(op) || matches!(op, Op::LoadOutput | Op::StoreOutput)
}

//! Moves pure instructions across constructs, to where they run less often or only once.
//!
//! A forward walk merges and hoists, and a backward one sinks. Each moves an instruction straight
//! to its last place, so deep nesting costs no more moves.

mod dominance;
mod hoist;
mod numbering;
mod sink;

use smallvec::SmallVec;
use spv2ir_ir::{Class, Inst, InstRef, Module, Op, Properties, Space, Substitution};

use super::simplify::is_repeatable;
use crate::rewrite::query::{bodies, depends_on_subgroup, is_observable};

/// Reuses values across constructs, hoists what a loop does not change and what both arms of an
/// `if` compute, and sinks a value into the only arm that uses it.
pub fn move_code(module: &mut Module) -> bool {
    run(module, true)
}

/// The same. Without `wide_escapes`, it adds no `escape` of a vector or a 64-bit integer.
pub(crate) fn run(module: &mut Module, wide_escapes: bool) -> bool {
    if !module.has_any_op(|op| op.is(Properties::CONSTRUCT)) {
        return false;
    }
    let first_construct = |body| module.region(body).insts().find(|it| it.has_regions());
    let starts: SmallVec<[Inst; 4]> =
        bodies(module).into_iter().filter_map(first_construct).map(InstRef::id).collect();
    if starts.is_empty() {
        return false;
    }
    let mut substitution = Substitution::new();
    let hoisted = hoist::run(module, &starts, wide_escapes, &mut substitution);
    sink::run(module, &starts, substitution) || hoisted
}

/// Whether an instruction has one result, which is the same wherever it runs and with whom.
#[inline(always)]
fn is_movable(module: &Module, inst: InstRef<'_>) -> bool {
    let &[result] = inst.results() else { return false };
    match inst.info().class {
        Class::Alu => module.type_of(result).is_numeric(),
        Class::Control | Class::Other => false,
        _ => is_movable_read(module, inst),
    }
}

fn is_movable_read(module: &Module, inst: InstRef<'_>) -> bool {
    // The index of a descriptor or a push constant must be uniform, which it may be only in its arm.
    let is_constant = |at: usize| module.is_constant(inst.operands()[at]);
    let space = || module.type_of(inst.operands()[0]).space();
    match inst.op() {
        Op::Descriptor => is_constant(0),
        Op::LoadAt | Op::LoadIf if space() == Some(Space::PushConstant) && !is_constant(1) => false,
        _ => {
            module.type_of(inst.result()).is_numeric()
                && is_repeatable(module, inst)
                && !depends_on_subgroup(inst)
                && !is_observable(inst)
        }
    }
}

/// Whether a GPU does it as part of its users, so that holding its result would waste a register.
fn is_free(op: Op) -> bool {
    use Op::*;
    matches!(op, Vector | Splat | Swizzle | Extract | Insert | Bitcast | FNeg | FAbs)
        || matches!(op, Descriptor | LoadInput | SystemValue)
}

/// Whether a movable instruction may run where it was not going to.
fn is_speculatable(module: &Module, inst: InstRef<'_>) -> bool {
    inst.op().is(Properties::SPECULATABLE)
        || matches!(inst.op(), Op::LoadInput | Op::SystemValue)
            && inst.qualifiers().is_none()
            && inst.operands().iter().all(|&it| module.as_bits(it).is_some())
}

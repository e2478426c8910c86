//! Divisions by one value share its reciprocal.

use hashbrown::HashMap;
use spv2ir_ir::{Builder, Inst, Module, Op, Value};

use super::Change;
use super::algebra::encode;
use crate::analysis::freedom::{Freedom, Freedoms};
use crate::rewrite::walk::Visibility;

/// For each divisor, the latest division by it that is still one: the reciprocal, once it is shared.
#[derive(Default)]
pub(super) struct Divisors(HashMap<Value, Inst>);

impl Divisors {
    /// Turns a division into a product, if an earlier one that it can see has the same divisor.
    #[inline(never)]
    pub(super) fn share(
        &mut self,
        module: &mut Module,
        inst: Inst,
        visibility: &Visibility,
        freedoms: &Freedoms,
    ) -> Option<Change> {
        let view = module.inst(inst);
        let &[dividend, divisor] = view.operands() else { return None };
        let is_free = freedoms.of_inst(module, view).contains(Freedom::RECIPROCAL);
        (is_free && !module.is_constant(divisor)).then_some(())?;
        let noted = self.0.entry(divisor).or_insert(inst);
        let is_usable = |&it: &Inst| {
            it != inst
                && module.contains_inst(it)
                && visibility.is_open(module.inst(it).parent())
                && (module.inst(it).flags(), module.inst(it).attrs())
                    == (view.flags(), view.attrs())
        };
        let Some(earlier) = Some(*noted).filter(is_usable) else {
            *noted = inst;
            return None;
        };
        let first = module.inst(earlier).operands()[0];
        if first == dividend {
            return Some(Change::Equals(module.inst(earlier).result()));
        }
        let ty = module.type_of(divisor);
        let one = module.splat(ty, encode(ty, 1.0)?);
        let mut reciprocal = module.inst(earlier).result();
        if first != one {
            reciprocal = Builder::replacing(module, earlier).fdiv(one, divisor);
            *noted = module.producer(reciprocal)?.id();
            multiply(module, earlier, reciprocal);
        }
        multiply(module, inst, reciprocal);
        Some(Change::Revisit(inst))
    }
}

fn multiply(module: &mut Module, division: Inst, reciprocal: Value) {
    module.set_op(division, Op::FMul);
    module.operands_mut(division)[1] = reciprocal;
}

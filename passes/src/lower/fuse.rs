//! Products and sums to fused multiply-adds.

use spv2ir_ir::{Attr, Builder, FastMath, Inst, InstRef, Module, Op, Scalar, Value};

use crate::Error;
use crate::analysis::freedom::{Freedom, Freedoms};
use crate::rewrite::{SideTable, use_counts};
use crate::set::Set;

/// Fuses an `fmul` into the `fadd` or `fsub` that is its only use.
///
/// It leaves ops that are exact, have a rounding, or may not be contracted. Run it last, since other
/// passes see less in an `fma` than in its two halves.
#[derive(Clone, Debug)]
pub struct Fuse {
    types: Set<Scalar>,
}

impl Default for Fuse {
    fn default() -> Self {
        Self::only([Scalar::F16, Scalar::F32, Scalar::F64])
    }
}

/// A sum that can absorb one of its operands.
struct Fusion {
    product: Inst,
    /// An `fneg` between the product and the sum.
    negation: Option<Inst>,
    /// Which operand of the sum it is.
    position: usize,
}

impl Fuse {
    /// Fuses floats of these types alone.
    pub fn only(types: impl IntoIterator<Item = Scalar>) -> Self {
        Self { types: types.into_iter().collect() }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        let freedoms = Freedoms::of(module, Freedom::CONTRACT);
        let may_contract = |module: &Module, inst: InstRef<'_>| {
            module.type_of(inst.result()).element().is_some_and(|it| self.types.contains(it))
                && freedoms.of_inst(module, inst).contains(Freedom::CONTRACT)
        };
        let sums = module.insts().filter(|inst| matches!(inst.op(), Op::FAdd | Op::FSub));
        let sums: Vec<Inst> =
            sums.filter(|&it| may_contract(module, it)).map(InstRef::id).collect();
        if sums.is_empty() {
            return Ok(false);
        }
        let (uses, mut progress) = (use_counts(module), false);
        for sum in sums {
            if let Some(fusion) = find(module, module.inst(sum), &uses, may_contract) {
                fuse(module, sum, &fusion);
                progress = true;
            }
        }
        module.check_room(0)?;
        Ok(progress)
    }
}

fn find(
    module: &Module,
    sum: InstRef<'_>,
    uses: &SideTable<Value, u32>,
    may_contract: impl Fn(&Module, InstRef<'_>) -> bool,
) -> Option<Fusion> {
    // A product from another region would move into a loop, or out of the reach of its operands.
    let absorbable = |value: Value, op| {
        module.producer(value).filter(|it| {
            it.op() == op
                && uses[value] == 1
                && it.parent() == sum.parent()
                && may_contract(module, *it)
        })
    };
    // The second operand goes first, so that a chain of sums becomes a chain of `fma`.
    [1, 0].into_iter().find_map(|position| {
        let operand = sum.operands()[position];
        let negation = absorbable(operand, Op::FNeg);
        let product = absorbable(negation.map_or(operand, |it| it.operands()[0]), Op::FMul)?;
        Some(Fusion { product: product.id(), negation: negation.map(InstRef::id), position })
    })
}

fn fuse(module: &mut Module, sum: Inst, fusion: &Fusion) {
    let (view, product) = (module.inst(sum), module.inst(fusion.product));
    let [x, mut y] = [0, 1].map(|at| product.operands()[at]);
    let mut addend = view.operands()[1 - fusion.position];
    let subtracts = view.op() == Op::FSub;
    // The fused op has only the freedoms that both had.
    let flags = view.flags() & product.flags();
    let fast_math = view.fast_math().zip(product.fast_math()).map(|(a, b)| Attr::FastMath(a & b));
    let fast_math = fast_math.or_else(|| {
        view.fast_math().or(product.fast_math()).map(|_| Attr::FastMath(FastMath::CONTRACT))
    });
    let mut b = Builder::replacing(module, sum);
    if fusion.negation.is_some() != (subtracts && fusion.position == 1) {
        y = b.fneg(y);
    }
    if subtracts && fusion.position == 0 {
        addend = b.fneg(addend);
    }
    module.rewrite(sum, Op::Fma, &[x, y, addend], fast_math.as_slice());
    module.set_flags(sum, flags);
    fusion.negation.into_iter().chain([fusion.product]).for_each(|inst| module.remove(inst));
}

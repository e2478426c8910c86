//! Products and sums to fused multiply-adds.

use spv2ir_ir::{Attr, Builder, FastMath, Inst, InstRef, Module, Op, Scalar, Value};

use crate::Error;
use crate::analysis::freedom::{Freedom, Freedoms};
use crate::rewrite::walk::for_each_in_module;
use crate::rewrite::{SideTable, count_uses};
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
        if !module.has_op(Op::FMul) {
            return Ok(false);
        }
        let (mut uses, mut sums) = (SideTable::with_len(module.value_count()), Vec::new());
        sums.reserve(module.inst_count() / 2);
        for_each_in_module(module, |inst| {
            count_uses(&mut uses, inst);
            if matches!(inst.op(), Op::FAdd | Op::FSub) {
                sums.push(inst.id());
            }
        });
        let mut progress = false;
        for sum in sums {
            let view = module.inst(sum);
            let is_fused =
                module.type_of(view.result()).element().is_some_and(|it| self.types.contains(it));
            let may_contract =
                |inst: InstRef<'_>| freedoms.of_inst(module, inst).contains(Freedom::CONTRACT);
            if is_fused
                && may_contract(view)
                && let Some(fusion) = find(module, view, &uses, may_contract)
            {
                fuse(module, sum, &fusion);
                progress = true;
            }
        }
        module.check_room(0)?;
        Ok(progress)
    }
}

#[inline(always)]
fn find(
    module: &Module,
    sum: InstRef<'_>,
    uses: &SideTable<Value, u32>,
    may_contract: impl Fn(InstRef<'_>) -> bool,
) -> Option<Fusion> {
    // A product from another region would move into a loop, or out of the reach of its operands.
    let sole = |value: Value| {
        module.producer(value).filter(|it| uses[value] == 1 && it.parent() == sum.parent())
    };
    // The second operand goes first, so that a chain of sums becomes a chain of `fma`.
    for position in [1, 0] {
        let Some(operand) = sole(sum.operands()[position]) else { continue };
        let (product, negation) = match operand.op() {
            Op::FNeg if may_contract(operand) => (sole(operand.operands()[0]), Some(operand.id())),
            _ => (Some(operand), None),
        };
        if let Some(product) = product.filter(|&it| it.op() == Op::FMul && may_contract(it)) {
            return Some(Fusion { product: product.id(), negation, position });
        }
    }
    None
}

fn fuse(module: &mut Module, sum: Inst, fusion: &Fusion) {
    let (view, product) = (module.inst(sum), module.inst(fusion.product));
    let &[x, mut y] = product.operands() else { return };
    let mut addend = view.operands()[1 - fusion.position];
    let subtracts = view.op() == Op::FSub;
    // The fused op has only the freedoms that both had.
    let flags = view.flags() & product.flags();
    let fast_math = view.fast_math().zip(product.fast_math()).map(|(a, b)| a & b);
    let fast_math =
        fast_math.or_else(|| view.fast_math().or(product.fast_math()).map(|_| FastMath::CONTRACT));
    let mut b = Builder::replacing(module, sum);
    (b.float_flags, b.fast_math) = (flags, fast_math);
    if fusion.negation.is_some() != (subtracts && fusion.position == 1) {
        y = b.fneg(y);
    }
    if subtracts && fusion.position == 0 {
        addend = b.fneg(addend);
    }
    module.rewrite(sum, Op::Fma, &[x, y, addend], fast_math.map(Attr::FastMath).as_slice());
    module.set_flags(sum, flags);
    fusion.negation.into_iter().for_each(|inst| module.remove(inst));
    module.remove(fusion.product);
}

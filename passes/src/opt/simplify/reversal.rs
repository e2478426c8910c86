//! Shifts and masks that reverse the bits of a word, as in a Hammersley sequence, to `bit_reverse`.
//!
//! It follows the bits back to their source, so neither the order of the swaps matters nor that
//! some have been folded away.

use spv2ir_ir::{Builder, Inst, Module, Op, Type, Value};

use super::Change;
use crate::rewrite::query::first_after;

/// The most instructions that are looked through. Five rounds of swaps take about 160.
const BUDGET: u32 = 256;

/// A reversal of fewer bits may be as cheap by hand.
const FEWEST_BITS: u32 = 4;

/// Rewrites an `or` that ends a reversal.
pub(super) fn rewrite(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = module.inst(inst);
    let &[a, b] = view.operands() else { return None };
    let [a, b] = [module.producer(a)?, module.producer(b)?];
    let swaps = matches!((a.op(), b.op()), (Op::Shl, Op::UShr) | (Op::UShr, Op::Shl))
        && a.operands()[1] == b.operands()[1];
    // OpenCL has the op only by an extension.
    let is_had = module.type_of(view.result()) == Type::I32 && !module.environment().is_kernel();
    (swaps && is_had).then_some(())?;
    let mut trace = Trace { module, source: None, reversed: 0, budget: BUDGET };
    trace.follow(view.result(), u32::MAX, 0)?;
    let (source, mask, before) = (trace.source?, trace.reversed, view.prev());
    (mask.count_ones() >= FEWEST_BITS).then_some(())?;
    let mut b = Builder::replacing(module, inst);
    let operands = [b.bit_reverse(source), b.int(Type::I32, mask.into())];
    module.rewrite(inst, Op::And, &operands, &[]);
    Some(Change::Revisit(first_after(module, before, inst)))
}

struct Trace<'m> {
    module: &'m Module,
    source: Option<Value>,
    /// The bits of the result that have been found in the source. The others are zero.
    reversed: u32,
    budget: u32,
}

impl Trace<'_> {
    /// Follows these bits of a value, each of which lands `shift` places higher in the result.
    fn follow(&mut self, value: Value, bits: u32, shift: i32) -> Option<()> {
        if bits == 0 {
            return Some(());
        }
        self.budget = self.budget.checked_sub(1)?;
        let constant = |value| u32::try_from(self.module.as_scalar(value)?).ok();
        let step = self.module.producer(value).and_then(|it| match *it.operands() {
            [x, y] => Some((it.op(), x, y, constant(y))),
            _ => None,
        });
        match step {
            Some((Op::Or, x, y, _)) => {
                self.follow(x, bits, shift).and_then(|()| self.follow(y, bits, shift))
            }
            Some((Op::And, x, _, Some(mask))) => self.follow(x, bits & mask, shift),
            Some((Op::Shl, x, _, Some(by @ ..32))) => self.follow(x, bits >> by, shift + by as i32),
            Some((Op::UShr, x, _, Some(by @ ..32))) => {
                self.follow(x, bits << by, shift - by as i32)
            }
            _ => {
                let from = bits.trailing_zeros() as i32;
                let is_mirrored = bits.is_power_of_two() && from + shift == 31 - from;
                self.reversed |= bits.reverse_bits();
                (is_mirrored && *self.source.get_or_insert(value) == value).then_some(())
            }
        }
    }
}

//! Evaluates an instruction in place of writing it.

use spv2ir_ir::{Class, Constant};

use crate::builder::prelude::*;

impl Builder<'_> {
    /// The result of an instruction whose operands are constants. It takes no [`NewInst`], which
    /// its callers would have to put in memory even when they do not fold.
    #[cold]
    pub fn fold(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        flags: Flags,
        results: &[Type],
    ) -> Result<Value> {
        let new = NewInst::new(op, operands, results).attrs(attrs).flags(flags);
        self.check(&new)?;
        let folded = if new.op.info().class == Class::Alu {
            self.fold_alu(new).or_else(|| self.fold_address_arithmetic(new))
        } else {
            self.fold_address(new)
        };
        folded.ok_or_else(|| self.not_constant(new.op))
    }

    fn fold_alu(&mut self, new: NewInst<'_>) -> Option<Value> {
        let mut operands = Values::from_slice(new.operands);
        for operand in &mut operands {
            if self.module.as_constant(*operand) == Some(Constant::Undef) {
                *operand = self.module.zero(self.type_of(*operand));
            }
        }
        if let (Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod, [dividend, divisor]) =
            (new.op, &mut operands[..])
        {
            (*dividend, *divisor) = self.without_zero_divisor(*dividend, *divisor)?;
        }
        self.module
            .fold(&NewInst::new(new.op, &operands, new.results).attrs(new.attrs).flags(new.flags))
    }

    /// Turns each `x / 0` into `0 / 1`. It may give any value, and it comes from defaults that are
    /// placeholders; with 0, a size that is computed from it gets a warning and not gigabytes.
    fn without_zero_divisor(&mut self, dividend: Value, divisor: Value) -> Option<(Value, Value)> {
        let ty = self.type_of(divisor);
        let pairs = self.module.as_bits(dividend)?.iter().zip(self.module.as_bits(divisor)?);
        let (above, below): (Vec<u64>, Vec<u64>) =
            pairs.map(|(&above, &below)| if below == 0 { (0, 1) } else { (above, below) }).unzip();
        let mut constant = |bits| self.module.constant(ty, Constant::Bits(bits));
        Some((constant(&above), constant(&below)))
    }

    #[cold]
    pub fn not_constant(&self, op: Op) -> crate::Error {
        error!(
            Unsupported,
            "Unhandled OpSpecConstantOp: the result of this {op} is not known before the program runs"
        )
    }
}

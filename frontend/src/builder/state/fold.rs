//! Evaluates an instruction in place of writing it.

use spv2ir_ir::{Class, Constant, Properties};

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
        let rounds = op.is(Properties::COMPONENTWISE)
            && op != Op::Select
            && operands
                .iter()
                .map(|&it| self.type_of(it))
                .chain(results.iter().copied())
                .any(|ty| ty.is_float());
        if rounds {
            self.add_float_controls()?;
        }
        if operands.iter().any(|&operand| self.module.as_open(operand).is_some()) {
            if let (true, &[ty]) = (rounds, results)
                && ty.count() > 1
            {
                return self.fold_each_component(new, ty);
            }
            if let Some(open) = self.move_components(new).or_else(|| self.computed(new)) {
                return Ok(open);
            }
            let fixed: Values = operands.iter().map(|&operand| self.fix(operand)).collect();
            return self.fold(op, &fixed, attrs, flags, results);
        }
        let folded = if new.op.info().class == Class::Alu {
            self.fold_alu(new).or_else(|| self.fold_address_arithmetic(new))
        } else {
            self.fold_address(new)
        };
        folded.ok_or_else(|| match self.module.entry_points.len() {
            2.. if rounds => error!(
                Unsupported,
                "Unhandled OpSpecConstantOp: the float controls of the entry points give this {op} different results; choose one with --entry"
            ),
            _ => self.not_constant(op),
        })
    }

    /// Some components of an open vector may be known, and float controls apply to those now.
    fn fold_each_component(&mut self, new: NewInst<'_>, ty: Type) -> Result<Value> {
        let mut components = Values::new();
        for index in 0..ty.count() {
            let each = new.operands.iter().map(|&it| self.module.constant_component(it, index));
            let lane = each.collect::<Option<Values>>().ok_or_else(|| self.not_constant(new.op))?;
            components.push(self.fold(new.op, &lane, new.attrs, new.flags, &[ty.with_count(1)])?);
        }
        self.fold(Op::Vector, &components, &[], Flags::empty(), &[ty])
    }

    fn fold_alu(&mut self, new: NewInst<'_>) -> Option<Value> {
        let mut operands = Values::from_slice(new.operands);
        for operand in &mut operands {
            if self.module.as_constant(*operand) == Some(Constant::Undef) {
                *operand = self.module.zero(self.type_of(*operand));
            }
        }
        let new = NewInst::new(new.op, &operands, new.results).attrs(new.attrs).flags(new.flags);
        match new.op {
            // An expression makes 0 of a division by zero.
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod => self.computed(new),
            _ => self.module.fold(&new),
        }
    }

    /// An expression has no attributes or flags, and only some of those change a result.
    fn computed(&mut self, new: NewInst<'_>) -> Option<Value> {
        let rounds = new.attrs.iter().any(|attr| matches!(attr, Attr::Rounding(_)));
        (!rounds && !new.flags.contains(Flags::SATURATE)).then_some(())?;
        self.module.computed(new.op, new.operands, *new.results.first()?)
    }

    #[cold]
    pub fn not_constant(&self, op: Op) -> crate::Error {
        error!(
            Unsupported,
            "Unhandled OpSpecConstantOp: the result of this {op} is not known before the program runs"
        )
    }
}

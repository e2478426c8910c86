//! The ops that work on single components, and reductions.

use spv2ir_ir::{Attr, InstBuf, MatrixReduction, NewInst, Op, Scalar, Sign, Type, Values};

use super::code::{Code, Share};
use super::exchange::cost;
use crate::Error;
use crate::rewrite::Term;

/// The longest share in which a dynamic index becomes selects, so that it can stay in registers.
const MAX_SELECTED: u32 = 32;

impl<'f> Code<'f, '_> {
    /// An index that is sure to lie in a share. Outside it, any component will do.
    pub fn confined(self, share: &Share, index: Term<'f>) -> Term<'f> {
        index.resize(Sign::Unsigned, Scalar::I32).umin(i64::from(share.shape.layout.length()) - 1)
    }

    /// The code for selects among the components, if those should stand for an index.
    fn selecting(self, share: &Share, index: Term<'f>) -> Option<Self> {
        let selects = index.as_scalar().is_none() && share.shape.layout.length() <= MAX_SELECTED;
        selects.then(|| self.sized(&share.shape, 1)).filter(|code| code.is_unrolled)
    }

    pub fn extract(self, from: &Share, index: Term<'f>) -> Term<'f> {
        let Some(code) = self.selecting(from, index) else {
            return self.get(from, self.confined(from, index));
        };
        let (index, others) =
            (index.resize(Sign::Unsigned, Scalar::I32), from.shape.layout.length() - 1);
        let [value] = code.fold(others, [self.get(from, self.number(0))], |at, [value]| {
            [value.except(index.eq(at + 1), self.get(from, at + 1))]
        });
        value
    }

    pub fn insert(self, from: &Share, value: Term<'f>, index: Term<'f>, to: &Share) {
        let Some(code) = self.selecting(from, index) else {
            self.copy(from, to);
            return self.set(to, self.confined(to, index), value);
        };
        let index = index.resize(Sign::Unsigned, Scalar::I32);
        code.fill(to, |at| self.get(from, at).except(index.eq(at), value));
    }

    /// Applies an op, with the flags and the rounding of `inst`, to shares of one layout.
    pub fn map(self, op: Op, inst: &InstBuf, operands: &[Share], to: &Share) {
        let attrs: Vec<Attr> =
            inst.attrs().iter().copied().filter(|it| !matches!(it, Attr::Alu(_))).collect();
        let results = [Type::scalar(to.shape.component)];
        self.sized(&to.shape, 1).fill(to, |index| {
            let operands: Values = operands.iter().map(|it| self.get(it, index).value).collect();
            let new = NewInst::new(op, &operands, &results).attrs(&attrs).flags(inst.flags());
            self.f.build(|b| b.fold(new))
        });
    }

    /// Each lane folds the part that belongs to each of its components, in row-major order.
    pub fn reduce(self, inst: &InstBuf, from: &Share, to: &Share) -> Result<(), Error> {
        let (layout, [rows, columns]) = (&to.shape.layout, from.shape.layout.size);
        // A part starts at the coordinate of its result, times the scale.
        let (scale, [height, width]) = match inst.reduction() {
            Some(MatrixReduction::Row) => ([1, 0], [1, columns]),
            Some(MatrixReduction::Column) => ([0, 1], [rows, 1]),
            Some(MatrixReduction::Quad) => ([2, 2], [2, 2]),
            _ => ([0, 0], [rows, columns]),
        };
        let steps = layout.lanes.iter().map(|it| [it[0] * scale[0], it[1] * scale[1]]).collect();
        let code = self.sized(&to.shape, u64::from(height * width) * cost(&from.shape, &steps));
        let ([reader], callee) = (self.readers([(from, &steps)])?, inst.callee().map(Attr::Callee));
        let combined = |origin: [Term<'f>; 2]| {
            let start = [0, 1].map(|axis| origin[axis] * i64::from(scale[axis]));
            let [value] =
                code.fold(height * width - 1, [code.read(&reader, start)], |done, [value]| {
                    let (next, width) = (done + 1, i64::from(width));
                    let down = next / width;
                    let other =
                        code.read(&reader, [start[0] + down, start[1] + (next - down * width)]);
                    let (operands, ty) = ([value.value, other.value], value.ty());
                    [self.f.build(|b| b.value(Op::Call, &operands, callee.as_slice(), ty))]
                });
            value
        };
        let whole = (scale == [0, 0]).then(|| combined([self.number(0); 2]));
        code.fill(to, |index| whole.unwrap_or_else(|| combined(code.index_origin(layout, index))));
        Ok(())
    }
}

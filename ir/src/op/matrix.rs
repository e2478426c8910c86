//! The rules of the signatures of cooperative matrix ops.

use super::check::{Checked, require};
use super::relations::{Check, attr, bit_size};
use crate::{
    Attr, CooperativeMatrix, MatrixOperands, MatrixReduction, MatrixUse, Op, Properties, Rule,
    Tile, Type,
};

/// A number of rows or columns, or that of a scope, unless it is open.
#[derive(Clone, Copy)]
struct Size(Option<u32>);

/// An open size may turn out to be any, so the rule waits until it is specialized.
impl PartialEq for Size {
    fn eq(&self, other: &Self) -> bool {
        self.0.zip(other.0).is_none_or(|(a, b)| a == b)
    }
}

fn rows(matrix: CooperativeMatrix) -> Size {
    Size(matrix.open_rows.is_none().then_some(matrix.rows.into()))
}

fn columns(matrix: CooperativeMatrix) -> Size {
    Size(matrix.open_columns.is_none().then_some(matrix.columns.into()))
}

fn scope(matrix: CooperativeMatrix) -> Size {
    Size(matrix.open_scope.is_none().then_some(matrix.scope.code()))
}

fn extent(matrix: CooperativeMatrix) -> (Size, Size, Size) {
    (scope(matrix), rows(matrix), columns(matrix))
}

fn accumulates(matrix: CooperativeMatrix) -> bool {
    matrix.usage == MatrixUse::Accumulator
}

impl Check<'_> {
    pub fn matrix(&self) -> Checked {
        if self.inst.op == Op::CmatStore {
            self.writable()?;
        }
        match (
            self.inst.op,
            self.module.types.as_matrix(self.first),
            self.module.types.as_matrix(self.result),
        ) {
            (Op::CmatLoad | Op::CmatStore, ..) => require(
                self.module.types.pointee(self.first).is_some_and(Type::is_numeric),
                "it needs a pointer to a scalar or vector",
            ),
            (Op::CmatSplat, _, Some(result)) => require(
                self.first == result.component.signless(),
                "the operand must be of the result's component type",
            ),
            (Op::CmatMulAdd, Some(a), Some(result)) => {
                let [b, c] = [1, 2]
                    .map(|at| self.module.types.as_matrix(self.operand(at)).unwrap_or(result));
                let product = (scope(a), rows(a), columns(b));
                let fits = columns(a) == rows(b)
                    && scope(a) == scope(b)
                    && product == extent(c)
                    && product == extent(result);
                require(fits, "the matrices' scopes and sizes must agree")
            }
            (Op::CmatMap, _, Some(result)) => self.map(result),
            (Op::CmatConvert | Op::CmatTranspose, Some(from), Some(to)) => self.convert(from, to),
            (Op::CmatReduce, Some(from), Some(to)) => self.reduce(from, to),
            (Op::TileMulAdd, ..) => self.tiles(),
            _ => Ok(()),
        }
    }

    fn tiles(&self) -> Checked {
        let inst = self.inst;
        let (Some(a), Some(b), Some(c)) =
            (attr!(inst, ATile), attr!(inst, BTile), attr!(inst, CTile))
        else {
            return Ok(());
        };
        require(Tile::multiply([a, b, c]), "the tiles' sizes, types and lanes must agree")?;
        require(
            self.operand_types().eq([a, b, c].map(Tile::words)),
            "each operand must have as many 32-bit words as its tile fills",
        )?;
        let flags = attr!(inst, MatrixOperands).unwrap_or_default();
        require(!flags.contains(MatrixOperands::SATURATING), "it cannot saturate")
    }

    /// Whether an ALU op makes a component of `result` from one of each operand.
    fn maps(&self, op: Op, result: CooperativeMatrix) -> bool {
        let component =
            |ty: Type| self.module.types.as_matrix(ty).map(|matrix| matrix.component.signless());
        let (first, to) =
            (component(self.first).unwrap_or(self.first), result.component.signless());
        let (info, allows) =
            (op.info(), |rule: Rule, ty: Type| rule.allows(&self.module.types, ty, first));
        let maps = op.is(Properties::PURE | Properties::COMPONENTWISE) && op != Op::Select;
        (maps || op == Op::Bitcast && bit_size(first) == bit_size(to))
            && info.operands.len() == self.inst.operands.len()
            && info.results.iter().all(|&rule| allows(rule, to))
            && (info.operands.iter().zip(self.operand_types()))
                .all(|(operand, ty)| component(ty).is_some_and(|ty| allows(operand.rule, ty)))
    }

    fn map(&self, result: CooperativeMatrix) -> Checked {
        let matrices = || self.operand_types().filter_map(|ty| self.module.types.as_matrix(ty));
        require(
            attr!(self.inst, Alu).is_some_and(|op| self.maps(op, result))
                && matrices().all(|matrix| extent(matrix) == extent(result)),
            "the matrices must be of one size, with components that suit the operation",
        )?;
        require(
            matrices().all(|matrix| matrix.usage == result.usage),
            "the matrices must have one use",
        )
    }

    fn convert(&self, from: CooperativeMatrix, to: CooperativeMatrix) -> Checked {
        use Op::*;
        if self.inst.op == CmatTranspose {
            require(
                accumulates(from) && !accumulates(to),
                "it must make an A or a B matrix of an accumulator",
            )?;
            require(
                extent(to) == (scope(from), columns(from), rows(from)),
                "the result must have the operand's scope, with rows and columns swapped",
            )?;
        } else {
            require(
                accumulates(from) != accumulates(to),
                "exactly one of the operand and the result must be an accumulator",
            )?;
            require(extent(to) == extent(from), "the matrices' scopes and sizes must agree")?;
        }
        match attr!(self.inst, Alu) {
            None => require(
                from.component.signless() == to.component.signless(),
                "the matrices must have one component type",
            ),
            Some(op) => require(
                matches!(op, UConvert | SConvert | FConvert | UToF | SToF | FToU | FToS)
                    && self.maps(op, to),
                "the operation must be a conversion that suits the components",
            ),
        }
    }

    fn reduce(&self, from: CooperativeMatrix, to: CooperativeMatrix) -> Checked {
        require(
            accumulates(from) && accumulates(to) && scope(from) == scope(to),
            "the matrices must be accumulators of one scope",
        )?;
        require(from.component == to.component, "the matrices must have one component type")?;
        let halves = |whole: Size, half: Size| Size(half.0.map(|it| 2 * it)) == whole;
        match attr!(self.inst, Reduction) {
            Some(MatrixReduction::Row) => {
                require(rows(from) == rows(to), "the result must have as many rows")
            }
            Some(MatrixReduction::Column) => {
                require(columns(from) == columns(to), "the result must have as many columns")
            }
            Some(MatrixReduction::Quad) => require(
                halves(rows(from), rows(to)) && halves(columns(from), columns(to)),
                "the result must have half the rows and half the columns",
            ),
            Some(MatrixReduction::Whole) | None => Ok(()),
        }?;
        let Some(callee) = attr!(self.inst, Callee).and_then(|it| self.module.functions.get(it))
        else {
            return require(false, "the callee has been removed");
        };
        require(
            callee.params.iter().map(|param| param.ty).eq([from.component; 2])
                && callee.result == Some(from.component),
            "the function must take two components and return one",
        )
    }
}

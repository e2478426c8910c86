//! Matrix arithmetic, as vector ops on columns.

use spv2ir_ir::Lanes;

use crate::builder::prelude::*;

handlers! {
    Functions {
        MatrixTimesScalar => matrix_times_scalar(),
        MatrixTimesVector => matrix_times_vector(),
        VectorTimesMatrix => vector_times_matrix(),
        MatrixTimesMatrix => matrix_times_matrix(),
        OuterProduct => outer_product(),
        Transpose => transpose(),
    }
}

/// The determinants of a square matrix's submatrices, each computed once.
struct Minors {
    /// The components, column after column.
    components: Values,
    size: u32,
    /// By a mask of columns, then a mask of rows.
    known: [[Option<Value>; 16]; 16],
}

impl<'w> Builder<'w> {
    fn columns(&mut self, id: Id) -> Result<Values> {
        let object = self.object(id)?;
        if matches!(self.kind(object.ty), Kind::Matrix(_)) {
            self.leaves_of(object)
        } else {
            Err(self.not_a(id, "a matrix"))
        }
    }

    fn vector(&mut self, id: Id) -> Result<Value> {
        let value = self.value(id)?;
        if self.type_of(value).is_vector() { Ok(value) } else { Err(self.not_a(id, "a vector")) }
    }

    fn define_columns(&mut self, columns: &[Value]) -> Result {
        let kind = self.module.types.kind(self.memory_type(self.outcome.ty)?);
        let TypeKind::Matrix(matrix) = kind else { invalid!("the result type must be a matrix") };
        let (count, column) = (columns.len(), self.type_of(columns[0]));
        ensure!(
            (matrix.columns as usize, matrix.column) == (count, column),
            "the result type must have {count} columns of {column}"
        );
        let repr = self.split(columns)?;
        self.define_repr(repr)
    }

    fn scaled(&mut self, columns: &[Value], scalar: Value) -> Result<Values> {
        ensure!(self.type_of(scalar).is_scalar(), "the factor must be a scalar");
        let factor = self.splat(scalar, self.type_of(columns[0]).count())?;
        columns.iter().map(|&column| self.compute(Op::FMul, &[column, factor])).collect()
    }

    fn matrix_times_scalar(&mut self, operands: &mut Operands<'w>) -> Result {
        if let Kind::CooperativeMatrix(_) = self.kind(self.outcome.ty) {
            return self.scale_cooperative_matrix(operands);
        }
        let (columns, scalar) = (self.columns(operands.id()?)?, self.value(operands.id()?)?);
        let columns = self.scaled(&columns, scalar)?;
        self.define_columns(&columns)
    }

    /// A column times one component of a vector, which has the same component type.
    #[inline(always)]
    fn weighted(&mut self, column: Value, ty: Type, weights: Value, index: u32) -> Result<Value> {
        let lanes = Lanes::new(std::iter::repeat_n(index, ty.count() as usize));
        let weight = self.rearrange(Op::Swizzle, &[weights], &[Attr::Lanes(lanes)], ty)?;
        self.alu(Op::FMul, &[column, weight], ty)
    }

    /// The type of a column that can be multiplied by a vector's components.
    fn column_type(&self, column: Value, weights: Value) -> Result<Type> {
        let ty = self.type_of(column);
        ensure!(
            ty.is_float() && ty.with_count(1) == self.type_of(weights).with_count(1),
            "both sides must have one float component type"
        );
        Ok(ty)
    }

    fn combine(&mut self, columns: &[Value], weights: Value) -> Result<Value> {
        ensure!(
            columns.len() == self.type_of(weights).count() as usize,
            "the right side must have a row for each column of the left"
        );
        let (ty, mut sum) = (self.column_type(columns[0], weights)?, weights);
        for (&column, index) in columns.iter().zip(0..) {
            let term = self.weighted(column, ty, weights, index)?;
            sum = if index == 0 { term } else { self.alu(Op::FAdd, &[sum, term], ty)? };
        }
        Ok(sum)
    }

    fn matrix_times_vector(&mut self, operands: &mut Operands<'w>) -> Result {
        let (columns, vector) = (self.columns(operands.id()?)?, self.vector(operands.id()?)?);
        let product = self.combine(&columns, vector)?;
        self.define(product)
    }

    fn vector_times_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let (vector, mut columns) = (self.vector(operands.id()?)?, self.columns(operands.id()?)?);
        let ty = self.type_of(vector);
        ensure!(ty == self.type_of(columns[0]), "the vector must have the type of a column");
        for column in &mut columns {
            *column = self.alu(Op::Dot, &[vector, *column], ty.with_count(1))?;
        }
        let product = self.gather(&columns, self.result_type()?)?;
        self.define(product)
    }

    fn matrix_times_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let (left, mut columns) = (self.columns(operands.id()?)?, self.columns(operands.id()?)?);
        for column in &mut columns {
            *column = self.combine(&left, *column)?;
        }
        self.define_columns(&columns)
    }

    fn outer_product(&mut self, operands: &mut Operands<'w>) -> Result {
        let (column, row) = (self.vector(operands.id()?)?, self.vector(operands.id()?)?);
        let ty = self.column_type(column, row)?;
        let columns = (0..self.type_of(row).count())
            .map(|index| self.weighted(column, ty, row, index))
            .collect::<Result<Values>>()?;
        self.define_columns(&columns)
    }

    fn transpose(&mut self, operands: &mut Operands<'w>) -> Result {
        let columns = self.columns(operands.id()?)?;
        let column_type = self.type_of(columns[0]);
        let row = |index: u32| {
            let components = columns
                .iter()
                .map(|&column| self.extract(column, index))
                .collect::<Result<Values>>()?;
            self.gather(&components, column_type.with_count(columns.len() as u32))
        };
        let rows = (0..column_type.count()).map(row).collect::<Result<Values>>()?;
        self.define_columns(&rows)
    }

    fn minors_of(&mut self, id: Id) -> Result<Minors> {
        let (columns, mut components) = (self.columns(id)?, Values::new());
        ensure!(
            self.type_of(columns[0]).count() as usize == columns.len(),
            "the matrix must be square"
        );
        columns.iter().try_for_each(|&column| self.push_components(column, &mut components))?;
        Ok(Minors { components, size: columns.len() as u32, known: Default::default() })
    }

    /// Expands the determinant of some columns and as many rows along the first of the columns.
    fn minor(&mut self, minors: &mut Minors, columns: u32, rows: u32) -> Result<Value> {
        if let Some(known) = minors.known[columns as usize][rows as usize] {
            return Ok(known);
        }
        let (column, size) = (columns.trailing_zeros(), minors.size);
        let mut sum = minors.components[(column * size + rows.trailing_zeros()) as usize];
        if !columns.is_power_of_two() {
            for (position, row) in (0..size).filter(|row| rows >> row & 1 != 0).enumerate() {
                let rest = self.minor(minors, columns - (1 << column), rows - (1 << row))?;
                let term = self.compute(
                    Op::FMul,
                    &[minors.components[(column * size + row) as usize], rest],
                )?;
                sum = if position == 0 {
                    term
                } else {
                    self.compute([Op::FAdd, Op::FSub][position % 2], &[sum, term])?
                };
            }
        }
        minors.known[columns as usize][rows as usize] = Some(sum);
        Ok(sum)
    }

    pub fn determinant(&mut self, operands: &mut Operands<'w>) -> Result {
        let mut minors = self.minors_of(operands.id()?)?;
        let all = (1 << minors.size) - 1;
        let determinant = self.minor(&mut minors, all, all)?;
        self.define(determinant)
    }

    /// The transposed matrix of cofactors, over the determinant.
    pub fn matrix_inverse(&mut self, operands: &mut Operands<'w>) -> Result {
        let mut minors = self.minors_of(operands.id()?)?;
        let (size, all) = (minors.size, (1 << minors.size) - 1);
        let determinant = self.minor(&mut minors, all, all)?;
        let divisor = self.splat(determinant, size)?;
        let mut columns = Values::new();
        for column in 0..size {
            let cofactor = |row: u32| {
                let minor = self.minor(&mut minors, all - (1 << row), all - (1 << column))?;
                if (row + column).is_multiple_of(2) {
                    Ok(minor)
                } else {
                    self.compute(Op::FNeg, &[minor])
                }
            };
            let cofactors = (0..size).map(cofactor).collect::<Result<Values>>()?;
            let cofactors = self.gather(&cofactors, self.type_of(divisor))?;
            columns.push(self.compute(Op::FDiv, &[cofactors, divisor])?);
        }
        self.define_columns(&columns)
    }
}

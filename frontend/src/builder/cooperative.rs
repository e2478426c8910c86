//! Cooperative matrices.

use rspirv::grammar::OperandKind;
use spv2ir_ir::{Constant, MatrixOperands, MatrixOrder};

use super::pointers::Pointer;
use super::prelude::*;

handlers! {
    Functions {
        CooperativeMatrixLoadKHR => matrix_load(),
        CooperativeMatrixStoreKHR => matrix_store(),
        CooperativeMatrixMulAddKHR => multiply_add(),
        CooperativeMatrixLengthKHR => matrix_length(),
    }
}

impl<'w> Builder<'w> {
    /// Reads the layout, stride and memory operands, and returns the pointer, stride and attributes.
    fn matrix_memory(
        &mut self,
        operands: &mut Operands<'w>,
        pointer: Pointer,
        matrix: TypeId,
        writes: bool,
    ) -> Result<(Value, Value, Attrs)> {
        let layout = self.constant_u32(operands.id()?)?;
        let order =
            self.enum_value(OperandKind::CooperativeMatrixLayout, layout, MatrixOrder::from_code)?;
        let Some(stride) = operands.optional() else {
            invalid!("a row-major or column-major layout needs a stride")
        };
        let stride = self.value(stride)?;
        let mut attrs = self.memory_access(operands, pointer, writes)?.attrs();
        attrs.insert(0, Attr::Order(order));
        if pointer.ty.pointee.is_some() {
            return Ok((pointer.value, stride, attrs));
        }
        // Through an untyped pointer, the stride is in bytes.
        let pointer = self.pointer_to(pointer, self.child_type(matrix, 0)?, "a component")?;
        let size = self.pointee_size(pointer)?;
        ensure!(size.is_power_of_two(), "it needs a cooperative matrix");
        Ok((pointer, self.bytes_to_elements(stride, size)?, attrs))
    }

    fn matrix_load(&mut self, operands: &mut Operands<'w>) -> Result {
        let pointer = self.pointer(operands.id()?)?;
        let (pointer, stride, attrs) =
            self.matrix_memory(operands, pointer, self.outcome.ty, false)?;
        self.define_op(Op::CmatLoad, &[pointer, stride], &attrs)
    }

    fn matrix_store(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, (matrix, object)) =
            (self.pointer(operands.id()?)?, self.typed_value(operands.id()?)?);
        let (pointer, stride, attrs) = self.matrix_memory(operands, pointer, object.ty, true)?;
        self.effect(Op::CmatStore, &[pointer, matrix, stride], &attrs)
    }

    fn multiply_add(&mut self, operands: &mut Operands<'w>) -> Result {
        let (matrices, mask) = (self.values::<3>(operands)?, operands.optional().unwrap_or(0));
        // The IR's flags have the same bits.
        self.check_mask(
            OperandKind::CooperativeMatrixOperands,
            mask,
            MatrixOperands::all().bits(),
        )?;
        let flags = MatrixOperands::from_bits_truncate(mask);
        let flags = (!flags.is_empty()).then_some(Attr::MatrixOperands(flags));
        let attrs: Attrs =
            flags.into_iter().chain(self.outcome.fast_math.map(Attr::FastMath)).collect();
        self.define_op(Op::CmatMulAdd, &matrices, &attrs)
    }

    fn matrix_length(&mut self, operands: &mut Operands<'w>) -> Result {
        let matrix = self.module.undef(self.value_type(self.type_id(operands.id()?)?)?);
        self.define_op(Op::CmatLength, &[matrix], &[])
    }

    pub(super) fn define_matrix_map(&mut self, op: Op, matrices: &[Value]) -> Result {
        if self.folding {
            return self.fold_matrix_map(op, matrices);
        }
        let (mut attrs, results) = (self.float_attrs(), [self.result_type()?]);
        attrs.insert(0, Attr::Alu(op));
        let value = self.pure(
            NewInst::new(Op::CmatMap, matrices, &results)
                .attrs(&attrs)
                .flags(self.outcome.flags - Flags::NON_UNIFORM),
        )?;
        self.define_repr(Repr::One(value))
    }

    /// A constant matrix has one value in every component.
    fn fold_matrix_map(&mut self, op: Op, matrices: &[Value]) -> Result {
        let (ty, component) =
            (self.result_type()?, self.value_type(self.child_type(self.outcome.ty, 0)?)?);
        self.check(&NewInst::new(Op::CmatMap, matrices, &[ty]).attrs(&[Attr::Alu(op)]))?;
        let mut components = Values::new();
        for &matrix in matrices {
            components.push(
                match (
                    self.module.as_constant(matrix),
                    self.module.types.kind(self.type_of(matrix)),
                ) {
                    (Some(Constant::Repeat(component)), _) => component,
                    (Some(_), TypeKind::CooperativeMatrix(kind)) => {
                        self.module.zero(kind.component.signless())
                    }
                    _ => return Err(self.not_constant(Op::CmatMap)),
                },
            );
        }
        let folded = self.alu(op, &components, component)?;
        let constant = self.module.constant(ty, Constant::Repeat(folded));
        self.define_repr(Repr::One(constant))
    }

    pub(super) fn scale_cooperative_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let [matrix, scalar] = self.values(operands)?;
        let factor = self.produce(Op::CmatSplat, &[scalar], &[], self.result_type()?)?;
        self.define_matrix_map(
            if self.type_of(scalar).is_float() { Op::FMul } else { Op::IMul },
            &[matrix, factor],
        )
    }
}

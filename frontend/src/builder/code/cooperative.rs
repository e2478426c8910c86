//! Cooperative matrices.

use rspirv::grammar::OperandKind;
use spirv::Capability;
use spv2ir_ir::{
    Constant, CooperativeMatrix, Cursor, Function, MatrixOperands, MatrixOrder, MatrixReduction,
    MatrixUse, Sign,
};

use crate::builder::prelude::*;
use crate::builder::state::open_constants::SettingRule;
use crate::grammar::numbers::capability;

handlers! {
    Functions {
        CooperativeMatrixLoadKHR => matrix_load(),
        CooperativeMatrixStoreKHR => matrix_store(),
        CooperativeMatrixMulAddKHR => multiply_add(),
        CooperativeMatrixLengthKHR => matrix_length(),
        CooperativeMatrixConvertNV => convert_use(),
        CooperativeMatrixTransposeNV => transpose_matrix(),
        CooperativeMatrixReduceNV => reduce_matrix(),
        CooperativeMatrixPerElementOpNV => per_element(),
        CooperativeMatrixGetCoordinateEXT => direct(Op::CmatCoordinate),
    }
}

/// The op that takes a component to another type, by the signs that the types declare.
fn conversion(from: Type, to: Type) -> Option<Op> {
    let by_sign = |ty: Type, signed, unsigned| {
        if ty.sign() == Some(Sign::Signed) { signed } else { unsigned }
    };
    Some(match (from.is_float(), to.is_float()) {
        _ if from.signless() == to.signless() => return None,
        (true, true) => Op::FConvert,
        (true, false) => by_sign(to, Op::FToS, Op::FToU),
        (false, true) => by_sign(from, Op::SToF, Op::UToF),
        (false, false) => by_sign(from, Op::SConvert, Op::UConvert),
    })
}

/// An argument of the function of a per-element operation.
#[derive(Clone, Copy)]
enum Argument {
    Whole(Value),
    ComponentOf(Value),
}

impl<'w> Builder<'w> {
    /// Reads the layout, stride and memory operands, and loads a matrix or stores this one.
    fn move_matrix(
        &mut self,
        operands: &mut Operands<'w>,
        pointer: Pointer,
        matrix: TypeId,
        stored: Option<Value>,
    ) -> Result {
        let (layout, stride) = (operands.id()?, operands.optional());
        let mut stride = stride.map(|id| self.value(id)).transpose()?;
        self.note_loose_pointer();
        let access = self.memory_access(operands, pointer, stored.is_some())?.attrs();
        let mut start = pointer.value;
        // Through an untyped pointer, the stride is in bytes.
        if pointer.ty.pointee.is_none() {
            start = self.pointer_to(pointer, self.child_type(matrix, 0)?, "a component")?;
            let size = self.pointee_size(start)?;
            ensure!(size.is_power_of_two(), "it needs a cooperative matrix");
            stride = stride.map(|bytes| self.bytes_to_elements(bytes, size)).transpose()?;
        }
        let has_more = self.declared.has(Capability::CooperativeMatrixLayoutsARM);
        let orders = [MatrixOrder::RowMajor, MatrixOrder::ColumnMajor].map(MatrixOrder::code);
        if !has_more {
            self.require_of_setting(layout, SettingRule::MatrixOrder)?;
        }
        self.write_with_setting(layout, if has_more { &[] } else { &orders }, &|builder, layout| {
            let order = builder.enum_value(
                OperandKind::CooperativeMatrixLayout,
                layout,
                MatrixOrder::from_code,
            )?;
            let Some(stride) = stride else {
                invalid!("a row-major or column-major layout needs a stride")
            };
            let attrs: Attrs =
                [Attr::Order(order)].into_iter().chain(access.iter().copied()).collect();
            match stored {
                Some(it) => {
                    builder.effect(Op::CmatStore, &[start, it, stride], &attrs).map(|()| None)
                }
                None => builder
                    .produce(Op::CmatLoad, &[start, stride], &attrs, builder.result_type()?)
                    .map(Some),
            }
        })
    }

    fn matrix_load(&mut self, operands: &mut Operands<'w>) -> Result {
        let pointer = self.pointer(operands.id()?)?;
        self.move_matrix(operands, pointer, self.outcome.ty, None)
    }

    fn matrix_store(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, (matrix, object)) =
            (self.pointer(operands.id()?)?, self.typed_value(operands.id()?)?);
        self.move_matrix(operands, pointer, object.ty, Some(matrix))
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

    fn as_matrix(&self, ty: Type) -> Result<CooperativeMatrix> {
        match self.module.types.kind(ty) {
            TypeKind::CooperativeMatrix(matrix) => Ok(matrix),
            _ => invalid!("it needs a cooperative matrix, not {}", self.module.display_type(ty)),
        }
    }

    /// The types of an operand and of the result.
    fn matrix_types(&self, operand: Value) -> Result<[CooperativeMatrix; 2]> {
        Ok([self.as_matrix(self.type_of(operand))?, self.as_matrix(self.result_type()?)?])
    }

    pub fn define_matrix_map(&mut self, op: Op, matrices: &[Value]) -> Result {
        use Op::*;
        if let &[matrix] = matrices
            && self.matrix_types(matrix).is_ok_and(|[from, to]| from.usage != to.usage)
        {
            if op == Bitcast {
                self.tolerate_bitcast_of_use()?;
                return self.change_use(matrix, None);
            }
            if matches!(op, UConvert | SConvert | FConvert | UToF | SToF | FToU | FToS) {
                return self.change_use(matrix, Some(op));
            }
        }
        self.define_matrix_op(CmatMap, Some(op), matrices)
    }

    fn convert_use(&mut self, operands: &mut Operands<'w>) -> Result {
        let [matrix] = self.values(operands)?;
        self.change_use(matrix, None)
    }

    fn change_use(&mut self, matrix: Value, conversion: Option<Op>) -> Result {
        let ([from, _], transposes) = (self.matrix_types(matrix)?, self.take_transpose()?);
        let op = if transposes { Op::CmatTranspose } else { Op::CmatConvert };
        self.define_matrix_op(op, conversion, &[matrix])?;
        if self.declared.has_number(capability::CooperativeMatrixConversionsEXT) {
            return Ok(());
        }
        if transposes || from.usage != MatrixUse::Accumulator {
            return self.lacks_capability(
                &[capability::CooperativeMatrixConversionsEXT],
                &"this change of use",
            );
        }
        self.require_any(&[Capability::CooperativeMatrixConversionsNV], &"a change of use")
    }

    fn transpose_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let [matrix] = self.values(operands)?;
        let [from, to] = self.matrix_types(matrix)?;
        self.define_matrix_op(
            Op::CmatTranspose,
            conversion(from.component, to.component),
            &[matrix],
        )?;
        self.check_transposed_use(to.usage)
    }

    fn reduce_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let ([matrix], mask) = (self.values(operands)?, operands.literal()?);
        let Some(reduction) = MatrixReduction::from_code(mask) else {
            invalid!("Reduce must be Row, Column, both of them, or 2x2")
        };
        let (combine, ..) = self.callee(operands.id()?, 2)?;
        let attrs = [Attr::Callee(combine), Attr::Reduction(reduction)];
        self.define_op(Op::CmatReduce, &[matrix], &attrs)
    }

    fn per_element(&mut self, operands: &mut Operands<'w>) -> Result {
        let (ty, matrix) = (self.outcome.ty, operands.id()?);
        self.as_matrix(self.result_type()?)?;
        self.object_of_type(matrix, ty, "Matrix")?;
        let (function, result, params) = self.callee(operands.id()?, 3 + operands.len())?;
        let component = self.child_type(ty, 0)?;
        self.check_type(result, component, "the function's result")?;
        let is_index = |param: &spv2ir_ir::Param| param.ty.signless() == Type::I32;
        ensure!(
            self.module.function(function).params[..2].iter().all(is_index),
            "the function's first two parameters must be 32-bit integers"
        );
        let mut arguments = Vec::new();
        for (position, &id) in (2..).zip([matrix].iter().chain(operands.rest())) {
            let param = self.type_lists[params.start as usize + position];
            let given = self.object(id)?.ty;
            if let Kind::CooperativeMatrix(_) = self.kind(given) {
                self.check_type(given, ty, "each matrix")?;
                self.check_type(param, component, "the parameter for a matrix")?;
                arguments.push(Argument::ComponentOf(self.value(id)?));
                continue;
            }
            let (object, mut values) =
                (self.object_of_type(id, param, "an argument")?, Values::new());
            self.push_argument(object.repr, self.memory_type(param)?, &mut values)?;
            arguments.extend(values.into_iter().map(Argument::Whole));
        }
        let (matrix, component) = (self.value(matrix)?, self.value_type(component)?);
        let result = self.call_on_each_component(function, matrix, component, &arguments);
        self.define_value(result)
    }

    /// Writes a loop that replaces each of the invocation's components by the result of a call.
    fn call_on_each_component(
        &mut self,
        function: Function,
        matrix: Value,
        component: Type,
        arguments: &[Argument],
    ) -> Value {
        let (ty, zero, one) = (self.type_of(matrix), self.int32(0), self.int32(1));
        let mut code = spv2ir_ir::Builder::new(&mut self.module, Cursor::End(self.region));
        code.origin = self.origin;
        let length = code.value(Op::CmatLength, &[matrix], &[], Type::I32);
        let (each, [body, continuing]) = code.construct(Op::Loop, &[zero, matrix], &[ty]);
        let [index, so_far] = [Type::I32, ty].map(|ty| code.module.add_params(body, &[ty])[0]);

        code.cursor = Cursor::End(body);
        let is_done = code.alu(Op::IEq, &[index, length]);
        let (test, [done, not_done]) = code.construct(Op::If, &[is_done], &[]);
        let place = code.value(Op::CmatCoordinate, &[matrix, index], &[], Type::I32.with_count(2));
        let mut values: Values = (0..2)
            .map(|axis| code.value(Op::Extract, &[place], &[Attr::Index(axis)], Type::I32))
            .collect();
        values.extend(arguments.iter().map(|&argument| match argument {
            Argument::Whole(value) => value,
            Argument::ComponentOf(of) => code.value(Op::CmatExtract, &[of, index], &[], component),
        }));
        let result = code.value(Op::Call, &values, &[Attr::Callee(function)], component);
        let changed = code.value(Op::CmatInsert, &[so_far, result, index], &[], ty);
        code.effect(Op::Continue, &[changed], &[Attr::Target(each)]);

        code.cursor = Cursor::End(done);
        code.exit(each, &[so_far]);
        code.cursor = Cursor::End(not_done);
        code.exit(test, &[]);

        code.cursor = Cursor::End(continuing);
        let (changed, next) =
            (code.module.add_params(continuing, &[ty])[0], code.alu(Op::IAdd, &[index, one]));
        code.effect(Op::Repeat, &[next, changed], &[]);
        code.module.inst(each).result()
    }

    /// Defines the result as an op that applies `alu` to each component.
    fn define_matrix_op(&mut self, op: Op, alu: Option<Op>, matrices: &[Value]) -> Result {
        let results = [self.result_type()?];
        let attrs: Attrs = alu.map(Attr::Alu).into_iter().chain(self.float_attrs()).collect();
        if self.folding {
            self.check(&NewInst::new(op, matrices, &results).attrs(&attrs))?;
            return self.fold_matrix_map(alu.unwrap_or(Op::Bitcast), matrices);
        }
        let value = self.write(op, matrices, &attrs, self.outcome.flags, &results)?;
        self.define_value(value)
    }

    /// A constant matrix has one value in every component.
    fn fold_matrix_map(&mut self, op: Op, matrices: &[Value]) -> Result {
        let (ty, component) =
            (self.result_type()?, self.value_type(self.child_type(self.outcome.ty, 0)?)?);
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
        self.define_value(constant)
    }

    pub fn scale_cooperative_matrix(&mut self, operands: &mut Operands<'w>) -> Result {
        let [matrix, scalar] = self.values(operands)?;
        let factor = self.produce(Op::CmatSplat, &[scalar], &[], self.result_type()?)?;
        self.define_matrix_map(
            if self.type_of(scalar).is_float() { Op::FMul } else { Op::IMul },
            &[matrix, factor],
        )
    }
}

//! Arithmetic, memory accesses and the other instructions that run straight on.

use smallvec::SmallVec;
use spv2ir_ir::{Class, Evaluator, InstRef, Op, Scalar, Scope, Space, Type, TypeKind, Value};
use spv2ir_passes::rewrite::query;

use super::Decoder;
use crate::interp::error::{Error, Result};
use crate::interp::exec;
use crate::interp::memory::{Home, Object, Role};
use crate::interp::program::{Advance, Alu, Register, Step};

impl Decoder<'_> {
    pub(super) fn instruction(&mut self, inst: InstRef<'_>) -> Result {
        if inst.op() == Op::Call {
            self.observe(&[], true)?;
            self.call(inst)?;
        } else {
            self.without_helpers(inst, |decoder| decoder.operation(inst))?;
        }
        for &result in inst.results().iter() {
            if self.uses[result].escapes {
                let (from, to) =
                    (self.register(result)?, self.allocate(self.module.type_of(result))?);
                self.emit(Step::Move { to, from });
                self.last_values.insert(result, to);
            }
        }
        self.observe(inst.results(), inst.op() != Op::Call)
    }

    fn operation(&mut self, inst: InstRef<'_>) -> Result {
        let (module, operands) = (self.module, inst.operands());
        if let Some(&content) = operands.first().and_then(|pointer| self.promoted.get(pointer)) {
            let step = match inst.op() {
                Op::Load => Step::Copy { to: self.register(inst.result())?, from: content },
                _ => Step::Move { to: content, from: self.register(operands[1])? },
            };
            self.emit(step);
            return Ok(());
        }
        let registers = self.registers(operands)?;
        let first = registers.first().copied().unwrap_or_default();
        let pointer = self.address(inst, first)?;
        match inst.op() {
            Op::Local => return self.define_local(inst.result(), self.pointee(inst.result())),
            Op::HandleAddress => self.memory.describe_resources()?,
            Op::Prefetch | Op::LifetimeStart | Op::LifetimeEnd => return Ok(()),
            _ => {}
        }
        let result = self.registers(inst.results())?.first().copied().unwrap_or_default();
        if let Some(step) = self.graphics_step(inst)? {
            self.emit(step);
            return Ok(());
        }
        let step = match inst.op() {
            op if op == Op::CmatMap || op.info().class == Class::Alu => {
                self.alu(inst, registers, result)?
            }
            Op::CmatConvert | Op::CmatTranspose if inst.alu().is_some() => {
                let result = self.allocate(module.type_of(inst.result()))?;
                self.emit(self.alu(inst, registers, result)?);
                Step::Other { handler: exec::handler(module, inst)?, pointer: result }
            }
            Op::CmatCoordinate if self.is_padded(operands[0]) => {
                return Err(Error::unsupported(format_args!(
                    "`cmat_coordinate` of a matrix that {} lanes cannot share equally",
                    self.program.lanes
                )));
            }
            Op::CmatReduce => self.reduce(inst)?,
            Op::Escape => Step::Copy {
                to: result,
                from: *self.last_values.get(&operands[0]).unwrap_or(&first),
            },
            Op::Cast | Op::Expect | Op::Freeze | Op::ImageOf | Op::PointerAt => {
                Step::Copy { to: result, from: pointer }
            }
            Op::Member | Op::Index | Op::Element => self.deref_step(inst, &registers, result),
            Op::Load | Op::LoadAt | Op::Store | Op::StoreAt => {
                self.access_step(inst, pointer, &registers, result)
            }
            op => match exec::collective(op).filter(|_| inst.scope().is_none_or(spans_workgroup)) {
                Some(collective) => Step::Collective(collective),
                None => Step::Other { handler: exec::handler(module, inst)?, pointer },
            },
        };
        self.emit(step);
        Ok(())
    }

    fn pointee(&self, pointer: Value) -> Type {
        query::pointee(self.module, pointer).unwrap_or(Type::BOOL)
    }

    /// The step for a `member`, an `index` or an `element`.
    fn deref_step(&self, inst: InstRef<'_>, registers: &[Register], result: Register) -> Step {
        let (module, operands, base) = (self.module, inst.operands(), registers[0]);
        let (pointer, whole) = (module.type_of(operands[0]), self.pointee(operands[0]));
        match inst.op() {
            Op::Member => {
                let member = module.types.members(whole)[inst.index().unwrap_or(0) as usize];
                Step::Offset { base, result, bytes: member.offset() }
            }
            Op::Index if query::is_descriptor_array(&module.types, pointer) => {
                Step::Other { handler: exec::pick_descriptor, pointer: base }
            }
            op => Step::Advance(Advance {
                base,
                index: registers[1],
                result,
                stride: inst.stride().unwrap_or(module.types.stride(whole)),
                signed: module.type_of(operands[1]).element().unwrap_or(Scalar::I64),
                bound: self.bound(pointer).filter(|_| op == Op::Index),
            }),
        }
    }

    /// The step for a load or a store at the address in `pointer`.
    fn access_step(
        &self,
        inst: InstRef<'_>,
        pointer: Register,
        registers: &[Register],
        result: Register,
    ) -> Step {
        let module = self.module;
        let shape = || {
            self.program.shape(match inst.op() {
                Op::Load | Op::Store => self.pointee(inst.operands()[0]),
                _ => query::accessed_type(module, inst),
            })
        };
        match inst.op() {
            Op::Store => Step::Store { pointer, value: registers[1], shape: shape() },
            Op::StoreAt => Step::Store { pointer, value: registers[2], shape: shape() },
            _ if is_handle(module.types.kind(module.type_of(inst.result()))) => {
                Step::Other { handler: exec::load_handle, pointer }
            }
            _ => Step::Load { pointer, result, shape: shape() },
        }
    }

    /// The address that an instruction works on: its first operand, plus the offset of a lowered one.
    fn address(&mut self, inst: InstRef<'_>, base: Register) -> Result<Register> {
        let mut pointer = base;
        if exec::takes_offset(inst.op()) {
            let [base_type, offset_type] =
                [0, 1].map(|position| self.module.type_of(inst.operands()[position]));
            let is_unsigned = base_type.points_into_buffer();
            let signed = offset_type.element().filter(|_| !is_unsigned).unwrap_or(Scalar::I64);
            let index = self.register(inst.operands()[1])?;
            pointer = self.allocate(base_type)?;
            self.emit(Step::Advance(Advance {
                base,
                index,
                result: pointer,
                stride: 1,
                signed,
                bound: None,
            }));
        }
        if inst.access().is_some_and(|access| access.contains(spv2ir_ir::Access::WIDENED)) {
            self.memory.slack = 3;
        }
        // A predicated access checks the lanes that take part in it.
        let is_checked = self.options.check_alignment && query::predicate(inst).is_none();
        if let Some(align) = inst.align().filter(|_| is_checked && base.len > 0) {
            self.emit(Step::CheckAlignment { pointer, align });
        }
        Ok(pointer)
    }

    /// An index into a shader's own variable must lie within its array. In a buffer or a kernel,
    /// where the layout is known, it need only stay within the object.
    fn bound(&self, pointer: Type) -> Option<u64> {
        let is_own = matches!(
            pointer.space()?,
            Space::Function | Space::Private | Space::Workgroup | Space::Resource
        );
        let ty = self.module.types.pointee(pointer)?;
        let count = match self.module.types.kind(ty) {
            _ if !is_own || self.module.environment().is_kernel() => return None,
            TypeKind::Array(array) => array.length?,
            TypeKind::Matrix(matrix) => matrix.columns,
            _ => self.program.shape(ty).count,
        };
        Some(count.into())
    }

    /// Whether some lanes hold a component that has no place in the matrix.
    fn is_padded(&self, matrix: Value) -> bool {
        matches!(
            self.module.types.kind(self.module.type_of(matrix)),
            TypeKind::CooperativeMatrix(it)
                if !(usize::from(it.rows) * usize::from(it.columns)).is_multiple_of(self.program.lanes)
        )
    }

    fn alu(&self, inst: InstRef<'_>, operands: Vec<Register>, result: Register) -> Result<Step> {
        // A matrix is mapped as so many more lanes, and anything else is selected as words.
        let numeric = |value: &Value| match self.module.types.kind(self.module.type_of(*value)) {
            TypeKind::Numeric(ty) => ty,
            TypeKind::CooperativeMatrix(matrix) => matrix.component.signless(),
            _ => Type::I64,
        };
        let types: SmallVec<[Type; 4]> = inst.operands().iter().map(numeric).collect();
        let (op, ty) = (inst.alu().unwrap_or(inst.op()), numeric(&inst.result()));
        let evaluator =
            Evaluator::new(op, &types, ty, inst.attrs(), inst.flags(), self.program.mode)
                .ok_or_else(|| Error::unsupported(format_args!("`{op}`")))?;
        Ok(Step::Alu(Box::new(Alu { evaluator, operands: operands.into(), result })))
    }

    fn define_local(&mut self, pointer: Value, ty: Type) -> Result {
        if ty.is_numeric() && !self.uses[pointer].is_addressed {
            let (content, zero) = (self.allocate(ty)?, self.constant(ty, &[0])?);
            self.promoted.insert(pointer, content);
            self.emit(Step::Copy { to: content, from: zero });
        } else {
            self.program.registers[pointer.index()] = self.local(pointer, ty)?;
        }
        Ok(())
    }

    /// A register that points to new function memory, which messages call after `named`.
    pub(super) fn local(&mut self, named: Value, ty: Type) -> Result<Register> {
        let name = self.printer().value(named).to_string();
        let object = Object { name, space: Space::Function, role: Role::Data };
        let pointer = self.memory.add(object, Home::Invocation, self.module.types.size(ty))?;
        self.constant(Type::I64, &[pointer.0])
    }
}

fn is_handle(kind: TypeKind) -> bool {
    matches!(kind, TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_))
}

fn spans_workgroup(scope: Scope) -> bool {
    !matches!(scope, Scope::Subgroup | Scope::Invocation)
}

//! Making instructions, constants and variables, and choosing types and operands.

use spirv::{Op, StorageClass};

use super::{Filler, VOID};
use crate::model::{Instruction, Value};
use crate::types::{Data, Type};

impl Filler<'_> {
    pub fn instruction(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Value],
        literals: &[u32],
    ) -> Instruction {
        let result = self.module.new_value(ty);
        Instruction { op, result, operands: operands.into(), literals: literals.into() }
    }

    pub fn emit_with_literals(
        &mut self,
        op: Op,
        ty: impl Into<Type>,
        operands: &[Value],
        literals: &[u32],
    ) -> Value {
        let instruction = self.instruction(op, ty.into(), operands, literals);
        let result = instruction.result;
        self.block.body.push(instruction);
        result
    }

    pub fn emit(&mut self, op: Op, ty: impl Into<Type>, operands: &[Value]) -> Value {
        self.emit_with_literals(op, ty, operands, &[])
    }

    /// `left op right`, with `right` a constant of the type of `left`.
    pub fn apply(&mut self, op: Op, left: Value, right: u64) -> Value {
        let data = self.data_of(left);
        let right = self.splat(data, right);
        self.emit(op, data, &[left, right])
    }

    pub fn extract(&mut self, composite: Value, index: usize) -> Value {
        let member = self.data_of(composite).member(index);
        self.emit_with_literals(Op::CompositeExtract, member, &[composite], &[index as u32])
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.emit(Op::Load, self.data_of(pointer), &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.emit(Op::Store, Type::Void, &[pointer, value]);
    }

    pub fn data_of(&self, value: Value) -> Data {
        self.module.type_of(value).data()
    }

    pub fn declare(&mut self, op: Op, data: Data, parts: &[Value], literals: &[u32]) -> Value {
        let instruction = self.instruction(op, data.into(), parts, literals);
        let result = instruction.result;
        self.module.constants.push(instruction);
        result
    }

    /// A scalar constant, or a vector of them.
    pub fn splat(&mut self, data: Data, bits: u64) -> Value {
        if let Some(&known) = self.scalars.get(&(data, bits)) {
            return known;
        }
        let words = [bits as u32, (bits >> 32) as u32];
        let value = match data {
            Data::Bool if bits == 0 => self.declare(Op::ConstantFalse, data, &[], &[]),
            Data::Bool => self.declare(Op::ConstantTrue, data, &[], &[]),
            Data::U32 | Data::F32 => self.declare(Op::Constant, data, &[], &words[..1]),
            Data::U64 => self.declare(Op::Constant, data, &[], &words),
            _ => {
                let parts = vec![self.splat(data.member(0), bits); data.arity()];
                self.declare(Op::ConstantComposite, data, &parts, &[])
            }
        };
        self.scalars.insert((data, bits), value);
        value
    }

    pub fn u32(&mut self, value: usize) -> Value {
        self.splat(Data::U32, value as u64)
    }

    pub fn constant(&mut self, data: Data) -> Value {
        if data.arity() == 0 {
            let bits = if data == Data::F32 {
                self.float_bits()
            } else {
                self.random.integer(data.bits())
            };
            return self.splat(data, bits);
        }
        if let Some(known) = self.composites.get(&data).filter(|known| known.len() >= 3) {
            return self.random.pick(known);
        }
        let value = if self.random.one_in(8) {
            self.declare(Op::ConstantNull, data, &[], &[])
        } else {
            let parts: Vec<_> =
                (0..data.arity()).map(|index| self.constant(data.member(index))).collect();
            self.declare(Op::ConstantComposite, data, &parts, &[])
        };
        self.composites.entry(data).or_default().push(value);
        value
    }

    pub fn variable(&mut self, data: Data, initializer: Option<Value>) -> Value {
        let ty = Type::Pointer(StorageClass::Function, data);
        let variable = self.instruction(Op::Variable, ty, initializer.as_slice(), &[]);
        let result = variable.result;
        self.frame.variables.push(variable);
        result
    }

    pub fn any_data(&mut self) -> Data {
        use Data::*;
        match self.random.below(11) {
            0..=2 => U32,
            3 | 4 => self.random.pick(&[U64, U64, Bool]),
            5 => self.random.pick(&[UVec2, UVec3, UVec3, BVec3]),
            6 => self.random.pick(&[Pair, Record, Nested, ShortArray]),
            7 | 8 => self.random.pick(&[F32, F32, Vec3, Vec4]),
            9 => self.random.pick(&[Vec4, Particle, Vectors]),
            _ => self.random.pick(&[Bool, ShortArray, LongArray, LongArray, LongRecord]),
        }
    }

    /// A type for a variable. OpenCL gives bool no size.
    pub fn storable_data(&mut self) -> Data {
        let data = self.any_data();
        if self.is_kernel() && data.holds_bool() { Data::ShortArray } else { data }
    }

    /// A type for a phi or a function's result.
    pub fn any_type(&mut self) -> Type {
        if self.frame.has_cells && self.random.one_in(6) {
            return self.module.flavor.cell();
        }
        self.any_data().into()
    }

    /// A value of the pool whose type passes `test`, with a leaning to the latest.
    pub fn find(&mut self, test: impl Fn(Type) -> bool) -> Option<Value> {
        let latest_first = self.state.pool.iter().rev().copied();
        let matches = latest_first.filter(|&value| test(self.module.type_of(value)));
        let count = matches.clone().take(self.random.pick(&[2, 6, usize::MAX])).count();
        matches.clone().nth(self.random.below(count.max(1)))
    }

    /// A value of the pool, or a constant. It adds nothing to the block, so phis can use it.
    pub fn operand(&mut self, ty: impl Into<Type>) -> Value {
        let ty = ty.into();
        match (self.find(|other| other == ty), ty) {
            (Some(value), _) if ty.is_pointer() || !self.random.one_in(6) => value,
            (_, Type::Data(data)) => self.constant(data),
            _ => VOID,
        }
    }
}

//! What a block does between its phis and its terminator.

use spirv::{Op, StorageClass};

use super::Filler;
use crate::model::Value;
use crate::types::{Data, Layout, Type};

impl Filler<'_> {
    /// Adds a statement, and returns the value that it makes, if any.
    pub fn statement(&mut self) -> Option<Value> {
        match self.random.below(37) {
            0..=2 => {
                let pointer = self.find(Type::is_pointer)?;
                self.overwrite(pointer);
                None
            }
            3 | 4 => self.find(Type::is_pointer).map(|pointer| self.load(pointer)),
            5..=7 => self.access_chain(),
            8 => self.buffer_access(),
            9 => self.member(),
            10 | 11 => self.call(),
            12 => self.pointer_pair(),
            13..=15 => self.interleaved_accesses(),
            16 | 17 if self.module.rounds => {
                let words = self.random.pick(&[Data::U32, Data::UVec3]);
                Some(self.rounded(words))
            }
            25..=30 => Some(self.formula()),
            31 => Some(self.add_subject()),
            32 | 33 => self.neighbouring_accesses(),
            34..=36 => {
                self.float_idiom();
                None
            }
            _ => {
                let data = self.any_data();
                Some(self.compute(data))
            }
        }
    }

    fn compute(&mut self, data: Data) -> Value {
        use Data::*;
        let extended = [Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended, Op::SMulExtended];
        let by_parts = data.arity() > 0 && self.random.one_in(2);
        match data {
            Bool | BVec3 if !by_parts => self.boolean(data),
            U32 | U64 | UVec2 | UVec3 if !by_parts => self.integer(data),
            F32 | Vec3 | Vec4 if !by_parts => self.float(data),
            UVec3 | Vec3 | Vec4 if self.random.one_in(3) => {
                let operands = [
                    self.operand(data),
                    self.operand(data.member(0)),
                    self.noise_below(data.arity()),
                ];
                self.emit(Op::VectorInsertDynamic, data, &operands)
            }
            Pair if !by_parts => self.any_of(&extended, Pair, &[U32, U32]),
            _ if data != LongArray && self.random.one_in(2) => {
                let members: Vec<Data> = (0..data.arity()).map(|at| data.member(at)).collect();
                self.any_of(&[Op::CompositeConstruct], data, &members)
            }
            _ => {
                let (path, member) = self.path(data);
                let operands = [self.operand(member), self.operand(data)];
                self.emit_with_literals(Op::CompositeInsert, data, &operands, &path)
            }
        }
    }

    /// Indices that go one or more levels into a composite, and the type that they reach.
    pub fn path(&mut self, mut data: Data) -> (Vec<u32>, Data) {
        let mut path = Vec::new();
        while data.arity() > 0 && (path.is_empty() || self.random.one_in(2)) {
            let index = self.random.below(data.arity().div_ceil(data.step())) * data.step();
            path.push(index as u32);
            data = data.member(index);
        }
        (path, data)
    }

    fn member(&mut self) -> Option<Value> {
        let composite = self.find(|ty| !ty.is_pointer() && ty.data().arity() > 0)?;
        let data = self.data_of(composite);
        if let (Layout::Vector(component, length), true) = (data.layout(), self.random.one_in(2)) {
            let index = self.noise_below(length);
            return Some(self.emit(Op::VectorExtractDynamic, component, &[composite, index]));
        }
        let (path, member) = self.path(data);
        Some(self.emit_with_literals(Op::CompositeExtract, member, &[composite], &path))
    }

    pub fn call(&mut self) -> Option<Value> {
        if self.module.functions.is_empty() {
            return None;
        }
        let callee = &self.module.functions[self.random.below(self.module.functions.len())];
        let name = callee.name;
        let types: Vec<Type> = callee.parameters.iter().map(|&p| self.module.type_of(p)).collect();
        if !self.frame.has_cells && types.contains(&self.module.flavor.cell()) {
            return None;
        }
        self.frame.calls_left = self.frame.calls_left.checked_sub(1)?;

        let result_type = self.module.type_of(name);
        let report = (result_type != Data::U32.into()).then(|| self.variable(Data::U32, None));
        let mut operands = vec![name, self.state.hash];
        operands.extend(report);
        for &ty in &types[operands.len() - 1..] {
            let argument = self.argument(ty, &operands);
            operands.push(argument);
        }
        let result = self.emit(Op::FunctionCall, result_type, &operands);
        self.state.hash = report.map_or(result, |report| self.load(report));
        (result_type != Type::Void).then_some(result)
    }

    /// A callee may assume that its pointer parameters do not alias, unless they say that they do.
    fn argument(&mut self, ty: Type, earlier: &[Value]) -> Value {
        let Type::Pointer(StorageClass::Function | StorageClass::Private, data) = ty else {
            return self.operand(ty);
        };
        let is_free = |object: &Value| {
            self.module.type_of(*object) == ty && (self.module.aliases || !earlier.contains(object))
        };
        let free: Vec<Value> = self.frame.objects.iter().copied().filter(is_free).collect();
        let repeated =
            free.iter().copied().find(|it| earlier.contains(it) && !self.random.one_in(3));
        repeated.or_else(|| self.random.try_pick(&free)).unwrap_or_else(|| {
            let initializer = self.constant(data);
            let variable = self.variable(data, Some(initializer));
            self.add_object(variable);
            variable
        })
    }

    pub fn add_object(&mut self, pointer: Value) {
        self.frame.objects.push(pointer);
        self.state.pool.push(pointer);
    }
}

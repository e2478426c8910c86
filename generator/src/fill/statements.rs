//! What a block does between its phis and its terminator.

use spirv::{Op, StorageClass};

use super::Filler;
use crate::model::{CELLS_PER_INVOCATION, INPUTS_PER_INVOCATION, Value};
use crate::types::{Data, Layout, Type};

impl Filler<'_> {
    /// Adds a statement, and returns the value that it makes, if any.
    pub fn statement(&mut self) -> Option<Value> {
        match self.random.below(20) {
            0..=2 => {
                let pointer = self.find(Type::is_pointer)?;
                let value = self.operand(self.data_of(pointer));
                self.store(pointer, value);
                None
            }
            3 | 4 => self.find(Type::is_pointer).map(|pointer| self.load(pointer)),
            5..=7 => self.access_chain(),
            8 => self.buffer_access(),
            9 => self.member(),
            10 | 11 => self.call(),
            12 => self.pointer_pair(),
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
    fn path(&mut self, mut data: Data) -> (Vec<u32>, Data) {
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

    fn access_chain(&mut self) -> Option<Value> {
        let base = self.find(|ty| ty.is_pointer() && ty.data().arity() > 0)?;
        let mut data = self.data_of(base);
        let mut operands = vec![base];
        for index in self.path(data).0 {
            let is_constant = matches!(data.layout(), Layout::Struct(_)) || self.random.one_in(2);
            operands.push(if is_constant { self.u32(index as usize) } else { self.index(data) });
            data = data.member(index as usize);
        }
        let op = self.random.pick(&[Op::AccessChain, Op::InBoundsAccessChain]);
        let pointer = self.emit(op, self.module.type_of(base).with_data(data), &operands);
        if self.random.one_in(2) {
            let value = self.operand(data);
            self.store(pointer, value);
        }
        Some(pointer)
    }

    fn index(&mut self, indexed: Data) -> Value {
        let index = self.noise_below(indexed.arity().div_ceil(indexed.step()));
        match indexed.step() {
            1 => index,
            step => self.apply(Op::IMul, index, step as u64),
        }
    }

    /// Selects between two cells, or copies one object to another.
    fn pointer_pair(&mut self) -> Option<Value> {
        let target = self.find(Type::is_pointer)?;
        let ty = self.module.type_of(target);
        if self.frame.has_cells && ty == self.module.flavor.cell() {
            let operands = [self.operand(Data::Bool), target, self.operand(ty)];
            return Some(self.emit(Op::Select, ty, &operands));
        }
        // Distinct objects never overlap.
        let is_source = |&source: &Value| source != target && self.data_of(source) == ty.data();
        let source = self.frame.objects.iter().copied().find(is_source)?;
        if self.frame.objects.contains(&target) {
            self.emit(Op::CopyMemory, Type::Void, &[target, source]);
        }
        None
    }

    fn buffer_access(&mut self) -> Option<Value> {
        let invocation = self.frame.invocation?;
        if self.random.one_in(2) {
            return Some(self.output_cell(invocation));
        }
        let length = (self.module.invocations * INPUTS_PER_INVOCATION) as usize;
        let uniform = self.random.below(length);
        let index =
            if self.random.one_in(2) { self.u32(uniform) } else { self.noise_below(length) };
        let pointer = self.element(self.module.buffers[0], index);
        Some(self.load(pointer))
    }

    /// A pointer to one of the invocation's cells, other than that of the hash.
    pub fn output_cell(&mut self, invocation: Value) -> Value {
        let hash_cell = self.apply(Op::IMul, invocation, CELLS_PER_INVOCATION.into());
        let first = self.apply(Op::IAdd, hash_cell, 1);
        let offset = self.noise_below(CELLS_PER_INVOCATION as usize - 1);
        let index = self.emit(Op::IAdd, Data::U32, &[first, offset]);
        self.element(self.module.buffers[1], index)
    }

    pub fn element(&mut self, buffer: Value, index: Value) -> Value {
        let cell = self.module.flavor.cell();
        if self.is_kernel() {
            let index = self.emit(Op::UConvert, Data::U64, &[index]);
            return self.emit(Op::InBoundsPtrAccessChain, cell, &[buffer, index]);
        }
        let member = self.u32(0);
        self.emit(Op::AccessChain, cell, &[buffer, member, index])
    }

    fn call(&mut self) -> Option<Value> {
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

    /// A callee may assume that its pointer parameters do not alias.
    fn argument(&mut self, ty: Type, earlier: &[Value]) -> Value {
        let Type::Pointer(StorageClass::Function, data) = ty else { return self.operand(ty) };
        let is_free =
            |object: &Value| self.module.type_of(*object) == ty && !earlier.contains(object);
        self.frame.objects.iter().copied().find(is_free).unwrap_or_else(|| {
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

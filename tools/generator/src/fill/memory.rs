//! Pointers, and accesses that may or may not reach the same memory.
//!
//! Here an invocation writes only its own cells of the output and its own slot of workgroup memory,
//! so there is no race.

use spirv::{Op, StorageClass};

use super::Filler;
use crate::model::{CELLS_PER_INVOCATION, INPUTS_PER_INVOCATION, Value};
use crate::types::{Data, Layout, Type};

impl Filler<'_> {
    pub fn interleaved_accesses(&mut self) -> Option<Value> {
        let base = match self.frame.sees_buffers && self.random.one_in(3) {
            true => self.output_cell(),
            false => self.find(Type::is_pointer)?,
        };
        Some(self.interleave([base; 2]))
    }

    /// Two accesses through a pointer near the first base. Between them come accesses near the
    /// second, which often overlap them, and calls. Returns that pointer.
    pub fn interleave(&mut self, bases: [Value; 2]) -> Value {
        let [outer, inner] = bases.map(|base| self.pointer_near(base));
        self.load_or_store(outer, 2);
        for _ in 0..self.random.within(1..=2) {
            if self.random.one_in(3) {
                let result = self.call();
                self.state.pool.extend(result);
            } else {
                self.load_or_store(inner, 4);
            }
        }
        if self.random.one_in(4) {
            self.overwrite(outer);
        }
        self.observe(outer);
        outer
    }

    /// A run of accesses to adjacent words, which a compiler may join. Others may come between.
    pub fn neighbouring_accesses(&mut self) -> Option<Value> {
        let mut pointers = match self.frame.sees_buffers && !self.random.one_in(3) {
            true => self.adjacent_cells(),
            false => self.adjacent_members()?,
        };
        if self.random.one_in(3) {
            self.random.shuffle(&mut pointers);
        }
        for _ in 0..self.random.within(1..=2) {
            let odds_of_load = self.random.pick(&[1, 2, 100]);
            for &pointer in &pointers {
                self.load_or_store(pointer, odds_of_load);
                if self.random.one_in(5) {
                    let other = self.pointer_near(pointer);
                    self.load_or_store(other, 2);
                }
            }
        }
        Some(self.random.pick(&pointers))
    }

    fn adjacent_cells(&mut self) -> Vec<Value> {
        let view = self.random.try_pick(&self.module.views).unwrap_or(self.module.buffers[1]);
        let count = CELLS_PER_INVOCATION as usize / self.data_of(view).buffer_element().size();
        let mut start = self.apply(Op::IMul, self.frame.invocation, count as u64);
        let length = self.random.within(2..=count - 1);
        if self.random.one_in(2) {
            let operands = [start, self.noise_below(count - length)];
            start = self.emit(Op::IAdd, Data::U32, &operands);
        }
        let cell = |offset| {
            let index = self.apply(Op::IAdd, start, offset as u64);
            self.element(view, index)
        };
        (1..=length).map(cell).collect()
    }

    fn adjacent_members(&mut self) -> Option<Vec<Value>> {
        let mut base = self.find(|ty| ty.is_pointer() && (2..=4).contains(&ty.data().arity()))?;
        if self.data_of(base) == Data::Slot {
            let index = self.random.below(2);
            base = self.member_of(base, index);
        }
        Some((0..self.data_of(base).arity()).map(|index| self.member_of(base, index)).collect())
    }

    pub fn member_of(&mut self, base: Value, index: usize) -> Value {
        let ty = self.module.type_of(base);
        let operands = [base, self.u32(index)];
        self.emit(Op::AccessChain, ty.with_data(ty.data().member(index)), &operands)
    }

    pub fn load_or_store(&mut self, pointer: Value, odds_of_load: usize) {
        if self.allows_atomics(pointer) && self.random.one_in(8) {
            self.atomic(pointer)
        } else if self.random.one_in(odds_of_load) {
            self.observe(pointer)
        } else {
            self.overwrite(pointer)
        }
    }

    /// A pointer into what `base` points to, or to other memory in its storage class.
    fn pointer_near(&mut self, base: Value) -> Value {
        let ty = self.module.type_of(base);
        let is_cell = ty.with_data(Data::U32) == self.module.flavor.cell() || ty.is_address();
        if is_cell && self.frame.sees_buffers && !self.random.one_in(3) {
            return self.output_cell();
        }
        let other = self.find(|other| other.with_data(ty.data()) == ty).unwrap_or(base);
        let whole = self.random.pick(&[base, base, other]);
        let is_whole = self.data_of(whole).arity() == 0 || self.random.one_in(4);
        if is_whole { whole } else { self.part_of(whole) }
    }

    pub fn overwrite(&mut self, pointer: Value) {
        let value = match self.data_of(pointer) {
            Data::U32 if self.random.one_in(2) => self.noise(),
            data => self.operand(data),
        };
        self.store(pointer, value);
    }

    pub fn access_chain(&mut self) -> Option<Value> {
        let base = self.find(|ty| ty.is_pointer() && ty.data().arity() > 0)?;
        let pointer = self.part_of(base);
        if self.random.one_in(2) {
            self.overwrite(pointer);
        }
        Some(pointer)
    }

    pub fn part_of(&mut self, base: Value) -> Value {
        let mut data = self.data_of(base);
        let mut operands = vec![base];
        for index in self.path(data).0 {
            let is_constant = matches!(data.layout(), Layout::Struct(_)) || self.random.one_in(2);
            operands.push(if is_constant { self.u32(index as usize) } else { self.index(data) });
            data = data.member(index as usize);
        }
        let op = self.random.pick(&[Op::AccessChain, Op::InBoundsAccessChain]);
        self.emit(op, self.module.type_of(base).with_data(data), &operands)
    }

    fn index(&mut self, indexed: Data) -> Value {
        let index = self.noise_below(indexed.arity().div_ceil(indexed.step()));
        match indexed.step() {
            1 => index,
            step => self.apply(Op::IMul, index, step as u64),
        }
    }

    /// Selects between two pointers, or copies one object to another.
    pub fn pointer_pair(&mut self) -> Option<Value> {
        let target = self.find(Type::is_pointer)?;
        let ty = self.module.type_of(target);
        let may_vary = match ty {
            Type::Pointer(StorageClass::Workgroup, _) => self.module.variable_pointers,
            _ => self.frame.has_cells && ty == self.module.flavor.cell(),
        };
        if may_vary {
            let operands = [self.operand(Data::Bool), target, self.operand(ty)];
            return Some(self.emit(Op::Select, ty, &operands));
        }
        // The two sides of a copy must not overlap, and a parameter may name any other object.
        let is_source = |&source: &Value| source != target && self.data_of(source) == ty.data();
        let source = self.frame.objects.iter().copied().find(is_source)?;
        if self.frame.objects.contains(&target) && !self.frame.objects_may_overlap {
            self.emit(Op::CopyMemory, Type::Void, &[target, source]);
        }
        None
    }

    pub fn buffer_access(&mut self) -> Option<Value> {
        if !self.frame.sees_buffers {
            return None;
        } else if self.random.one_in(2) {
            return Some(self.output_cell());
        }
        let length = (self.module.invocations * INPUTS_PER_INVOCATION) as usize;
        let uniform = self.random.below(length);
        let index =
            if self.random.one_in(2) { self.u32(uniform) } else { self.noise_below(length) };
        let pointer = self.element(self.module.buffers[0], index);
        Some(self.load(pointer))
    }

    /// A pointer to one of the invocation's cells other than that of the hash, or to a pair of them.
    pub fn output_cell(&mut self) -> Value {
        let view = self.random.try_pick(&self.module.views).filter(|_| !self.random.one_in(3));
        self.cell_of(view.unwrap_or(self.module.buffers[1]))
    }

    pub fn cell_of(&mut self, view: Value) -> Value {
        let count = CELLS_PER_INVOCATION as usize / self.data_of(view).buffer_element().size();
        let start = self.apply(Op::IMul, self.frame.invocation, count as u64);
        let fixed = self.random.within(1..=count - 1);
        let index = if self.random.one_in(3) {
            self.apply(Op::IAdd, start, fixed as u64)
        } else {
            let operands = [self.apply(Op::IAdd, start, 1), self.noise_below(count - 1)];
            self.emit(Op::IAdd, Data::U32, &operands)
        };
        self.element(view, index)
    }

    /// A word of the output, from either of its two addresses.
    fn addressed_cell(&mut self, addresses: Value, index: Value) -> Value {
        let which = self.random.below(2);
        let (holder, index) =
            (self.member_of(addresses, which), self.emit(Op::UConvert, Data::U64, &[index]));
        let terms = [self.load(holder), self.apply(Op::IMul, index, 4)];
        let address = self.emit(Op::IAdd, Data::U64, &terms);
        let ty = Type::Pointer(StorageClass::PhysicalStorageBuffer, Data::U32);
        self.emit(Op::ConvertUToPtr, ty, &[address])
    }

    pub fn element(&mut self, buffer: Value, index: Value) -> Value {
        let ty = self.module.flavor.cell().with_data(self.data_of(buffer).buffer_element());
        if self.is_kernel() {
            let index = self.emit(Op::UConvert, Data::U64, &[index]);
            return self.emit(Op::InBoundsPtrAccessChain, ty, &[buffer, index]);
        }
        if self.data_of(buffer) == Data::Addresses {
            return self.addressed_cell(buffer, index);
        }
        let member = self.u32(0);
        self.emit(Op::AccessChain, ty, &[buffer, member, index])
    }
}

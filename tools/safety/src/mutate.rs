//! Changes a shader in the ways that the rules of memory are about.

use fastrand::Rng;
use spirv::{Decoration, MemoryAccess, Op, StorageClass};

const HEADER_WORDS: usize = 5;
const BOUND: usize = 3;
const NUMBERS: [u32; 14] = [0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 999, 1 << 30, 1 << 31, u32::MAX];
const CLASSES: [StorageClass; 6] = {
    use StorageClass::*;
    [Private, Output, Workgroup, StorageBuffer, Uniform, PushConstant]
};

type Id = u32;

/// An opcode and its operands.
#[derive(Clone)]
struct Inst(u32, Vec<u32>);

impl Inst {
    fn is(&self, ops: &[Op]) -> bool {
        ops.iter().any(|&op| op as u32 == self.0)
    }

    fn arg(&self, place: usize) -> u32 {
        self.1.get(place).copied().unwrap_or(0)
    }
}

struct Mutant {
    header: [u32; HEADER_WORDS],
    insts: Vec<Inst>,
    /// What goes before the first function, before the access being changed, and at the end.
    globals: Vec<Inst>,
    code: Vec<Inst>,
    functions: Vec<Inst>,
    rng: Rng,
}

/// A pointer that is accessed.
#[derive(Clone, Copy)]
struct Pointer {
    id: Id,
    ty: Id,
    class: u32,
    pointee: Id,
}

const MUTATIONS: &[fn(&mut Mutant) -> Option<()>] = &[
    Mutant::change_layout,
    Mutant::drop_layout,
    Mutant::add_stride,
    Mutant::unbound_array,
    Mutant::change_class,
    Mutant::change_index,
    Mutant::change_index,
    Mutant::promise_alignment,
    Mutant::reroute,
    Mutant::reroute,
    Mutant::reroute,
    Mutant::reroute,
];

/// Each gives a pointer of the same type to access in place of the first.
const DETOURS: &[fn(&mut Mutant, Pointer) -> Id] = &[
    Mutant::choose,
    Mutant::choose_nothing,
    Mutant::step,
    Mutant::step,
    Mutant::retype,
    Mutant::keep,
    Mutant::forge,
    Mutant::overwrite,
    Mutant::pass,
];

/// The module after a few changes, or `None` when its words are no list of instructions.
pub fn mutate(words: &[u32], seed: u64) -> Option<Vec<u32>> {
    let (&header, mut rest) = words.split_first_chunk()?;
    let (insts, globals, code, functions) = Default::default();
    let mut mutant = Mutant { header, insts, globals, code, functions, rng: Rng::with_seed(seed) };
    while let Some(&first) = rest.first() {
        let (_, operands) = rest.split_off(..(first >> 16) as usize)?.split_first()?;
        mutant.insts.push(Inst(first & 0xffff, operands.to_vec()));
    }
    for _ in 0..mutant.rng.u8(1..5) {
        mutant.rng.choice(MUTATIONS)?(&mut mutant);
        let at = mutant.insts.iter().position(|inst| inst.is(&[Op::Function]))?;
        mutant.insts.splice(at..at, std::mem::take(&mut mutant.globals));
        mutant.insts.append(&mut mutant.functions);
    }
    let encode = |Inst(opcode, operands)| {
        [(operands.len() as u32 + 1) << 16 | opcode].into_iter().chain(operands)
    };
    Some(mutant.header.into_iter().chain(mutant.insts.into_iter().flat_map(encode)).collect())
}

/// The place of a layout decoration's number.
fn layout_number(inst: &Inst) -> Option<usize> {
    let place =
        if inst.is(&[Op::MemberDecorate]) { 2 } else { inst.is(&[Op::Decorate]).then_some(1)? };
    let layouts = [Decoration::Offset, Decoration::ArrayStride, Decoration::MatrixStride];
    layouts.iter().any(|&it| it as u32 == inst.arg(place)).then_some(place + 1)
}

impl Mutant {
    fn pick(&mut self, suits: impl Fn(&Inst) -> bool) -> Option<usize> {
        let suitable: Vec<_> = (0..self.insts.len()).filter(|&at| suits(&self.insts[at])).collect();
        self.rng.choice(suitable)
    }

    fn number(&mut self) -> u32 {
        NUMBERS[self.rng.usize(..NUMBERS.len())]
    }

    fn fresh(&mut self) -> Id {
        let id = self.header[BOUND];
        self.header[BOUND] = id.wrapping_add(1);
        id
    }

    fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        let is_same = |it: &&Inst| it.is(&[op]) && it.1.get(1..) == Some(operands);
        if let Some(earlier) = self.insts.iter().chain(&self.globals).find(is_same) {
            return earlier.arg(0);
        }
        let id = self.fresh();
        self.globals.push(Inst(op as u32, [&[id], operands].concat()));
        id
    }

    fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        let is_global =
            matches!(op, Op::Constant | Op::ConstantNull | Op::ConstantFalse | Op::Undef);
        let list = if is_global { &mut self.globals } else { &mut self.code };
        list.push(Inst(op as u32, [&[ty, id], operands].concat()));
        id
    }

    fn word(&mut self) -> Id {
        self.ty(Op::TypeInt, &[32, 0])
    }

    fn constant(&mut self, number: u32) -> Id {
        let word = self.word();
        self.value(Op::Constant, word, &[number])
    }

    fn any_constant(&mut self) -> Id {
        let number = self.number();
        self.constant(number)
    }

    fn change_layout(&mut self) -> Option<()> {
        let (at, number) = (self.pick(|inst| layout_number(inst).is_some())?, self.number());
        let place = layout_number(&self.insts[at])?;
        *self.insts[at].1.get_mut(place)? = number;
        Some(())
    }

    fn drop_layout(&mut self) -> Option<()> {
        let at = self.pick(|inst| layout_number(inst).is_some())?;
        self.insts.remove(at);
        Some(())
    }

    fn add_stride(&mut self) -> Option<()> {
        let array = self.pick(|inst| inst.is(&[Op::TypeArray]))?;
        let at = self.pick(|inst| inst.is(&[Op::Decorate]))?;
        let operands =
            vec![self.insts[array].arg(0), Decoration::ArrayStride as u32, self.number()];
        self.insts.insert(at, Inst(Op::Decorate as u32, operands));
        Some(())
    }

    fn unbound_array(&mut self) -> Option<()> {
        let at = self.pick(|inst| inst.is(&[Op::TypeArray]))?;
        self.insts[at].0 = Op::TypeRuntimeArray as u32;
        self.insts[at].1.pop().map(drop)
    }

    fn change_class(&mut self) -> Option<()> {
        let (from, to) = (self.rng.choice(CLASSES)? as u32, self.rng.choice(CLASSES)? as u32);
        for inst in &mut self.insts {
            let place = if inst.is(&[Op::Variable]) { 2 } else { 1 };
            if inst.is(&[Op::Variable, Op::TypePointer]) && inst.arg(place) == from {
                inst.1[place] = to;
            }
        }
        Some(())
    }

    fn change_index(&mut self) -> Option<()> {
        let chains = [Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain];
        let (at, index) = (self.pick(|inst| inst.is(&chains))?, self.any_constant());
        let place = self.rng.choice(3..self.insts[at].1.len())?;
        self.insts[at].1[place] = index;
        Some(())
    }

    fn promise_alignment(&mut self) -> Option<()> {
        let is_plain = |it: &Inst| {
            it.is(&[Op::Load]) && it.1.len() == 3 || it.is(&[Op::Store]) && it.1.len() == 2
        };
        let at = self.pick(is_plain)?;
        self.insts[at].1.extend([MemoryAccess::ALIGNED.bits(), 1 << self.rng.u32(..7)]);
        Some(())
    }

    /// Has the pointer of an access, or the base of a chain, take some detours.
    fn reroute(&mut self) -> Option<()> {
        let at = self.pick(|it| it.is(&[Op::Load, Op::Store, Op::AtomicIAdd, Op::AccessChain]))?;
        let place = if self.insts[at].is(&[Op::Store]) { 0 } else { 2 };
        let mut pointer = self.pointer(*self.insts[at].1.get(place)?)?;
        for _ in 0..self.rng.u8(1..4) {
            pointer.id = self.rng.choice(DETOURS)?(self, pointer);
        }
        self.insts[at].1[place] = pointer.id;
        self.insts.splice(at..at, std::mem::take(&mut self.code));
        Some(())
    }

    fn pointer(&self, id: Id) -> Option<Pointer> {
        let makers =
            [Op::Variable, Op::AccessChain, Op::PtrAccessChain, Op::FunctionParameter, Op::Select];
        let ty = self.insts.iter().find(|it| it.is(&makers) && it.arg(1) == id)?.arg(0);
        let declared = self.insts.iter().find(|it| it.is(&[Op::TypePointer]) && it.arg(0) == ty)?;
        Some(Pointer { id, ty, class: declared.arg(1), pointee: declared.arg(2) })
    }

    fn select(&mut self, ty: Id, other: Id, chosen: Id) -> Id {
        let boolean = self.ty(Op::TypeBool, &[]);
        let never = self.value(Op::ConstantFalse, boolean, &[]);
        self.value(Op::Select, ty, &[never, other, chosen])
    }

    fn choose(&mut self, pointer: Pointer) -> Id {
        self.select(pointer.ty, pointer.id, pointer.id)
    }

    fn choose_nothing(&mut self, pointer: Pointer) -> Id {
        let op = if self.rng.bool() { Op::ConstantNull } else { Op::Undef };
        let nothing = self.value(op, pointer.ty, &[]);
        self.select(pointer.ty, pointer.id, nothing)
    }

    fn step(&mut self, pointer: Pointer) -> Id {
        let element = self.any_constant();
        self.value(Op::PtrAccessChain, pointer.ty, &[pointer.id, element])
    }

    /// Sees it as the first of a thousand, by a bitcast or through an untyped pointer.
    fn retype(&mut self, pointer: Pointer) -> Id {
        let (length, index) = (self.constant(1000), self.any_constant());
        let array = self.ty(Op::TypeArray, &[pointer.pointee, length]);
        if self.rng.u8(..4) == 0 {
            let ty = self.ty(Op::TypePointer, &[pointer.class, array]);
            let whole = self.value(Op::Bitcast, ty, &[pointer.id]);
            return self.value(Op::AccessChain, pointer.ty, &[whole, index]);
        }
        let ty = self.ty(Op::TypeUntypedPointerKHR, &[pointer.class]);
        let element = self.value(Op::UntypedAccessChainKHR, ty, &[array, pointer.id, index]);
        self.value(Op::Bitcast, pointer.ty, &[element])
    }

    fn local_pointer(&mut self, ty: Id) -> Id {
        self.ty(Op::TypePointer, &[StorageClass::Function as u32, ty])
    }

    fn local(&mut self, ty: Id) -> Id {
        let pointer = self.local_pointer(ty);
        self.value(Op::Variable, pointer, &[StorageClass::Function as u32])
    }

    fn store(&mut self, to: Id, value: Id) {
        self.code.push(Inst(Op::Store as u32, vec![to, value]));
    }

    /// Loads it from a variable, where it may not have been stored.
    fn keep(&mut self, pointer: Pointer) -> Id {
        let cell = self.local(pointer.ty);
        if self.rng.u8(..4) != 0 {
            self.store(cell, pointer.id);
        }
        self.value(Op::Load, pointer.ty, &[cell])
    }

    /// Loads it from a variable, after a number has been written there through a cast.
    fn forge(&mut self, pointer: Pointer) -> Id {
        let (cell, word, bits) = (self.local(pointer.ty), self.word(), self.any_constant());
        self.store(cell, pointer.id);
        let ty = match self.rng.bool() {
            true => self.local_pointer(word),
            false => self.ty(Op::TypeUntypedPointerKHR, &[StorageClass::Function as u32]),
        };
        let view = self.value(Op::Bitcast, ty, &[cell]);
        self.store(view, bits);
        self.value(Op::Load, pointer.ty, &[cell])
    }

    /// Keeps it right after an array, and writes past the array's end.
    fn overwrite(&mut self, pointer: Pointer) -> Id {
        let (word, [zero, one, two]) = (self.word(), [0, 1, 2].map(|it| self.constant(it)));
        let array = self.ty(Op::TypeArray, &[word, two]);
        let pair = self.ty(Op::TypeStruct, &[array, pointer.ty]);
        let (pair, to_pointer, to_word) =
            (self.local(pair), self.local_pointer(pointer.ty), self.local_pointer(word));
        let cell = self.value(Op::AccessChain, to_pointer, &[pair, one]);
        self.store(cell, pointer.id);
        let past = self.rng.u32(2..4);
        let (past, bits) = (self.constant(past), self.any_constant());
        let stray = self.value(Op::AccessChain, to_word, &[pair, zero, past]);
        self.store(stray, bits);
        self.value(Op::Load, pointer.ty, &[cell])
    }

    /// Has a new function return it.
    fn pass(&mut self, pointer: Pointer) -> Id {
        let signature = self.ty(Op::TypeFunction, &[pointer.ty, pointer.ty]);
        let [function, param, label] = [(); 3].map(|()| self.fresh());
        self.functions.extend([
            Inst(Op::Function as u32, vec![pointer.ty, function, 0, signature]),
            Inst(Op::FunctionParameter as u32, vec![pointer.ty, param]),
            Inst(Op::Label as u32, vec![label]),
            Inst(Op::ReturnValue as u32, vec![param]),
            Inst(Op::FunctionEnd as u32, Vec::new()),
        ]);
        self.value(Op::FunctionCall, pointer.ty, &[function, pointer.id])
    }
}

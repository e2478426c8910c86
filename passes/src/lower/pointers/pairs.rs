//! Logical pointers as pairs of a number and an offset.
//!
//! The low bits of the number count the targets of the pointer's space from 1, so that null is 0.
//! The high bits hold a descriptor's index. Each `local` whose pointer is a value moves into one
//! private variable, the *stack*, since a callee cannot name its caller's locals.
//!
//! With 64-bit indexing, a pair's 64 bits are a number of [`NUMBER_BITS`] below a longer offset.

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Constant, Cursor, Def, Event, Flags, Function, InstBuf, InstRef, Member, Modes,
    Module, Name, NewInst, Op, Param, Qualifiers, Scalar, Space, StructFlags, Type, Value, Values,
};

use super::strides_between;
use super::survey::{Survey, Target, carries, is_carried, target};
use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::{bodies, is_access_at, pointee};
use crate::set::Set;

const PAIR: Type = Type::vector(Scalar::I32, 2);
const NUMBER_BITS: i64 = 24;

#[derive(Default)]
struct Lowering {
    spaces: Set<Space>,
    is_wide: bool,
    targets: HashMap<Space, Vec<Target>>,
    numbers: HashMap<(Space, Target), u32>,
    /// The pointer type that each pair stands for.
    pairs: HashMap<Value, Type>,
    stack: Option<Value>,
    /// The offset in the stack of each `local` that moves there.
    frames: HashMap<Value, u32>,
}

pub(super) fn lower(module: &mut Module, survey: &Survey) -> Result<bool, Error> {
    let is_wide = module.entry_points.iter().any(|it| it.info.modes.contains(Modes::WIDE_INDEXING));
    let mut lowering = Lowering { spaces: survey.lowered(), is_wide, ..Lowering::default() };
    if lowering.spaces.is_empty() {
        return Ok(false);
    }
    lowering.number_targets(module, survey)?;
    lowering.retype_functions(module)?;
    lowering.retype_values(module);
    // Selects, calls and the like change in place, and so do not count as replaced.
    let may_matter = |module: &Module, inst: InstRef<'_>| {
        let is_pointer =
            |&it: &Value| module.type_of(it) == PAIR || module.type_of(it).is_pointer();
        inst.op() == Op::Local || inst.operands().iter().any(is_pointer)
    };
    Rewriter::only(&may_matter).revisit(false).run(module, |b, inst| lowering.inst(b, inst))?;
    crate::rewrite::remove_unused(module, &bodies(module));
    Ok(true)
}

impl Lowering {
    fn is_lowered(&self, pointer: Type) -> bool {
        pointer.space().is_some_and(|space| self.spaces.contains(space))
    }

    fn add_target(&mut self, space: Space, target: Target) {
        let targets = self.targets.entry(space).or_default();
        targets.push(target);
        self.numbers.insert((space, target), targets.len() as u32);
    }

    fn number_targets(&mut self, module: &mut Module, survey: &Survey) -> Result<(), Error> {
        let (mut members, mut end, mut most) = (Vec::new(), 0_u64, 1);
        for &(space, target) in &survey.targets {
            match target {
                _ if !self.spaces.contains(space) => {}
                Target::Object(local) if module.producer(local).is_some() => {
                    let ty = pointee(module, local).unwrap_or(Type::I32);
                    let align = module
                        .producer(local)
                        .and_then(InstRef::align)
                        .unwrap_or(1)
                        .max(module.types.align(ty));
                    let start = end.next_multiple_of(align.into());
                    (end, most) = (start.saturating_add(module.types.size(ty)), most.max(align));
                    if end > i32::MAX as u64 {
                        let reason = "the locals whose pointers are values take over 2 GiB".into();
                        return Err(Error::Unsupported { pass: "lower-pointers", reason });
                    }
                    let mut qualifiers = Qualifiers::default();
                    qualifiers.offset = Some(start as u32);
                    members.push(Member::new(module.value_name(local), ty, qualifiers));
                    self.frames.insert(local, start as u32);
                }
                _ => self.add_target(space, target),
            }
        }
        if !members.is_empty() {
            let ty =
                module.types.add_struct(Name::default(), StructFlags::empty(), &mut members)?;
            let (name, variable) =
                (module.add_name("stack"), module.add_variable(Space::Private, Some(ty))?);
            let def = module.variable_mut(variable);
            (def.name, def.qualifiers.align, self.stack) = (name, Some(most), Some(def.pointer()));
            self.add_target(Space::Function, Target::Object(def.pointer()));
        }
        Ok(())
    }

    /// Gives each function that passes a pointer its split signature, with pairs.
    fn retype_functions(&self, module: &mut Module) -> Result<(), Error> {
        let paired = |&ty: &Type| if self.is_lowered(ty) { PAIR } else { ty };
        let functions: Vec<Function> = module.functions().map(|(function, _)| function).collect();
        for function in functions {
            let split = module.function(function).split().clone();
            if !split.params().iter().chain(split.results()).any(|&ty| self.is_lowered(ty)) {
                continue;
            }
            let params = split
                .params()
                .iter()
                .map(|ty| Param::new(Name::default(), paired(ty), Qualifiers::default()));
            let member = |ty| Member::new(Name::default(), paired(ty), Qualifiers::default());
            let result = match &mut split.results().iter().map(member).collect::<Vec<_>>()[..] {
                [] => None,
                [only] => Some(only.ty),
                members => {
                    Some(module.types.add_struct(Name::default(), StructFlags::empty(), members)?)
                }
            };
            module.retype_function(function, params.collect(), result)?;
        }
        Ok(())
    }

    fn retype_values(&mut self, module: &mut Module) {
        for event in bodies(module).into_iter().flat_map(|body| module.events(body)) {
            let values = match event {
                Event::Enter(region) => module.region(region).params(),
                Event::Inst(inst) if carries(module.inst(inst).op()) => module.inst(inst).results(),
                _ => &[],
            };
            for &value in values {
                if self.is_lowered(module.type_of(value)) {
                    self.pairs.insert(value, module.type_of(value));
                }
            }
        }
        self.pairs.keys().for_each(|&value| module.set_type(value, PAIR));
    }

    /// The type of a pointer that is a pair, or that is null.
    fn pair_type(&self, module: &Module, value: Value) -> Option<Type> {
        let is_null = matches!(module.as_constant(value), Some(Constant::Zero | Constant::Undef));
        let null = Some(module.type_of(value)).filter(|&ty| is_null && self.is_lowered(ty));
        self.pairs.get(&value).copied().or(null)
    }

    /// A pointer as a base and an offset, if it is at an offset that was written down.
    fn split(&self, b: &mut Builder<'_>, pointer: Value) -> Option<(Value, Value)> {
        if let Some(Constant::Address(variable, bytes)) = b.module.as_constant(pointer) {
            return Some((variable, b.int(Type::I32, bytes.into())));
        }
        let step = b.module.producer(pointer).filter(|it| it.op() == Op::PointerAt)?;
        Some((step.operands()[0], step.operands()[1]))
    }

    /// Whether a pointer is one that this pass has moved into the stack.
    fn is_in_stack(&self, module: &Module, pointer: Value) -> bool {
        module
            .producer(pointer)
            .is_some_and(|it| it.op() == Op::PointerAt && Some(it.operands()[0]) == self.stack)
    }

    /// How many low bits of a number tell the targets of a space apart.
    fn target_bits(&self, space: Space) -> u32 {
        usize::BITS - self.targets.get(&space).map_or(0, Vec::len).leading_zeros()
    }

    /// The number and the offset of any pointer into a lowered space.
    fn parts(&self, b: &mut Builder<'_>, pointer: Value) -> [Value; 2] {
        let zero = b.int(Type::I32, 0);
        if self.pairs.contains_key(&pointer) {
            return self.unpack(b, pointer);
        }
        let (root, offset) = self.split(b, pointer).unwrap_or((pointer, zero));
        let space = if Some(root) == self.stack {
            Some(Space::Function)
        } else {
            b.module.type_of(root).space()
        };
        let Some(key @ (space, target)) = space.zip(target(b.module, root)) else {
            return [zero, self.offset(b, zero)];
        };
        let mut number = b.int(Type::I32, self.numbers.get(&key).copied().unwrap_or(0).into());
        if let (Target::Binding(..), Def::Result(descriptor)) = (target, b.module.def(root)) {
            let index =
                b.shl(b.module.inst(descriptor).operands()[0], i64::from(self.target_bits(space)));
            number = b.or(index, number);
        }
        [number, self.offset(b, offset)]
    }

    fn offset(&self, b: &mut Builder<'_>, bytes: Value) -> Value {
        b.sconvert(bytes, if self.is_wide { Scalar::I64 } else { Scalar::I32 })
    }

    fn pack(&self, b: &mut Builder<'_>, [number, offset]: [Value; 2]) -> [Value; 2] {
        if !self.is_wide {
            return [number, offset];
        }
        let shifted = b.shl(offset, NUMBER_BITS);
        let (words, number) = (b.bitcast(shifted, PAIR), b.and(number, (1 << NUMBER_BITS) - 1));
        let [low, high] = [0, 1].map(|index| b.extract(words, index));
        [b.or(low, number), high]
    }

    fn unpack(&self, b: &mut Builder<'_>, pair: Value) -> [Value; 2] {
        let low = b.extract(pair, 0);
        if !self.is_wide {
            return [low, b.extract(pair, 1)];
        }
        let whole = b.bitcast(pair, Type::I64);
        [b.and(low, (1 << NUMBER_BITS) - 1), b.sshr(whole, NUMBER_BITS)]
    }

    fn add_pair(&mut self, b: &mut Builder<'_>, parts: [Value; 2], ty: Type) -> Value {
        let words = self.pack(b, parts);
        let pair = b.value(Op::Vector, &words, &[], PAIR);
        self.pairs.insert(pair, ty);
        pair
    }

    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        if inst.op() == Op::Local {
            let start = self.frames.get(&b.module.inst(inst.id()).result()).zip(self.stack);
            let ty = inst.ty().in_space(Space::Private);
            return Ok(
                start.map(|(&start, stack)| b.pointer_at(stack, i64::from(start), ty).into())
            );
        }
        let first = inst.operands()[0];
        let is_ours = self.pairs.contains_key(&first)
            || self.is_lowered(b.module.type_of(first))
            || self.is_in_stack(b.module, first);
        Ok(Some(
            match (inst.op(), self.pair_type(b.module, first)) {
                (Op::PtrEq | Op::PtrDiff, _) if is_ours => {
                    let [x, y] = [0, 1].map(|side| self.parts(b, inst.operands()[side]));
                    if inst.op() == Op::PtrDiff {
                        return Ok(Some(strides_between(b, x[1], y[1], inst).into()));
                    }
                    let [same_object, same_offset] = [0, 1].map(|part| b.ieq(x[part], y[part]));
                    b.and(same_object, same_offset)
                }
                (Op::BufferStart, _) if is_ours => {
                    let zero = b.int(Type::I32, 0);
                    let parts = [self.parts(b, first)[0], self.offset(b, zero)];
                    self.add_pair(b, parts, inst.ty())
                }
                (Op::PointerAt, Some(_)) => {
                    let ([number, start], step) =
                        (self.parts(b, first), self.offset(b, inst.operands()[1]));
                    let parts = [number, b.iadd(start, step)];
                    self.add_pair(b, parts, inst.ty())
                }
                _ => {
                    self.carry(b, inst);
                    return self.follow(b, &b.module.inst(inst.id()).to_buf());
                }
            }
            .into(),
        ))
    }

    /// Has an instruction carry pairs in place of pointers.
    fn carry(&self, b: &mut Builder<'_>, inst: &InstBuf) {
        for (position, &operand) in inst.operands().iter().enumerate() {
            let is_ours =
                self.is_lowered(b.module.type_of(operand)) || self.is_in_stack(b.module, operand);
            if is_ours && is_carried(b.module.inst(inst.id()), position) {
                let mut b = b.reborrow();
                // What the pointer is made from is out of sight here.
                if let (Op::Escape, Def::Result(source)) = (inst.op(), b.module.def(operand)) {
                    b.cursor = Cursor::After(source);
                }
                let parts = self.parts(&mut b, operand);
                let words = self.pack(&mut b, parts);
                b.module.operands_mut(inst.id())[position] = b.vector(&words);
            }
        }
    }

    /// Rewrites an instruction that goes through a pair, or through a `local` that has moved.
    fn follow(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let view = b.module.inst(inst.id());
        let mut followed =
            inst.operands().iter().enumerate().filter(|&(at, _)| !is_carried(view, at));
        let found = followed.find_map(|(at, &it)| Some((at, self.pair_type(b.module, it)?)));
        let results = match found {
            Some((position, ty)) => self.dispatch(b, inst, position, ty)?,
            None if takes_base(inst.op()) && self.is_in_stack(b.module, inst.operands()[0]) => {
                let Some((stack, start)) = self.split(b, inst.operands()[0]) else {
                    return Ok(None);
                };
                self.at(b, inst, 0, (stack, start), b.module.type_of(stack))?
            }
            None => return Ok(None),
        };
        for (position, &new) in results.iter().enumerate() {
            if let Some(&ty) = self.pairs.get(&b.module.inst(inst.id()).results()[position]) {
                self.pairs.insert(new, ty);
            }
        }
        Ok(Some(results))
    }

    /// Writes an instruction once for each target that the pair at a position can name.
    fn dispatch(
        &mut self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        position: usize,
        ty: Type,
    ) -> Result<Values, Error> {
        let space = ty.space().unwrap_or(Space::Function);
        let targets = self.targets.get(&space).cloned().unwrap_or_default();
        let ([number, offset], bits) =
            (self.parts(b, inst.operands()[position]), self.target_bits(space));
        let mut write = |b: &mut Builder<'_>, target| {
            b.module.check_room(0)?;
            let base = match target {
                Target::Object(pointer) => pointer,
                Target::Binding(set, binding) => {
                    let (index, attrs) =
                        (b.ushr(number, i64::from(bits)), [Attr::Set(set), Attr::Binding(binding)]);
                    let (start, flags) =
                        (Type::untyped_pointer(space), inst.flags() & Flags::NON_UNIFORM);
                    b.fold(
                        NewInst::new(Op::Descriptor, &[index], &[start]).attrs(&attrs).flags(flags),
                    )
                }
            };
            self.at(b, inst, position, (base, offset), ty)
        };
        match targets[..] {
            [] => return Ok(inst.types().iter().map(|&ty| b.module.undef(ty)).collect()),
            [only] => return write(b, only),
            _ => {}
        }
        let selector = b.and(number, (1 << bits) - 1);
        let switch = b.inst(NewInst::new(Op::Switch, &[selector], inst.types()));
        let cases = b.module.add_regions(switch, targets.len()).to_vec();
        for (number, (&case, &target)) in (1..).zip(cases.iter().zip(&targets)) {
            let is_last = number == targets.len() as u64;
            b.module.set_cases(case, (!is_last).then_some(number).as_slice(), is_last);
            b.cursor = Cursor::End(case);
            let results = write(b, target)?;
            b.exit(switch, &results);
        }
        b.cursor = Cursor::After(switch);
        Ok(b.module.inst(switch).results().into())
    }

    /// Writes an instruction whose pointer at a position, of type `ty`, is this base and offset.
    fn at(
        &mut self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        position: usize,
        (base, start): (Value, Value),
        ty: Type,
    ) -> Result<Values, Error> {
        let (mut new, space) =
            (inst.clone(), b.module.type_of(base).space().unwrap_or(Space::Private));
        if takes_base(inst.op()) {
            let offset = inst.operands()[1];
            let start =
                b.sconvert(start, b.module.type_of(offset).element().unwrap_or(Scalar::I32));
            new.operands_mut()[..2].copy_from_slice(&[base, b.iadd(start, offset)]);
            if inst.op() == Op::PointerAt {
                new.types_mut()[0] = inst.ty().in_space(space);
            }
            return Ok(b.results(new.as_new()));
        }
        new.operands_mut()[position] = match inst.op() {
            Op::BufferSize | Op::BufferAddress => base,
            _ => b.pointer_at(base, start, ty.in_space(space)),
        };
        // No op that takes its pointers whole has more than a few.
        let mut later = new.operands().iter().enumerate().skip(position + 1);
        match later.find_map(|(at, &it)| Some((at, self.pair_type(b.module, it)?))) {
            Some((position, ty)) => self.dispatch(b, &new, position, ty),
            None => Ok(b.results(new.as_new())),
        }
    }
}

fn takes_base(op: Op) -> bool {
    op == Op::PointerAt || is_access_at(op)
}

//! A kernel's built-ins, which may lie in any space and be read through any pointer.
//!
//! Most reads lead back to their variable through derefs and casts, and take their bytes straight
//! from the system value. A variable whose address goes further, as to a phi, a call or memory, is
//! replaced by a made-up address in the last page, where no object lies. Each read that may reach
//! it then tests its pointer.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Access, Attr, BuiltIn, Constant, Def, Inst, InstRef, Module, NewInst, Op, Scalar, Sign, Space,
    Type, Value, Variable, VariableDef,
};

use super::{SYSTEM_VALUES, refusal};
use crate::Error;
use crate::lower::copies;
use crate::lower::emit::Emitter;
use crate::lower::rewrite::{Lowered, Old, replaced_by, rewrite, sweep};
use crate::lower::term::Term;
use crate::support::{Values, bodies, parts_of};

const PAGE: u64 = 4096;
/// The size of the largest built-in, which is four 64-bit integers.
const SLOT: u64 = 32;

/// A variable that holds a built-in.
#[derive(Clone, Copy)]
struct Source {
    variable: Variable,
    builtin: BuiltIn,
    ty: Type,
    space: Space,
}

/// The sources, by the pointer to each.
type Sources = HashMap<Value, Source>;

pub(super) fn lower(module: &mut Module, picks: impl Fn(BuiltIn) -> bool) -> Result<bool, Error> {
    if !module.environment().is_kernel() {
        return Ok(false);
    }
    let sources = module.variables().filter_map(|(variable, def)| {
        let (builtin, space) = (def.qualifiers.builtin.filter(|&it| picks(it))?, def.space());
        let ty = def.ty().filter(|&ty| ty.is_int() && module.types.size(ty) <= SLOT)?.signless();
        (space != Space::Output).then_some((def.pointer(), Source { variable, builtin, ty, space }))
    });
    let sources: Sources = sources.collect();
    if sources.is_empty() {
        return Ok(false);
    }
    check_initializers(module, &sources)?;
    let mut traced = Traced { sources: &sources, places: HashMap::new() };
    let progress = rewrite(module, |module, inst| traced.inst(module, inst))?;
    if !traced.places.is_empty() {
        sweep(module, &bodies(module));
    }
    let slots = make_up_addresses(module, &sources)?;
    if slots.is_empty() {
        return Ok(progress);
    }
    let is_kept =
        |def: &VariableDef| def.space() == Space::Input && !sources.contains_key(&def.pointer());
    let keeps_inputs = module.variables().any(|(_, def)| is_kept(def));
    let mut tested = Tested { slots, keeps_inputs, done: HashSet::new() };
    rewrite(module, |module, inst| tested.inst(module, inst))?;
    Ok(true)
}

/// The source that a variable's pointer or a constant points into, and the offset.
fn fixed_place(module: &Module, sources: &Sources, value: Value) -> Option<(Source, i32)> {
    match module.def(value) {
        Def::Variable(_) => Some((*sources.get(&value)?, 0)),
        Def::Constant(Constant::Address(base, offset)) => Some((*sources.get(&base)?, offset)),
        _ => None,
    }
}

fn check_initializers(module: &Module, sources: &Sources) -> Result<(), Error> {
    let mut pending: Vec<_> = module.variables().filter_map(|(_, def)| def.initializer).collect();
    let mut seen = HashSet::new();
    while let Some(value) = pending.pop() {
        if let Some(source) = sources.get(&value) {
            let problem = "is a built-in whose address is in an initializer";
            return Err(refusal(module, SYSTEM_VALUES, source.variable, problem));
        }
        if let Some(constant) = module.as_constant(value).filter(|_| seen.insert(value)) {
            pending.extend(parts_of(&constant));
        }
    }
    Ok(())
}

/// The operand that an instruction reads through, if it is a load or a copy.
fn read_pointer(inst: InstRef<'_>) -> Option<Value> {
    match inst.op() {
        Op::Load | Op::LoadAt => Some(inst.operands()[0]),
        Op::Copy | Op::CopyBytes => Some(inst.operands()[1]),
        _ => None,
    }
}

/// The bytes that a deref or a load adds to its pointer, as a `scalar`.
fn step<'e>(e: &'e Emitter<'e>, inst: Inst, scalar: Scalar) -> Term<'e> {
    let (operand, factor) = {
        let module = e.module();
        let (inst, types) = (module.inst(inst), &module.types);
        let whole = types.pointee(module.type_of(inst.operands()[0]));
        let member = || types.child(whole?, inst.index()?).map(|(_, offset)| offset);
        let factor = match inst.op() {
            Op::Member => member().unwrap_or(0),
            Op::Index => whole.map_or(0, |whole| types.stride(whole)).into(),
            Op::Element => inst.stride().unwrap_or(0).into(),
            Op::PointerAt | Op::LoadAt => 1,
            _ => 0,
        };
        (inst.operands().get(1).copied(), factor)
    };
    match operand {
        Some(index) => e.term(index).resize(Sign::Signed, scalar) * factor as i64,
        None => e.splat(Type::scalar(scalar), factor),
    }
}

/// A copy as loads and stores.
fn expand_copy(module: &mut Module, inst: Inst) -> Lowered {
    let old = Old::of(module, inst);
    let &[to, from, size] = &old.operands[..] else { return copies::expand(module, inst) };
    let view = module.inst(inst);
    let attrs = |access: Option<Access>| -> Vec<_> {
        let volatile = access.map(|it| it & Access::VOLATILE).filter(|it| !it.is_empty());
        volatile.map(Attr::Access).into_iter().chain([Attr::Align(1)]).collect()
    };
    let (write, read) = (attrs(view.access()), attrs(view.source_access()));
    let e = Emitter::replacing(module, inst);
    let size = e.term(size).resize(Sign::Unsigned, Scalar::I64);
    e.stride(size.constant(0), size, size.constant(1), [], |at, []| {
        let byte = e.value(Op::LoadAt, &[from, at.value], &read, Type::scalar(Scalar::I8));
        e.inst(NewInst::new(Op::StoreAt, &[to, at.value, byte.value], &[]).attrs(&write));
        []
    });
    Ok(Some(Values::new()))
}

impl Source {
    fn value<'e>(self, e: &'e Emitter<'e>, load: Inst) -> Term<'e> {
        let access = e.module().inst(load).access().unwrap_or(Access::empty());
        let op =
            if access.contains(Access::VOLATILE) { Op::SystemValueNow } else { Op::SystemValue };
        e.value(op, &[e.splat(Type::I32, 0).value], &[Attr::BuiltIn(self.builtin)], self.ty)
    }

    /// What a load finds `offset` bytes into the variable.
    fn read<'e>(self, load: Inst, offset: Term<'e>) -> Term<'e> {
        let e = offset.emitter;
        let (ty, align) = {
            let module = e.module();
            (module.type_of(module.inst(load).result()), module.inst(load).align())
        };
        let whole = self.value(e, load);
        if ty == self.ty && offset.as_scalar() == Some(0) {
            return whole;
        }
        // No piece of this size lies across two components.
        let (width, stored) = (whole.scalar().bytes(), stored_scalar(&e.module(), ty));
        let size = width.min(stored.bytes()).min(align.unwrap_or(u32::MAX));
        let piece = |at: u32| {
            let at = offset + i64::from(at);
            let mut bits = component(whole, at >> i64::from(width.ilog2()));
            if size < width {
                bits = bits >> ((at & i64::from(width - 1)) * 8);
            }
            bits.resize(Sign::Unsigned, Scalar::int(8 * size).unwrap_or(Scalar::I8))
        };
        let scalar = |index: u32| {
            let starts = (0..stored.bytes()).step_by(size as usize);
            e.vector(starts.map(|start| piece(index * stored.bytes() + start)))
                .bitcast(Type::scalar(stored))
        };
        match ty {
            _ if ty.is_pointer() => e.value(Op::IntToPtr, &[scalar(0).value], &[], ty),
            _ if ty.is_bool() => e.vector((0..ty.count()).map(scalar)).ne(0),
            _ => e.vector((0..ty.count()).map(scalar)),
        }
    }
}

/// The scalar that memory holds for each component of a value.
fn stored_scalar(module: &Module, ty: Type) -> Scalar {
    let one = if ty.is_numeric() { ty.with_count(1) } else { ty };
    let integer = Scalar::int(8 * module.types.size(one) as u32);
    ty.element().filter(|_| !ty.is_bool()).or(integer).unwrap_or(Scalar::I8)
}

fn component<'e>(whole: Term<'e>, index: Term<'e>) -> Term<'e> {
    match index.as_scalar().filter(|&index| index < whole.ty().count().into()) {
        _ if whole.ty().is_scalar() => whole,
        Some(index) => whole.get(index as u32),
        None => {
            let ty = whole.ty().with_count(1);
            whole.emitter.value(Op::ExtractDynamic, &[whole.value, index.value], &[], ty)
        }
    }
}

/// Whether memory can hold a value as plain bytes, which it cannot for a handle.
fn has_bytes(ty: Type) -> bool {
    ty.is_numeric() || ty.is_pointer()
}

/// Lowers the reads that lead back to their variable.
struct Traced<'s> {
    sources: &'s Sources,
    /// Where each deref of a source points, with an `i32` offset.
    places: HashMap<Value, (Source, Value)>,
}

impl Traced<'_> {
    fn place(&self, module: &mut Module, pointer: Value) -> Option<(Source, Value)> {
        match fixed_place(module, self.sources, pointer) {
            Some((source, offset)) => Some((source, module.splat(Type::I32, offset as u64))),
            None => self.places.get(&pointer).copied(),
        }
    }

    fn inst(&mut self, module: &mut Module, inst: Inst) -> Lowered {
        use Op::*;
        let view = module.inst(inst);
        let (op, result) = (view.op(), view.results().first().copied());
        let is_deref = matches!(op, Member | Index | Element | PointerAt | Cast);
        let pointer = if is_deref { Some(view.operands()[0]) } else { read_pointer(view) };
        let Some(pointer) = pointer else { return Ok(None) };
        let Some((source, offset)) = self.place(module, pointer) else { return Ok(None) };
        let Some(result) = result else { return expand_copy(module, inst) };
        if !has_bytes(module.type_of(result)) {
            return Err(refusal(module, SYSTEM_VALUES, source.variable, "is read as a handle"));
        }
        let index = (module.producer(pointer))
            .filter(|it| op == Load && it.op() == Index)
            .filter(|it| self.sources.contains_key(&it.operands()[0]))
            .map(|it| it.operands()[1]);
        let e = Emitter::replacing(module, inst);
        if let Some(index) = index {
            return replaced_by(component(source.value(&e, inst), e.term(index)).value);
        }
        let offset = e.term(offset) + step(&e, inst, Scalar::I32);
        if !is_deref {
            return replaced_by(source.read(inst, offset).value);
        }
        self.places.insert(result, (source, offset.value));
        Ok(None)
    }
}

/// Gives an address to each source that the code still names, and puts it in the source's place.
fn make_up_addresses(module: &mut Module, sources: &Sources) -> Result<Vec<(Source, u64)>, Error> {
    let mut uses = Vec::new();
    for inst in module.insts() {
        for (position, &operand) in inst.operands().iter().enumerate() {
            uses.extend(fixed_place(module, sources, operand).map(|it| (inst.id(), position, it)));
        }
    }
    let mut slots: Vec<(Source, u64)> = Vec::new();
    for (inst, position, (source, offset)) in uses {
        let known = slots.iter().find(|(it, _)| it.variable == source.variable);
        let address = match (known, SLOT * slots.len() as u64) {
            (Some(&(_, address)), _) => address,
            (None, PAGE) => {
                let problem = "is one too many of the built-ins whose addresses are taken";
                return Err(refusal(module, SYSTEM_VALUES, source.variable, problem));
            }
            (None, taken) => {
                slots.push((source, (PAGE - taken).wrapping_neg()));
                (PAGE - taken).wrapping_neg()
            }
        };
        let address = address.wrapping_add_signed(offset.into());
        module.operands_mut(inst)[position] =
            match module.type_of(module.inst(inst).operands()[position]) {
                ty if ty.is_pointer() => module.absolute(ty, address),
                ty => module.splat(ty, address),
            };
    }
    Ok(slots)
}

/// Lowers the reads that may reach a made-up address.
struct Tested {
    slots: Vec<(Source, u64)>,
    /// Whether some input is no source, so that a pointer to an input may be real.
    keeps_inputs: bool,
    /// The results of the loads that are left for real memory.
    done: HashSet<Value>,
}

impl Tested {
    fn sources_in(&self, space: Option<Space>) -> impl Iterator<Item = (Source, u64)> {
        let reaches =
            move |to| space == Some(to) || space == Some(Space::Generic) && to != Space::Input;
        self.slots.iter().copied().filter(move |(source, _)| reaches(source.space))
    }

    fn inst(&mut self, module: &mut Module, inst: Inst) -> Lowered {
        let view = module.inst(inst);
        if let Op::Member | Op::Index | Op::Element = view.op() {
            return offset_input_pointer(module, inst);
        }
        let Some(pointer) = read_pointer(view) else { return Ok(None) };
        let space = module.type_of(pointer).space();
        if self.sources_in(space).next().is_none() {
            return Ok(None);
        }
        let &[result] = view.results() else { return expand_copy(module, inst) };
        let (old, ty) = (Old::of(module, inst), module.type_of(result));
        if self.done.contains(&result) || !has_bytes(ty) {
            return Ok(None);
        }
        let address_type = module.environment().address_type();
        let e = Emitter::replacing(module, inst);
        let base = e.value(Op::PtrToInt, &[pointer], &[], address_type);
        let address = base + step(&e, inst, base.scalar());
        let is_real = address.ult(-(PAGE as i64));
        let mut value = match space {
            Some(Space::Input) if !self.keeps_inputs => e.builder().module.zero(ty),
            _ => e.when(is_real, &[ty], || {
                let loaded = e.inst(old.as_new());
                self.done.insert(loaded[0]);
                loaded
            })[0],
        };
        for (source, start) in self.sources_in(space) {
            let offset = address - start as i64;
            let found = source.read(inst, offset.resize(Sign::Unsigned, Scalar::I32));
            let operands = [offset.ult(SLOT as i64).value, found.value, value];
            value = e.value(Op::Select, &operands, &[], ty).value;
        }
        replaced_by(value)
    }
}

/// No later pass gives a deref of an input its offset.
fn offset_input_pointer(module: &mut Module, inst: Inst) -> Lowered {
    let view = module.inst(inst);
    let (base, ty) = (view.operands()[0], module.type_of(view.result()));
    if ty.space() != Some(Space::Input) || matches!(module.def(base), Def::Variable(_)) {
        return Ok(None);
    }
    let e = Emitter::replacing(module, inst);
    replaced_by(e.value(Op::PointerAt, &[base, step(&e, inst, Scalar::I32).value], &[], ty).value)
}

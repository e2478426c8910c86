//! A kernel's built-ins, which may lie in any space and be read through any pointer.
//!
//! Most reads lead back to their variable through derefs and casts, and take their bytes straight
//! from the system value. A variable whose address goes further, as to a phi, a call or memory, is
//! replaced by a made-up address in the last page, where no object lies. Each read that may reach
//! it then tests its pointer.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Access, Attr, Builder, BuiltIn, Constant, Def, InstBuf, Module, Op, Scalar, Sign, Space, Type,
    Value, Values, Variable, VariableDef,
};

use super::{SYSTEM_VALUES, component, refusal};
use crate::Error;
use crate::rewrite::query::{bodies, pointee, uses_pointer};
use crate::rewrite::{Rewriter, Term, copy, formula, remove_unused};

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
    let progress = Rewriter::only(&uses_pointer).run(module, |b, inst| traced.inst(b, inst))?;
    if !traced.places.is_empty() {
        remove_unused(module, &bodies(module));
    }
    let slots = make_up_addresses(module, &sources)?;
    if slots.is_empty() {
        return Ok(progress);
    }
    let is_kept =
        |def: &VariableDef| def.space() == Space::Input && !sources.contains_key(&def.pointer());
    let keeps_inputs = module.variables().any(|(_, def)| is_kept(def));
    let mut tested = Tested { slots, keeps_inputs, done: HashSet::new() };
    Rewriter::only(&uses_pointer).run(module, |b, inst| tested.inst(b, inst))?;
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
            pending.extend(constant.parts());
        }
    }
    Ok(())
}

/// The operand that an instruction reads through, if it is a load or a copy.
fn read_pointer(inst: &InstBuf) -> Option<Value> {
    match inst.op() {
        Op::Load | Op::LoadAt => Some(inst.operands()[0]),
        Op::Copy | Op::CopyBytes => Some(inst.operands()[1]),
        _ => None,
    }
}

/// The bytes that a deref or a load adds to its pointer, as a `scalar`.
fn step(b: &mut Builder<'_>, inst: &InstBuf, scalar: Scalar) -> Value {
    let (types, whole) = (&b.module.types, pointee(b.module, inst.operands()[0]));
    let member = || types.child(whole?, inst.index()?).map(|(_, offset)| offset);
    let factor = match inst.op() {
        Op::Member => member().unwrap_or(0) as i64,
        Op::Index => whole.map_or(0, |whole| types.stride(whole)).into(),
        Op::Element => inst.stride().unwrap_or(0).into(),
        Op::PointerAt | Op::LoadAt => 1,
        _ => 0,
    };
    let Some(&index) = inst.operands().get(1) else { return b.int(Type::scalar(scalar), factor) };
    let index = b.sconvert(index, scalar);
    b.imul(index, factor)
}

/// A copy as loads and stores.
fn expand_copy(b: &mut Builder<'_>, inst: &InstBuf) -> Result<Values, Error> {
    let &[to, from, size] = inst.operands() else { return copy::expand(b, inst) };
    let attrs = |access: Option<Access>| -> Vec<_> {
        let volatile = access.map(|it| it & Access::VOLATILE).filter(|it| !it.is_empty());
        volatile.map(Attr::Access).into_iter().chain([Attr::Align(1)]).collect()
    };
    let (write, read) = (attrs(inst.access()), attrs(inst.source_access()));
    let (size, first) = (b.uconvert(size, Scalar::I64), b.int(Type::I64, 0));
    let (head, at) = b.begin_loop(&[first]);
    let is_done = b.ule(size, at[0]);
    b.exit_if(is_done, head, &[]);
    let byte = b.value(Op::LoadAt, &[from, at[0]], &read, Type::scalar(Scalar::I8));
    b.effect(Op::StoreAt, &[to, at[0], byte], &write);
    let next = b.iadd(at[0], 1);
    Ok(b.end_loop(head, &[next]))
}

impl Source {
    fn value(self, b: &mut Builder<'_>, load: &InstBuf) -> Value {
        match load.access().is_some_and(|access| access.contains(Access::VOLATILE)) {
            true => b.system_value_now(0, self.builtin, self.ty),
            false => b.system_value(0, self.builtin, self.ty),
        }
    }

    /// What a load finds `offset` bytes into the variable.
    fn read<'f>(self, load: &InstBuf, offset: Term<'f>) -> Term<'f> {
        let (f, ty) = (offset.formula, load.ty());
        let whole = f.build(|b| self.value(b, load));
        if ty == self.ty && offset.as_scalar() == Some(0) {
            return whole;
        }
        // No piece of this size lies across two components.
        let (width, stored) = (whole.scalar().bytes(), stored_scalar(&f.module(), ty));
        let size = width.min(stored.bytes()).min(load.align().unwrap_or(u32::MAX));
        let piece = |at: u32| {
            let at = offset + i64::from(at);
            let index = at >> i64::from(width.ilog2());
            let mut bits = f.build(|b| component(b, whole.value, index.value));
            if size < width {
                bits = bits >> ((at & i64::from(width - 1)) * 8);
            }
            bits.resize(Sign::Unsigned, Scalar::int(8 * size).unwrap_or(Scalar::I8))
        };
        let scalar = |index: u32| {
            let starts = (0..stored.bytes()).step_by(size as usize);
            f.vector(starts.map(|start| piece(index * stored.bytes() + start)))
                .bitcast(Type::scalar(stored))
        };
        match ty {
            _ if ty.is_pointer() => {
                let address = scalar(0);
                f.build(|b| b.int_to_ptr(address, ty))
            }
            _ if ty.is_bool() => f.vector((0..ty.count()).map(scalar)).ne(0),
            _ => f.vector((0..ty.count()).map(scalar)),
        }
    }
}

/// The scalar that memory holds for each component of a value.
fn stored_scalar(module: &Module, ty: Type) -> Scalar {
    let one = if ty.is_numeric() { ty.with_count(1) } else { ty };
    let integer = Scalar::int(8 * module.types.size(one) as u32);
    ty.element().filter(|_| !ty.is_bool()).or(integer).unwrap_or(Scalar::I8)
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

    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        use Op::*;
        let is_deref = matches!(inst.op(), Member | Index | Element | PointerAt | Cast);
        let pointer = if is_deref { Some(inst.operands()[0]) } else { read_pointer(inst) };
        let Some(pointer) = pointer else { return Ok(None) };
        let Some((source, offset)) = self.place(b.module, pointer) else { return Ok(None) };
        let &[ty] = inst.types() else { return expand_copy(b, inst).map(Some) };
        if !has_bytes(ty) {
            return Err(refusal(b.module, SYSTEM_VALUES, source.variable, "is read as a handle"));
        }
        let index = (b.module.producer(pointer))
            .filter(|it| inst.op() == Load && it.op() == Index)
            .filter(|it| self.sources.contains_key(&it.operands()[0]))
            .map(|it| it.operands()[1]);
        if let Some(index) = index {
            let whole = source.value(b, inst);
            return Ok(Some(component(b, whole, index).into()));
        }
        let step = step(b, inst, Scalar::I32);
        let offset = b.iadd(offset, step);
        if !is_deref {
            return Ok(Some(formula(b, |f| source.read(inst, f.term(offset)).value).into()));
        }
        self.places.insert(b.module.inst(inst.id()).result(), (source, offset));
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

    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        if let Op::Member | Op::Index | Op::Element = inst.op() {
            return Ok(offset_input_pointer(b, inst).map(Values::from));
        }
        let Some(pointer) = read_pointer(inst) else { return Ok(None) };
        let space = b.module.type_of(pointer).space();
        if self.sources_in(space).next().is_none() {
            return Ok(None);
        }
        let &[ty] = inst.types() else { return expand_copy(b, inst).map(Some) };
        if self.done.contains(&b.module.inst(inst.id()).result()) || !has_bytes(ty) {
            return Ok(None);
        }
        let address_type = b.module.environment().address_type();
        let base = b.ptr_to_int(pointer, address_type);
        let step = step(b, inst, address_type.element().unwrap_or(Scalar::I64));
        let address = b.iadd(base, step);
        let is_real = b.ult(address, -(PAGE as i64));
        let real = match space {
            Some(Space::Input) if !self.keeps_inputs => b.module.zero(ty),
            _ => b.when(is_real, |b| {
                let loaded = b.results(inst.as_new());
                self.done.insert(loaded[0]);
                loaded
            })[0],
        };
        Ok(Some(formula(b, |f| {
            let found = self.sources_in(space).fold(f.term(real), |so_far, (source, start)| {
                let offset = f.term(address) - start as i64;
                let found = source.read(inst, offset.resize(Sign::Unsigned, Scalar::I32));
                so_far.except(offset.ult(SLOT as i64), found)
            });
            found.value.into()
        })))
    }
}

/// No later pass gives a deref of an input its offset.
fn offset_input_pointer(b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
    let (base, ty) = (inst.operands()[0], inst.ty());
    if !ty.points_into(Space::Input) || matches!(b.module.def(base), Def::Variable(_)) {
        return None;
    }
    let offset = step(b, inst, Scalar::I32);
    Some(b.pointer_at(base, offset, ty))
}

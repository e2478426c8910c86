//! Descriptors to a driver's binding model.

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Cursor, Def, Flags, Inst, InstBuf, InstRef, Module, NewInst, Op, Scalar, Space,
    Type, Value, Values, Variable,
};

use crate::Error;
use crate::rewrite::query::{
    descriptor_count, is_descriptor_array, may_use_pointer, require_specialized,
};
use crate::rewrite::{Rewriter, copy, swept};

const NAME: &str = "lower-descriptors";

/// Whether an instruction has a pointer that may pick a descriptor: a variable, or what points to
/// handles or to whole buffers.
#[inline(always)]
fn takes_resource(module: &Module, inst: InstRef<'_>) -> bool {
    let may_pick = |&operand: &Value| {
        let ty = module.type_of(operand);
        let is_inside = || module.producer(operand).is_some_and(|it| is_inside_buffer(module, it));
        ty.points_into(Space::Resource) || ty.points_into_buffer() && !is_inside()
    };
    may_use_pointer(inst.op()) && inst.operands().iter().any(may_pick)
}

/// Whether an instruction plainly gives a pointer to part of a buffer.
#[inline]
fn is_inside_buffer(module: &Module, deref: InstRef<'_>) -> bool {
    let is_member = |it: InstRef<'_>| it.op() == Op::Member;
    is_member(deref)
        || deref.op() == Op::Index && module.producer(deref.operands()[0]).is_some_and(is_member)
}

/// A use of a descriptor, for which [`Descriptors`] wants a value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Descriptor {
    /// The variable that declares it.
    pub variable: Variable,
    /// Its set.
    pub set: u32,
    /// Its binding.
    pub binding: u32,
    /// Its `i32` place in the binding's array, with nested arrays flattened.
    pub index: Value,
    /// Whether the index may differ between invocations.
    pub is_non_uniform: bool,
    /// The type that is wanted: a handle, or a pointer to the start of a buffer, for which any
    /// pointer into that space will do. Where a call that was not inlined takes a pointer to a
    /// handle or to an array of descriptors, it is that pointer.
    pub ty: Type,
}

impl Descriptor {
    /// Writes a `descriptor` op for it.
    pub fn load(&self, builder: &mut Builder<'_>) -> Value {
        let attrs = [Attr::Set(self.set), Attr::Binding(self.binding)];
        let flags = if self.is_non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
        builder.fold(
            NewInst::new(Op::Descriptor, &[self.index], &[self.ty]).attrs(&attrs).flags(flags),
        )
    }
}

pub(super) type Callback<'c> = Box<dyn FnMut(&mut Builder<'_>, &Descriptor) -> Option<Value> + 'c>;

/// Replaces each use of a buffer, image, sampler or acceleration structure that has a binding with
/// a value that a callback writes. The variables stay, for reflection.
pub struct Descriptors<'c> {
    callback: Callback<'c>,
}

impl Default for Descriptors<'_> {
    /// Writes `descriptor` ops.
    fn default() -> Self {
        Self::new(|builder, descriptor| Some(descriptor.load(builder)))
    }
}

impl<'c> Descriptors<'c> {
    /// `callback` writes code at the builder and returns the descriptor, or none to leave that use.
    pub fn new(callback: impl FnMut(&mut Builder<'_>, &Descriptor) -> Option<Value> + 'c) -> Self {
        Self { callback: Box::new(callback) }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&mut self, module: &mut Module) -> Result<bool, Error> {
        let is_changed = self.run_unswept(module)?;
        Ok(swept(module, is_changed))
    }

    /// The same, for a caller that removes the unused derefs later.
    pub(crate) fn run_unswept(&mut self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, NAME)?;
        copy::check_room(module, |it| module.type_of(it).points_into(Space::Resource))?;
        if !module.variables().any(|(_, def)| def.qualifiers.binding.is_some()) {
            return Ok(false);
        }
        let mut lowering =
            Lowering { callback: &mut self.callback, picks: HashMap::new(), progress: false };
        let replaced = Rewriter::only(&takes_resource)
            .sweep(false)
            .run(module, |b, inst| lowering.inst(b, inst))?;
        Ok(replaced || lowering.progress)
    }
}

/// A pointer to a descriptor, or to an array of them.
#[derive(Clone, Copy)]
struct Pick {
    variable: Variable,
    /// The place of its first descriptor in the binding. None stands for 0.
    index: Option<Value>,
    is_non_uniform: bool,
}

struct Lowering<'l, 'c> {
    callback: &'l mut Callback<'c>,
    picks: HashMap<Value, Pick>,
    progress: bool,
}

impl Lowering<'_, '_> {
    fn pick(&self, module: &Module, pointer: Value) -> Option<Pick> {
        let Def::Variable(variable) = module.def(pointer) else {
            return self.picks.get(&pointer).copied();
        };
        let def = module.variable(variable);
        let holds_handles = def.ty().is_some_and(|ty| {
            let leaf = module.types.innermost(ty);
            !leaf.is_numeric() && !module.types.is_aggregate(leaf)
        });
        let is_descriptor = module.type_of(pointer).points_into_buffer()
            || def.space() == Space::Resource && holds_handles;
        (is_descriptor && def.qualifiers.binding.is_some()).then_some(Pick {
            variable,
            index: None,
            is_non_uniform: false,
        })
    }

    /// A pick as an instruction uses it, which may itself say that the descriptor differs.
    fn pick_for(&self, module: &Module, user: Inst, pointer: Value) -> Option<Pick> {
        let mut pick = self.pick(module, pointer)?;
        let flags = module.flags_through(module.inst(user), pointer);
        pick.is_non_uniform |= flags.contains(Flags::NON_UNIFORM);
        Some(pick)
    }

    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let (module, id, operands) = (&*b.module, inst.id(), inst.operands());
        if !operands.iter().any(|&operand| self.pick(module, operand).is_some()) {
            return Ok(None);
        }
        let first = module.type_of(operands[0]);
        let from_handles = |at: usize| module.type_of(operands[at]).points_into(Space::Resource);
        match (inst.op(), self.pick_for(module, id, operands[0])) {
            (Op::Copy, _) if from_handles(1) => return copy::expand(b, inst).map(Some),
            (Op::Escape, Some(mut pick)) => {
                pick.index = pick.index.map(|index| b.escape(index));
                self.picks.insert(b.module.inst(id).result(), pick);
                return Ok(None);
            }
            (Op::Load, Some(pick)) if from_handles(0) => {
                return Ok(self.ask(b.module, id, pick, inst.ty())?.map(Values::from));
            }
            (Op::Index | Op::Element | Op::Cast, Some(pick))
                if stays_among_descriptors(module, inst) =>
            {
                self.step(b, inst, pick);
                return Ok(None);
            }
            _ => {}
        }
        let module = &mut *b.module;
        for (position, &operand) in operands.iter().enumerate() {
            let Some(pick) = self.pick_for(module, id, operand) else { continue };
            let image = module.types.pointee(first).filter(|_| inst.op() == Op::TexelPointer);
            if let Some(new) =
                self.ask(module, id, pick, image.unwrap_or(module.type_of(operand)))?
            {
                module.operands_mut(id)[position] = new;
            }
        }
        Ok(None)
    }

    /// Notes where a step among descriptors leads.
    fn step(&mut self, b: &mut Builder<'_>, deref: &InstBuf, mut pick: Pick) {
        if let Some(&step) = deref.operands().get(1) {
            let element = b.module.types.pointee(deref.ty());
            let count = element.and_then(|ty| descriptor_count(&b.module.types, ty)).unwrap_or(1);
            let step = b.sconvert(step, Scalar::I32);
            let skipped = b.imul(step, count as i64);
            pick.index = Some(pick.index.map_or(skipped, |index| b.iadd(index, skipped)));
        }
        self.picks.insert(b.module.inst(deref.id()).result(), pick);
    }

    /// Has the callback write a value of type `ty` before `inst`.
    fn ask(
        &mut self,
        module: &mut Module,
        inst: Inst,
        pick: Pick,
        ty: Type,
    ) -> Result<Option<Value>, Error> {
        let qualifiers = module.variable(pick.variable).qualifiers;
        let zero = module.zero(Type::I32);
        let descriptor = Descriptor {
            variable: pick.variable,
            set: qualifiers.set.unwrap_or(0),
            binding: qualifiers.binding.unwrap_or(0),
            index: pick.index.unwrap_or(zero),
            is_non_uniform: pick.is_non_uniform,
            ty,
        };
        let b = &mut Builder::new(module, Cursor::Before(inst));
        let Some(value) = (self.callback)(b, &descriptor) else { return Ok(None) };
        self.progress = true;
        match b.module.type_of(value) {
            given if given == ty => Ok(Some(value)),
            given if ty.points_into_buffer() && given.space() == ty.space() => {
                Ok(Some(b.pointer_at(value, zero, ty)))
            }
            _ => {
                let Descriptor { set, binding, .. } = descriptor;
                let reason =
                    format!("the value for set {set}, binding {binding} has the wrong type");
                Err(Error::Unsupported { pass: NAME, reason })
            }
        }
    }
}

/// Whether a deref leads to a descriptor or to an array of them, and not into a buffer.
fn stays_among_descriptors(module: &Module, deref: &InstBuf) -> bool {
    let (types, from, to) = (&module.types, module.type_of(deref.operands()[0]), deref.ty());
    match deref.op() {
        _ if from.points_into(Space::Resource) => true,
        Op::Index => is_descriptor_array(types, from),
        Op::Element => types.pointee(from).is_some_and(|ty| types.is_block(types.innermost(ty))),
        _ => is_descriptor_array(types, to),
    }
}

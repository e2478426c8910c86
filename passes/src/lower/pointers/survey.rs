//! Finds the spaces whose logical pointers go on as values, and what those can point into.

use hashbrown::HashSet;
use spv2ir_ir::{
    Class, Constant, Def, InstRef, Linkage, Module, Op, Space, Type, TypeTraits, Value,
};

use super::{computes_address, is_address};
use crate::rewrite::query::{bodies, is_access_at, is_descriptor_array, is_object};
use crate::rewrite::walk::for_each_non_arithmetic;
use crate::set::Set;

/// What a pointer can point into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// A variable or a `local`, by its pointer.
    Object(Value),
    /// Any buffer of a set and a binding.
    Binding(u32, u32),
}

#[derive(Default)]
pub(super) struct Survey {
    pub copies_bytes: bool,
    pub computes_addresses: bool,
    /// Each target of a pointer that is a value, with its space, in the order of the text.
    pub targets: Vec<(Space, Target)>,
    seen: HashSet<(Space, Target)>,
    /// The spaces in which some pointer is a value.
    carried: Set<Space>,
    /// The spaces whose pointers have a use that a pair cannot serve.
    fixed: Set<Space>,
}

/// Whether an operand of this instruction goes on as a value, or is compared.
pub(super) fn is_carried(inst: InstRef<'_>, position: usize) -> bool {
    match inst.op() {
        Op::StoreAt => position == 2,
        Op::Select | Op::Freeze | Op::PtrEq | Op::PtrDiff | Op::BufferStart => true,
        Op::EmitMeshTasks | Op::Abort => false,
        _ => inst.info().class == Class::Control,
    }
}

/// Whether the pointers among an op's results are ones that were carried there.
pub(super) fn carries(op: Op) -> bool {
    matches!(op, Op::Select | Op::Freeze | Op::LoadAt) || op.info().class == Class::Control
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let mut survey = Self::default();
        let mut note_uses = |inst: InstRef<'_>| {
            for (position, &operand) in inst.operands().iter().enumerate() {
                if module.type_of(operand).is_pointer() {
                    survey.note(module, inst, position);
                }
            }
        };
        bodies(module)
            .into_iter()
            .for_each(|it| for_each_non_arithmetic(module, it, &mut note_uses));
        if !survey.carried.is_empty() {
            survey.note_declarations(module);
        }
        survey
    }

    /// The spaces whose pointers become pairs.
    pub fn lowered(&self) -> Set<Space> {
        self.carried.iter().filter(|&it| !self.fixed.contains(it)).collect()
    }

    fn fix(&mut self, pointer: Type) {
        if let Some(space) = pointer.space() {
            self.fixed.insert(space);
        }
    }

    fn note(&mut self, module: &Module, inst: InstRef<'_>, position: usize) {
        let (op, pointer) = (inst.op(), inst.operands()[position]);
        let ty = module.type_of(pointer);
        self.copies_bytes |= op == Op::CopyBytes;
        self.computes_addresses |= computes_address(module, inst);
        let is_unlowered = match op {
            Op::PointerAt | Op::BufferStart => false,
            Op::Load | Op::Store | Op::Copy | Op::PtrToInt => true,
            Op::ArrayLength | Op::InBuffer => true,
            Op::AtomicLoad | Op::AtomicStore | Op::Atomic | Op::AtomicCompareExchange => true,
            _ if is_access_at(op) => false,
            _ => inst.info().class == Class::Deref || op == Op::Intrinsic,
        };
        if is_unlowered {
            self.fix(ty);
            inst.results().iter().for_each(|&result| self.fix(module.type_of(result)));
        }
        let Some(space) = ty.space().filter(|_| !is_address(module, ty)) else { return };
        let root = match (module.as_constant(pointer), module.producer(pointer)) {
            (Some(Constant::Address(variable, _)), _) => variable,
            (_, Some(step)) if step.op() == Op::PointerAt => step.operands()[0],
            _ => pointer,
        };
        let is_value = match module.def(root) {
            Def::Result(source) => {
                carries(module.inst(source).op()) || module.inst(source).op() == Op::BufferStart
            }
            Def::Param(_) => true,
            Def::Constant(constant) => matches!(constant, Constant::Zero | Constant::Undef),
            _ => false,
        };
        if is_value || is_carried(inst, position) {
            self.carried.insert(space);
        }
        if !is_value && is_carried(inst, position) {
            match target(module, root) {
                Some(target) if self.seen.insert((space, target)) => {
                    self.targets.push((space, target))
                }
                Some(_) => {}
                None => self.fix(ty),
            }
        }
    }

    fn note_declarations(&mut self, module: &Module) {
        let without_bytes =
            [Space::Input, Space::Output, Space::Resource, Space::Texel, Space::TileImage];
        without_bytes.into_iter().for_each(|space| self.fix(Type::untyped_pointer(space)));
        for (_, def) in module.functions().filter(|(_, def)| def.linkage != Linkage::Internal) {
            def.split().params().iter().chain(def.split().results()).for_each(|&ty| self.fix(ty));
        }
        let holds_pointer = |value| {
            module.types.traits(module.type_of(value)).contains(TypeTraits::LOGICAL_POINTER)
        };
        if module.variables().any(|(_, def)| def.initializer.is_some_and(holds_pointer)) {
            self.fixed = Set::all();
        }
    }
}

/// The target that a variable, a `local` or a `descriptor` stands for.
pub(super) fn target(module: &Module, root: Value) -> Option<Target> {
    let ty = module.type_of(root);
    if !ty.points_into_buffer() {
        return is_object(module, root).then_some(Target::Object(root));
    }
    let descriptor =
        module.producer(root).filter(|it| it.op() == Op::Descriptor && it.offset().is_none())?;
    (!is_descriptor_array(&module.types, ty))
        .then_some(Target::Binding(descriptor.set()?, descriptor.binding()?))
}

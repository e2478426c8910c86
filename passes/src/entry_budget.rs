//! The limit on work that repeats for each entry point. Entry points can share all their code and
//! types, so that work is not bounded by the module's length.

use hashbrown::HashMap;
use spv2ir_ir::{InstRef, Module, Space, Type, TypeTraits, Types, Value};

/// Up to this many entry points only multiply the work by a constant.
const FEW: usize = 64;
/// The memory limit allows one step for this many bytes.
const BYTES_PER_STEP: usize = 8;
/// About this many entry points' modes can be read in the time of one step.
const MODES_PER_STEP: usize = 32;

/// The work that repeats for each of a module's entry points is over its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the module's {count} entry points are too much work together, so take each alone")]
#[non_exhaustive]
pub struct EntryPointLimitError {
    /// How many entry points it has.
    pub count: usize,
}

/// Checks the steps that all entry points take together.
pub(crate) fn check_steps(module: &Module, steps: usize) -> Result<(), EntryPointLimitError> {
    let count = module.entry_points.len();
    let fits = count <= FEW || steps <= module.memory_limit() / BYTES_PER_STEP;
    if fits { Ok(()) } else { Err(EntryPointLimitError { count }) }
}

/// Checks what lowerings repeat: they take apart each entry point's inputs and outputs, and read
/// the modes of all entry points for an instruction on floats or cooperative matrices.
pub(crate) fn check_lowering(module: &Module) -> Result<(), EntryPointLimitError> {
    if module.entry_points.len() <= FEW {
        return Ok(());
    }
    let has_modes = |&value: &Value| {
        let ty = module.type_of(value);
        ty.is_float() || module.types.traits(ty).contains(TypeTraits::COOPERATIVE_MATRIX)
    };
    let reads_modes = |it: &InstRef<'_>| it.operands().iter().chain(it.results()).any(has_modes);
    let readers = module.insts().filter(reads_modes).count();
    let modes = readers.saturating_mul(module.entry_points.len()) / MODES_PER_STEP;

    let mut known = HashMap::new();
    let listed = module.entry_points.iter().flat_map(|entry| &entry.interface);
    let steps = (listed.map(|&variable| module.variable(variable)))
        .filter(|def| matches!(def.space(), Space::Input | Space::Output))
        .filter_map(|def| Some(members_within(&module.types, def.ty()?, &mut known)))
        .fold(modes, usize::saturating_add);
    check_steps(module, steps)
}

/// The members of a type at any depth. An array's element counts once.
fn members_within(types: &Types, ty: Type, known: &mut HashMap<Type, usize>) -> usize {
    if let Some(&count) = known.get(&ty) {
        return count;
    }
    let members = types.members(types.innermost(ty));
    let inner = members.iter().map(|member| members_within(types, member.ty, known));
    let count = inner.fold(members.len(), usize::saturating_add);
    known.insert(ty, count);
    count
}

//! Common subexpressions. An instruction is replaced only by one that it can see, which therefore
//! dominates it, so nothing moves and nothing has to escape.

use spv2ir_ir::{Access, BuiltIn, Class, Inst, InstRef, Module, Op, Properties, Space, Value};

use crate::opt::expressions::Expressions;
use crate::rewrite::query::{
    changes_at_repack, depends_on_subgroup, is_observable, may_repack, root_variable,
};
use crate::rewrite::walk::Visibility;

/// The latest instruction of each kind. One whose region has ended stays until an equal one takes
/// its place.
#[derive(Default)]
pub(super) struct Subexpressions {
    pub table: Expressions,
    /// Whether the module may repack, once that has mattered.
    repacks: Option<bool>,
}

impl Subexpressions {
    /// A visible instruction that gives what `inst` does. If there is none, `inst` is noted.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        module: &Module,
        inst: InstRef<'_>,
        visibility: &Visibility,
    ) -> Option<Inst> {
        is_repeatable(module, inst).then_some(())?;
        let entry = self.table.find_or_add(module, inst, |it| it)?;
        let earlier = *entry;
        if !visibility.is_open(module.inst(earlier).parent()) {
            *entry = inst.id();
            return None;
        }
        let is_plain = matches!(inst.info().class, Class::Alu | Class::Deref | Class::Memory);
        (earlier != inst.id() && (is_plain || self.may_merge(module, inst))).then_some(earlier)
    }

    /// The rare exceptions to [`is_repeatable`], which are looked for only once there is a match.
    #[inline(never)]
    fn may_merge(&mut self, module: &Module, inst: InstRef<'_>) -> bool {
        let repacks = || {
            let suspect =
                |op: &Op| op.is(Properties::REPACKS) || matches!(op, Op::Call | Op::Intrinsic);
            let mut suspects = module.seen_ops().filter(suspect).flat_map(|op| module.insts_of(op));
            suspects.any(|it| may_repack(module, it))
        };
        let may_change = depends_on_subgroup(inst) && *self.repacks.get_or_insert_with(repacks);
        !may_change && !is_observable(inst)
    }
}

/// Whether it gives the same results wherever it runs on the same operands.
#[inline(always)]
pub(crate) fn is_repeatable(module: &Module, inst: InstRef<'_>) -> bool {
    let varying = Properties::CONVERGENT | Properties::READS | Properties::WRITES;
    let is_pure = |it: Properties| it & (varying | Properties::PURE) == Properties::PURE;
    is_pure(inst.info().properties)
        || match inst.op() {
            Op::Escape => true,
            Op::Load | Op::LoadAt | Op::LoadIf => {
                is_fixed(module, inst.operands()[0]) && !is_observable(inst)
            }
            Op::Intrinsic => is_pure(intrinsic_properties(inst)) && !inst.results().is_empty(),
            _ => false,
        }
}

/// The properties of one use of an intrinsic, which its access qualifiers add to and take from.
#[cold]
fn intrinsic_properties(inst: InstRef<'_>) -> Properties {
    let (properties, access) = (inst.properties(), inst.access().unwrap_or_default());
    let reads_fixed_memory = access.contains(Access::READ_ONLY | Access::RESTRICT)
        && !access.intersects(Access::COHERENT | Access::NON_PRIVATE | Access::ALIASED);
    match properties.contains(Properties::READS) {
        _ if is_observable(inst) => properties - Properties::PURE,
        true if reads_fixed_memory => (properties - Properties::READS) | Properties::PURE,
        _ => properties,
    }
}

/// Whether what a pointer points to stays the same while the invocation runs.
fn is_fixed(module: &Module, pointer: Value) -> bool {
    use BuiltIn::*;
    let space = module.type_of(pointer).space();
    if space != Some(Space::Input) {
        return space.is_some_and(Space::is_read_only);
    }
    // `demote` and the ray ops change these, and older modules do not declare them volatile.
    let Some(variable) = root_variable(module, pointer) else { return false };
    let changes = |it| matches!(it, HelperInvocation | RayTmax | HitT) || changes_at_repack(it);
    !module.variable(variable).qualifiers.builtin.is_some_and(changes)
}

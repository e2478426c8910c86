//! Small changes to a module.

use spv2ir_ir::{Attr, Cursor, Flags, Inst, Module, NewInst, Op, Origin, Region, Type, Value};

/// Gives a result or a parameter that has no name that of the value which it stands for.
#[inline(always)]
pub fn inherit_name(module: &mut Module, old: Value, new: Value) {
    let name = module.value_name(old);
    if !name.is_empty() && module.value_name(new).is_empty() && module.home(new).is_some() {
        module.set_value_name(new, name);
    }
}

/// Turns a jump into an exit from `construct` that carries the same values.
pub fn make_exit(module: &mut Module, jump: Inst, construct: Inst) {
    module.set_op(jump, Op::Exit);
    module.set_attrs(jump, &[Attr::Target(construct)]);
}

/// Turns an instruction into the `vector` of these components.
pub fn make_vector(module: &mut Module, inst: Inst, components: &[Value]) {
    module.rewrite(inst, Op::Vector, components, &[]);
    module.set_flags(inst, Flags::empty());
}

/// Readies a speculatable instruction to run where it would not have. It may overflow there.
#[inline]
pub fn speculate(module: &mut Module, inst: Inst) {
    module.set_flags(inst, module.inst(inst).flags() - Flags::NO_WRAP);
}

/// Moves all that a region holds.
pub fn move_content(module: &mut Module, from: Region, to: Cursor) {
    if let (Some(first), Some(last)) = (module.region(from).first(), module.region(from).last()) {
        module.move_run(first, last, to);
    }
}

/// Adds an empty scope, and returns it with its region.
pub fn add_scope(
    module: &mut Module,
    at: Cursor,
    results: &[Type],
    origin: Origin,
) -> (Inst, Region) {
    let scope = module.insert(at, NewInst::new(Op::Scope, &[], results), origin);
    (scope, module.add_regions(scope, 1)[0])
}

//! Moving an instruction to another region.

use spv2ir_ir::{Builder, Cursor, Inst, Module, Op, Value};

use super::UseIndex;

/// Moves an instruction that owns no region, and adds an `escape` for each of its operands and
/// each use of its results that is then out of sight. It keeps `uses` up to date.
///
/// The caller picks a place that the operands dominate, looking through escapes, and that dominates
/// the uses. Only a [speculatable](spv2ir_ir::Properties::SPECULATABLE) op may go where it would
/// run more often, after [`speculate`](super::edit::speculate). A convergent one stays in its region.
///
/// ```
/// # use spv2ir_ir::{Cursor, Module, Properties};
/// # use spv2ir_passes::rewrite::{UseIndex, move_inst};
/// let mut module: Module = "fn @f(%x: f32, %c: bool) -> f32 {
///       %r: f32 = if %c {\n %y = sin %x\n exit %y\n } else {\n exit %x\n }
///       return %r\n}".parse()?;
/// let sine = module.insts().find(|it| it.properties().contains(Properties::SPECULATABLE)).unwrap();
/// let (sine, choice) = (sine.id(), module.region(sine.parent()).construct().unwrap().id());
/// let mut uses = UseIndex::of(&module);
/// move_inst(&mut module, sine, Cursor::Before(choice), &mut uses);
/// module.verify()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn move_inst(module: &mut Module, inst: Inst, to: Cursor, uses: &mut UseIndex) {
    module.move_inst(inst, to);
    for position in 0..module.inst(inst).operands().len() {
        // The old escapes may lie after the new place.
        let mut source = module.inst(inst).operands()[position];
        while let Some(escape) = module.producer(source).filter(|it| it.op() == Op::Escape) {
            source = escape.operands()[0];
        }
        set_operand(module, (inst, position), source, uses);
    }
    for result in module.inst(inst).results().to_vec() {
        for place in uses.uses(module, result).collect::<Vec<_>>() {
            set_operand(module, place, result, uses);
        }
    }
}

/// Makes an operand name `value`, through an escape if it cannot see that.
fn set_operand(module: &mut Module, place: (Inst, usize), mut value: Value, uses: &mut UseIndex) {
    let (user, position) = place;
    if module.inst(user).op() != Op::Escape && !sees(module, user, value) {
        value = Builder::new(module, Cursor::Before(user)).escape(value);
        module.producer(value).into_iter().for_each(|escape| uses.add(module, escape.id(), 0));
    }
    if std::mem::replace(&mut module.operands_mut(user)[position], value) != value {
        uses.add(module, user, position);
    }
}

/// Whether a value that dominates an instruction is visible there.
fn sees(module: &Module, user: Inst, value: Value) -> bool {
    let Some(home) = module.home(value) else { return true };
    let outer = |&region: &_| Some(module.region(region).construct()?.parent());
    // The parameters of a loop's body are visible in its continuing region too.
    let is_param = module.producer(value).is_none();
    let next = module.region(home).next_sibling();
    let continuing = next.filter(|&next| is_param && module.region(next).is_continuing());
    std::iter::successors(Some(module.inst(user).parent()), outer)
        .any(|region| region == home || Some(region) == continuing)
}

//! Stage inputs and outputs to ops that name a location, and built-in inputs to system values.

mod access;
mod initializers;
mod kernel_builtins;

use hashbrown::HashMap;
use spv2ir_ir::{Builder, BuiltIn, Module, Op, Space, Stage, Value, Variable};

use crate::Error;
use crate::analysis::slots::{Counts, Slot, is_arrayed, is_placed, path};
use crate::rewrite::query::uses_pointer;
use crate::rewrite::{Rewriter, copy};

const SYSTEM_VALUES: &str = "lower-system-values";

/// Replaces accesses to a stage's inputs and outputs with `load_input`, `interpolate_input`,
/// `load_output` and `store_output`. The variables stay, for reflection and transform feedback.
///
/// It leaves the built-in inputs that [`SystemValues`] lowers.
#[derive(Clone, Debug)]
pub struct Io {
    inputs: bool,
    outputs: bool,
}

impl Default for Io {
    fn default() -> Self {
        Self { inputs: true, outputs: true }
    }
}

impl Io {
    /// Whether to lower inputs. By default, yes.
    pub fn inputs(self, inputs: bool) -> Self {
        Self { inputs, ..self }
    }

    /// Whether to lower outputs. By default, yes.
    pub fn outputs(self, outputs: bool) -> Self {
        Self { outputs, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        crate::rewrite::query::require_specialized(module, "lower-io")?;
        lower(module, "lower-io", |space, system_value| match space {
            Space::Input => self.inputs && system_value.is_none(),
            _ => self.outputs,
        })
    }
}

/// Replaces loads of built-in inputs with `system_value`. It leaves to [`Io`] those that an earlier
/// stage writes for each vertex: clip and cull distances, and arrays over vertices.
///
/// A kernel's built-in may lie in any space, and be read through any pointer.
#[derive(Clone, Debug, Default)]
pub struct SystemValues {
    kept: Vec<BuiltIn>,
}

impl SystemValues {
    /// Lowers all but these built-ins.
    pub fn except(builtins: impl IntoIterator<Item = BuiltIn>) -> Self {
        Self { kept: builtins.into_iter().collect() }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        crate::rewrite::query::require_specialized(module, "lower-system-values")?;
        let picks = |builtin| !self.kept.contains(&builtin);
        let in_kernel = kernel_builtins::lower(module, picks)?;
        Ok(lower(module, SYSTEM_VALUES, |_, builtin| builtin.is_some_and(picks))? || in_kernel)
    }
}

/// A variable that is lowered.
#[derive(Clone, Copy)]
struct Port {
    slot: Slot,
    space: Space,
    is_arrayed: bool,
    is_system_value: bool,
}

impl Port {
    /// None for a variable that has no place in an interface. Otherwise, the first built-in in it
    /// comes with it when it is made of system values.
    fn of(module: &Module, variable: Variable, stage: Stage) -> Option<(Self, Option<BuiltIn>)> {
        let (types, def) = (&module.types, module.variable(variable));
        let (slot, space) = (Slot::of(types, def, stage)?, def.space());
        let members = types.members(types.innermost(slot.ty)).iter();
        let members = members.map(|member| member.qualifiers);
        let first = [slot.qualifiers].into_iter().chain(members).find(is_placed)?;
        let is_arrayed = is_arrayed(types, def, stage);
        let system_value = (first.builtin)
            .filter(|_| space == Space::Input && !is_arrayed)
            .filter(|it| !matches!(it, BuiltIn::ClipDistance | BuiltIn::CullDistance));
        let port = Self { slot, space, is_arrayed, is_system_value: system_value.is_some() };
        Some((port, system_value))
    }
}

struct Lowering {
    pass: &'static str,
    ports: HashMap<Variable, Port>,
    counts: Counts,
}

impl Lowering {
    fn is_port(&self, module: &Module, pointer: Value) -> bool {
        matches!(module.type_of(pointer).space(), Some(Space::Input | Space::Output))
            && path(module, pointer).is_some_and(|(variable, _)| self.ports.contains_key(&variable))
    }
}

fn lower(
    module: &mut Module,
    pass: &'static str,
    picks: impl Fn(Space, Option<BuiltIn>) -> bool,
) -> Result<bool, Error> {
    let ports = ports(module, pass, picks)?;
    if ports.is_empty() {
        return Ok(false);
    }
    let mut lowering = Lowering { pass, ports, counts: Counts::default() };
    copy::check_room(module, |pointer| lowering.is_port(module, pointer))?;
    let initialized = lowering.store_initializers(module)?;
    let lowered = Rewriter::only(&uses_pointer).run(module, |b, inst| match inst.op() {
        Op::Member | Op::Index => Ok(None),
        _ if !inst.operands().iter().any(|&it| lowering.is_port(b.module, it)) => Ok(None),
        Op::Copy => copy::expand(b, inst).map(Some),
        _ => lowering.access(b, inst),
    })?;
    Ok(initialized || lowered)
}

/// The variables that `picks` accepts, by their space and the system value that they are.
fn ports(
    module: &Module,
    pass: &'static str,
    picks: impl Fn(Space, Option<BuiltIn>) -> bool,
) -> Result<HashMap<Variable, Port>, Error> {
    let mut stages = HashMap::new();
    for entry in &module.entry_points {
        for &variable in &entry.interface {
            let arrayed = |stage| is_arrayed(&module.types, module.variable(variable), stage);
            let earlier = stages.insert(variable, entry.stage);
            if earlier.is_some_and(|earlier| arrayed(earlier) != arrayed(entry.stage)) {
                return Err(refusal(
                    module,
                    pass,
                    variable,
                    "is an array over vertices in only some of its stages",
                ));
            }
        }
    }
    let port = |variable| {
        let stage = stages.get(&variable).copied();
        let stage = stage.unwrap_or_else(|| module.presumed_stage(module.variable(variable)));
        let (port, system_value) = Port::of(module, variable, stage)?;
        picks(port.space, system_value).then_some((variable, port))
    };
    let interface =
        module.variables().filter(|(_, it)| matches!(it.space(), Space::Input | Space::Output));
    Ok(interface.filter_map(|(variable, _)| port(variable)).collect())
}

/// The component at an index that may be constant. A scalar serves as each.
fn component(b: &mut Builder<'_>, whole: Value, index: Value) -> Value {
    let count = b.module.type_of(whole).count();
    match b.module.as_scalar(index).filter(|&index| index < count.into()) {
        _ if count == 1 => whole,
        Some(index) => b.extract(whole, index as u32),
        None => b.extract_dynamic(whole, index),
    }
}

fn refusal(module: &Module, pass: &'static str, variable: Variable, problem: &str) -> Error {
    let def = module.variable(variable);
    let reason = format!("the {} {:?} {problem}", def.space(), module.text(def.name));
    Error::Unsupported { pass, reason }
}

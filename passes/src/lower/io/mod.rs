//! Stage inputs and outputs to ops that name a location, and built-in inputs to system values.

mod access;
mod barycentrics;
mod distances;
mod feedback;
mod forms;
mod indices;
mod initializers;
mod kernel_builtins;
mod multiview;
mod temporaries;

use slotmap::SecondaryMap;
use spv2ir_ir::{
    Builder, BuiltIn, InstBuf, InstRef, Module, Op, Region, Space, Stage, Value, Values, Variable,
};

pub use barycentrics::Barycentrics;
pub use distances::Distances;
pub(crate) use feedback::is_captured;
pub use forms::{Io32, IoScalars};
pub use multiview::Multiview;
pub use temporaries::OutputTemporaries;

use crate::Error;
use crate::analysis::slots::{Counts, Slot, is_arrayed, is_io, is_placed};
use crate::rewrite::query::{may_use_pointer, require_specialized, root_variable};
use crate::rewrite::{Lowering, copy, swept, together};

const IO: &str = "lower-io";
const SYSTEM_VALUES: &str = "lower-system-values";

/// Replaces accesses to a stage's inputs and outputs with `load_input`, `interpolate_input`,
/// `load_output` and `store_output`. The variables stay, for reflection and transform feedback.
///
/// It leaves the built-in inputs that [`SystemValues`] lowers.
#[derive(Clone, Debug)]
pub struct Io {
    inputs: bool,
    outputs: bool,
    options: Options,
}

#[derive(Clone, Copy, Debug, Default)]
struct Options {
    selects: bool,
    feedback: bool,
}

impl Default for Io {
    fn default() -> Self {
        Self { inputs: true, outputs: true, options: Options::default() }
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

    /// Whether a dynamic index becomes a choice among accesses to each element. By default, no.
    /// The index of a vertex or a primitive always stays.
    pub fn select_indices(self, selects: bool) -> Self {
        Self { options: Options { selects, ..self.options }, ..self }
    }

    /// Whether each store that transform feedback captures names its buffer, offset and stride. By
    /// default, no. Such a store has no dynamic index.
    pub fn transform_feedback(self, feedback: bool) -> Self {
        Self { options: Options { feedback, ..self.options }, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, IO)?;
        let picks = |space, system_value: Option<_>| match space {
            Space::Input => self.inputs && system_value.is_none(),
            _ => self.outputs,
        };
        let is_changed = lower(module, IO, picks, self.options, Vec::new())?;
        Ok(swept(module, is_changed))
    }

    /// Lowers all inputs, outputs and system values in one walk, which `forms` share. A later step
    /// removes the derefs.
    pub(crate) fn run_all_unswept(
        &self,
        module: &mut Module,
        forms: Vec<&mut dyn Lowering>,
    ) -> Result<bool, Error> {
        let in_kernel = kernel_builtins::lower(module, |_| true)?;
        Ok(lower(module, IO, |_, _| true, self.options, forms)? || in_kernel)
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
        require_specialized(module, SYSTEM_VALUES)?;
        let picks = |builtin| !self.kept.contains(&builtin);
        let in_kernel = kernel_builtins::lower(module, picks)?;
        Ok(lower_system_values(module, picks)? || in_kernel)
    }
}

fn lower_system_values(
    module: &mut Module,
    picks: impl Fn(BuiltIn) -> bool,
) -> Result<bool, Error> {
    let picks = |_, builtin: Option<_>| builtin.is_some_and(&picks);
    let is_changed = lower(module, SYSTEM_VALUES, picks, Options::default(), Vec::new())?;
    Ok(swept(module, is_changed))
}

/// A variable that is lowered.
#[derive(Clone, Copy)]
struct Port {
    slot: Slot,
    space: Space,
    is_arrayed: bool,
    is_system_value: bool,
    is_captured: bool,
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
        let is_system_value = system_value.is_some();
        let port = Self { slot, space, is_arrayed, is_system_value, is_captured: false };
        Some((port, system_value))
    }
}

struct Ports {
    pass: &'static str,
    ports: SecondaryMap<Variable, Port>,
    counts: Counts,
    extents: feedback::Extents,
    selects: bool,
}

impl Ports {
    fn is_port(&self, module: &Module, pointer: Value) -> bool {
        let ty = module.type_of(pointer);
        (ty.points_into(Space::Input) || ty.points_into(Space::Output))
            && root_variable(module, pointer).is_some_and(|it| self.ports.contains_key(it))
    }
}

impl Lowering for Ports {
    fn wants(&self, op: Op) -> bool {
        may_use_pointer(op) && !matches!(op, Op::Member | Op::Index | Op::If) && !is_io(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        inst.operands().iter().any(|&it| self.is_port(module, it))
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        match inst.op() {
            Op::Copy => copy::expand(b, inst).map(Some),
            _ => self.access(b, inst),
        }
    }
}

fn lower(
    module: &mut Module,
    pass: &'static str,
    picks: impl Fn(Space, Option<BuiltIn>) -> bool,
    Options { selects, feedback }: Options,
    forms: Vec<&mut dyn Lowering>,
) -> Result<bool, Error> {
    let mut ports = ports(module, pass, picks)?;
    if ports.is_empty() {
        return Ok(false);
    }
    for entry in module.entry_points.iter().filter(|_| feedback) {
        for variable in entry.interface.iter().filter(|&&it| is_captured(module, entry, it)) {
            ports.get_mut(*variable).into_iter().for_each(|port| port.is_captured = true);
        }
    }
    let (counts, extents) = Default::default();
    let mut ports = Ports { pass, ports, counts, extents, selects };
    copy::check_room(module, |pointer| ports.is_port(module, pointer))?;
    let initialized = ports.store_initializers(module)?;
    let mut all: Vec<&mut dyn Lowering> = forms.into_iter().map(|it| it as _).collect();
    all.push(&mut ports);
    Ok(together::lower_together_unswept(module, &mut all)? || initialized)
}

/// The bodies of the functions that run in the stages that `picks` accepts, and in no other.
fn bodies_only_of(module: &Module, picks: impl Fn(Stage) -> bool) -> Vec<Region> {
    crate::rewrite::query::own_bodies(module, |entry| picks(entry.stage)).0
}

/// The variables that `picks` accepts, by their space and the system value that they are.
fn ports(
    module: &Module,
    pass: &'static str,
    picks: impl Fn(Space, Option<BuiltIn>) -> bool,
) -> Result<SecondaryMap<Variable, Port>, Error> {
    let capacity = module.variables().count();
    let mut stages = SecondaryMap::with_capacity(capacity);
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
        let stage = stages.get(variable).copied();
        let stage = stage.unwrap_or_else(|| module.presumed_stage(module.variable(variable)));
        let (port, system_value) = Port::of(module, variable, stage)?;
        picks(port.space, system_value).then_some((variable, port))
    };
    let interface =
        module.variables().filter(|(_, it)| matches!(it.space(), Space::Input | Space::Output));
    let mut ports = SecondaryMap::with_capacity(capacity);
    ports.extend(interface.filter_map(|(variable, _)| port(variable)));
    Ok(ports)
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

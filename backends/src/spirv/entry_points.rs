//! Entry points and their execution modes.

use hashbrown::{HashMap, HashSet};
use spirv::{ExecutionMode as Mode, ExecutionModel, Op as Spv};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{
    CallGraph, EntryPoint, Function, InstRef, Modes, Module, Op, Scalar, ShaderInfo, Space, Stage,
    Type, Version,
};

use super::decorations::fast_math_mode;
use super::section::{Section, string};
use super::{Error, Id, Writer};

/// The modes that take no operand.
fn plain_modes(stage: Stage, info: &ShaderInfo) -> impl Iterator<Item = Mode> {
    let is_upper_left = stage == Stage::Fragment && !info.modes.contains(Modes::ORIGIN_LOWER_LEFT);
    let choices = [
        is_upper_left.then_some(Mode::OriginUpperLeft),
        info.input_primitive.and_then(pairs::InputPrimitives::to_spirv),
        info.output_primitive.and_then(pairs::OutputPrimitives::to_spirv),
        info.spacing.and_then(pairs::Spacings::to_spirv),
        info.winding.and_then(pairs::Windings::to_spirv),
        info.interlock.and_then(pairs::Interlocks::to_spirv),
        info.derivative_group.and_then(pairs::DerivativeGroups::to_spirv),
        info.depth.and_then(pairs::DepthBounds::to_spirv),
        info.stencil_front.and_then(pairs::FrontStencilBounds::to_spirv),
        info.stencil_back.and_then(pairs::BackStencilBounds::to_spirv),
    ];
    choices.into_iter().flatten().chain(pairs::names_of(info.modes, pairs::ModeFlags::WRITTEN))
}

pub(super) fn has_fast_math(entry: &EntryPoint) -> bool {
    entry.info.fast_math(Scalar::F32).is_some()
}

fn execution_model(entry: &EntryPoint) -> ExecutionModel {
    let is_nv = entry.info.modes.contains(Modes::NV_MESH);
    match entry.stage {
        Stage::Task if is_nv => ExecutionModel::TaskNV,
        Stage::Mesh if is_nv => ExecutionModel::MeshNV,
        stage => pairs::Stages::to_spirv(stage).unwrap_or(ExecutionModel::GLCompute),
    }
}

/// Modes with their operands.
type ModeList = Vec<(Mode, Vec<u32>)>;

/// The functions that an entry point must call, as it cannot start at them. In SPIR-V, modes belong
/// to the function, and the function of an entry point is neither called nor linked.
fn wrapped_functions(module: &Module, modes: &[ModeList]) -> HashSet<Function> {
    let linked = module.functions().filter(|(_, def)| def.linkage.is_exported());
    let mut wrapped: HashSet<_> = linked.map(|(function, _)| function).collect();
    wrapped.extend(module.insts().filter_map(InstRef::callee));
    let mut first_modes = HashMap::new();
    for (entry, modes) in module.entry_points.iter().zip(modes) {
        if *first_modes.entry(entry.function).or_insert(modes) != modes {
            wrapped.insert(entry.function);
        }
    }
    wrapped
}

impl Writer<'_> {
    /// Writes the modes of each entry point, and gives the functions that they start at.
    pub(super) fn execution_modes(&mut self) -> Vec<Id> {
        let entries = &self.module.entry_points;
        let modes: Vec<_> = entries.iter().map(|entry| self.modes_of(entry)).collect();
        let wrapped = wrapped_functions(self.module, &modes);
        let (mut starts, mut written) = (Vec::new(), HashSet::new());
        for (entry, modes) in entries.iter().zip(&modes) {
            self.needs.capability_of(OperandKind::ExecutionModel, execution_model(entry) as u32);
            let own = self.function_ids[&entry.function];
            let start = if wrapped.contains(&entry.function) { self.caller_of(own) } else { own };
            if written.insert(start) {
                modes
                    .iter()
                    .for_each(|(mode, operands)| self.execution_mode(start, *mode, operands));
            }
            starts.push(start);
        }
        starts
    }

    /// At first, only the stages that have workgroups or patches could wait at a barrier.
    pub(super) fn need_barriers(&mut self) {
        use Stage::{Compute, Mesh, Task, TessControl};
        let module = self.module;
        let entries = module.entry_points.iter();
        let others = entries.filter(|it| !matches!(it.stage, Compute | Mesh | Task | TessControl));
        let reached = CallGraph::of(module).callees_first(others.map(|entry| entry.function));
        let bodies = reached.into_iter().flatten().filter_map(|it| module.function(it).body());
        if bodies.flat_map(|body| module.insts_in(body)).any(|inst| inst.op() == Op::Barrier) {
            self.needs.version(3, "a barrier in a stage that has no workgroup");
        }
    }

    fn modes_of(&mut self, entry: &EntryPoint) -> ModeList {
        let info = &entry.info;
        if info.subgroup_size.or(info.subgroups).is_some() {
            self.refuse("a required size or number of subgroups");
        }
        let mut modes: ModeList = plain_modes(entry.stage, info).map(|m| (m, vec![])).collect();
        modes.extend(self.workgroup_size_mode(entry));
        for (mode, count) in [
            (Mode::Invocations, info.invocations),
            (Mode::OutputVertices, info.output_vertices),
            (Mode::OutputPrimitivesEXT, info.output_primitives),
        ] {
            modes.extend(count.map(|count| (mode, vec![count])));
        }
        self.float_modes(info, &mut modes);
        modes
    }

    fn float_modes(&mut self, info: &ShaderInfo, modes: &mut ModeList) {
        for (scalar, fast_math) in [
            (Scalar::F16, info.f16_fast_math),
            (Scalar::F32, info.f32_fast_math),
            (Scalar::F64, info.f64_fast_math),
        ] {
            let controls = info.float_controls(scalar);
            let asked = pairs::names_of(controls, pairs::FloatModes::WRITTEN);
            modes.extend(asked.map(|mode| (mode, vec![scalar.bits()])));
            if let Some(allowed) = fast_math {
                let ty = self.computed_type(Type::scalar(scalar));
                modes.push((Mode::FPFastMathDefault, vec![ty, self.uint(fast_math_mode(allowed))]));
            }
        }
    }

    fn execution_mode(&mut self, function: Id, mode: Mode, operands: &[u32]) {
        self.needs.enumerant(OperandKind::ExecutionMode, mode as u32);
        let takes_ids = matches!(mode, Mode::FPFastMathDefault | Mode::LocalSizeId);
        let op = if takes_ids { Spv::ExecutionModeId } else { Spv::ExecutionMode };
        self.out.modes.push_parts(op, &[&[function, mode as u32], operands]);
    }

    pub(super) fn entry_points(
        &self,
        out: &mut Section,
        starts: &[Id],
        version: Version,
    ) -> Result<(), Error> {
        let (module, calls) = (self.module, CallGraph::of(self.module));
        for (entry, &start) in module.entry_points.iter().zip(starts) {
            let reached = calls.callees_first([entry.function]).unwrap_or_default();
            let used = reached.iter().filter_map(|function| self.uses.get(function)).flatten();
            let mut listed = HashSet::new();
            // From 1.4 on, the interface lists every variable that is used, in any space.
            let interface: Vec<_> = (entry.interface.iter().chain(used))
                .filter(|&&variable| listed.insert(variable))
                .map(|&variable| module.variable(variable))
                .filter(|def| {
                    version >= Version::new(1, 4)
                        || matches!(def.space(), Space::Input | Space::Output)
                })
                .filter_map(|def| self.values.id(def.pointer()))
                .collect();
            let head = [execution_model(entry) as u32, start];
            out.push_parts(Spv::EntryPoint, &[&head, &string(module.text(entry.name)), &interface]);
            module.check_size((out.len() + self.out.len()) * size_of::<u32>())?;
        }
        Ok(())
    }
}

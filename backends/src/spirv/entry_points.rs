//! Entry points and their execution modes.

use hashbrown::{HashMap, HashSet};
use rspirv::dr::Operand;
use spirv::{Capability, ExecutionMode as Mode, ExecutionModel, Op as Spv};
use spv2ir_ir::{
    Bound, CallGraph, DerivativeGroup, EntryPoint, FloatControls, Function, InstRef, Interlock,
    Modes, Module, Primitive, Scalar, ShaderInfo, Space, Spacing, Stage, Type, Winding,
};

use super::decorations::fast_math_mode;
use super::needs::Version;
use super::section::{Section, string};
use super::{Error, Id, Writer};

const MODES: &[(Modes, Mode)] = &[
    (Modes::ORIGIN_LOWER_LEFT, Mode::OriginLowerLeft),
    (Modes::PIXEL_CENTER_INTEGER, Mode::PixelCenterInteger),
    (Modes::EARLY_FRAGMENT_TESTS, Mode::EarlyFragmentTests),
    (Modes::EARLY_AND_LATE_FRAGMENT_TESTS, Mode::EarlyAndLateFragmentTestsAMD),
    (Modes::POST_DEPTH_COVERAGE, Mode::PostDepthCoverage),
    (Modes::DEPTH_REPLACING, Mode::DepthReplacing),
    (Modes::STENCIL_REPLACING, Mode::StencilRefReplacingEXT),
    (Modes::POINT_MODE, Mode::PointMode),
    (Modes::TRANSFORM_FEEDBACK, Mode::Xfb),
    (Modes::CONTRACTION_OFF, Mode::ContractionOff),
    (Modes::SUBGROUP_UNIFORM_CONTROL_FLOW, Mode::SubgroupUniformControlFlowKHR),
    (Modes::MAXIMAL_RECONVERGENCE, Mode::MaximallyReconvergesKHR),
    (Modes::QUAD_DERIVATIVES, Mode::QuadDerivativesKHR),
    (Modes::FULL_QUADS, Mode::RequireFullQuadsKHR),
    (Modes::NON_COHERENT_COLOR_READS, Mode::NonCoherentColorAttachmentReadEXT),
    (Modes::NON_COHERENT_DEPTH_READS, Mode::NonCoherentDepthAttachmentReadEXT),
    (Modes::NON_COHERENT_STENCIL_READS, Mode::NonCoherentStencilAttachmentReadEXT),
    (Modes::WIDE_INDEXING, Mode::Shader64BitIndexingEXT),
    (Modes::INITIALIZER, Mode::Initializer),
    (Modes::FINALIZER, Mode::Finalizer),
];

const FLOAT_CONTROLS: &[(FloatControls, Mode)] = &[
    (FloatControls::PRESERVE_DENORMS, Mode::DenormPreserve),
    (FloatControls::FLUSH_DENORMS, Mode::DenormFlushToZero),
    (FloatControls::PRESERVE_SPECIALS, Mode::SignedZeroInfNanPreserve),
    (FloatControls::ROUND_TO_EVEN, Mode::RoundingModeRTE),
    (FloatControls::ROUND_TO_ZERO, Mode::RoundingModeRTZ),
];

const INPUT_PRIMITIVES: &[(Primitive, Mode)] = &[
    (Primitive::Points, Mode::InputPoints),
    (Primitive::Lines, Mode::InputLines),
    (Primitive::LinesAdjacency, Mode::InputLinesAdjacency),
    (Primitive::Triangles, Mode::Triangles),
    (Primitive::TrianglesAdjacency, Mode::InputTrianglesAdjacency),
    (Primitive::Quads, Mode::Quads),
    (Primitive::Isolines, Mode::Isolines),
];

const OUTPUT_PRIMITIVES: &[(Primitive, Mode)] = &[
    (Primitive::Points, Mode::OutputPoints),
    (Primitive::Lines, Mode::OutputLinesEXT),
    (Primitive::LineStrip, Mode::OutputLineStrip),
    (Primitive::Triangles, Mode::OutputTrianglesEXT),
    (Primitive::TriangleStrip, Mode::OutputTriangleStrip),
];

const SPACINGS: &[(Spacing, Mode)] = &[
    (Spacing::Equal, Mode::SpacingEqual),
    (Spacing::FractionalEven, Mode::SpacingFractionalEven),
    (Spacing::FractionalOdd, Mode::SpacingFractionalOdd),
];

const WINDINGS: &[(Winding, Mode)] =
    &[(Winding::Clockwise, Mode::VertexOrderCw), (Winding::CounterClockwise, Mode::VertexOrderCcw)];

const INTERLOCKS: &[(Interlock, Mode)] = &[
    (Interlock::PixelOrdered, Mode::PixelInterlockOrderedEXT),
    (Interlock::PixelUnordered, Mode::PixelInterlockUnorderedEXT),
    (Interlock::SampleOrdered, Mode::SampleInterlockOrderedEXT),
    (Interlock::SampleUnordered, Mode::SampleInterlockUnorderedEXT),
    (Interlock::ShadingRateOrdered, Mode::ShadingRateInterlockOrderedEXT),
    (Interlock::ShadingRateUnordered, Mode::ShadingRateInterlockUnorderedEXT),
];

const DERIVATIVE_GROUPS: &[(DerivativeGroup, Mode)] = &[
    (DerivativeGroup::Quads, Mode::DerivativeGroupQuadsKHR),
    (DerivativeGroup::Linear, Mode::DerivativeGroupLinearKHR),
];

fn mode_of<T: PartialEq>(table: &[(T, Mode)], choice: Option<T>) -> Option<Mode> {
    table.iter().find(|row| Some(&row.0) == choice.as_ref()).map(|row| row.1)
}

fn bound_mode(bound: Option<Bound>, [unchanged, greater, less]: [Mode; 3]) -> Option<Mode> {
    mode_of(&[(Bound::Unchanged, unchanged), (Bound::Greater, greater), (Bound::Less, less)], bound)
}

/// The modes that take no operand.
fn plain_modes(stage: Stage, info: &ShaderInfo) -> impl Iterator<Item = Mode> {
    use Mode::*;
    let is_upper_left = stage == Stage::Fragment && !info.modes.contains(Modes::ORIGIN_LOWER_LEFT);
    let front = [StencilRefUnchangedFrontAMD, StencilRefGreaterFrontAMD, StencilRefLessFrontAMD];
    let back = [StencilRefUnchangedBackAMD, StencilRefGreaterBackAMD, StencilRefLessBackAMD];
    let choices = [
        is_upper_left.then_some(OriginUpperLeft),
        mode_of(INPUT_PRIMITIVES, info.input_primitive),
        mode_of(OUTPUT_PRIMITIVES, info.output_primitive),
        mode_of(SPACINGS, info.spacing),
        mode_of(WINDINGS, info.winding),
        mode_of(INTERLOCKS, info.interlock),
        mode_of(DERIVATIVE_GROUPS, info.derivative_group),
        bound_mode(info.depth, [DepthUnchanged, DepthGreater, DepthLess]),
        bound_mode(info.stencil_front, front),
        bound_mode(info.stencil_back, back),
    ];
    let flags = MODES.iter().filter(|row| info.modes.contains(row.0)).map(|row| row.1);
    choices.into_iter().flatten().chain(flags)
}

pub(super) fn has_fast_math(entry: &EntryPoint) -> bool {
    entry.info.fast_math(Scalar::F32).is_some()
}

fn execution_model(entry: &EntryPoint) -> (ExecutionModel, Capability) {
    use {Capability::*, ExecutionModel as Model};
    let is_nv = entry.info.modes.contains(Modes::NV_MESH);
    match entry.stage {
        Stage::Vertex => (Model::Vertex, Shader),
        Stage::TessControl => (Model::TessellationControl, Tessellation),
        Stage::TessEval => (Model::TessellationEvaluation, Tessellation),
        Stage::Geometry => (Model::Geometry, Geometry),
        Stage::Fragment => (Model::Fragment, Shader),
        Stage::Task if is_nv => (Model::TaskNV, MeshShadingNV),
        Stage::Mesh if is_nv => (Model::MeshNV, MeshShadingNV),
        Stage::Task => (Model::TaskEXT, MeshShadingEXT),
        Stage::Mesh => (Model::MeshEXT, MeshShadingEXT),
        Stage::RayGeneration => (Model::RayGenerationKHR, RayTracingKHR),
        Stage::Intersection => (Model::IntersectionKHR, RayTracingKHR),
        Stage::AnyHit => (Model::AnyHitKHR, RayTracingKHR),
        Stage::ClosestHit => (Model::ClosestHitKHR, RayTracingKHR),
        Stage::Miss => (Model::MissKHR, RayTracingKHR),
        Stage::Callable => (Model::CallableKHR, RayTracingKHR),
        _ => (Model::GLCompute, Shader),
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
            self.needs.capability(execution_model(entry).1);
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

    fn modes_of(&mut self, entry: &EntryPoint) -> ModeList {
        let info = &entry.info;
        if info.subgroup_size.or(info.subgroups).is_some() {
            self.refuse("a required size or number of subgroups");
        }
        let mut modes: ModeList = plain_modes(entry.stage, info).map(|m| (m, vec![])).collect();
        modes.extend(info.workgroup_size.map(|size| (Mode::LocalSize, size.to_vec())));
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
            let rows = FLOAT_CONTROLS.iter().filter(|row| controls.contains(row.0));
            modes.extend(rows.map(|row| (row.1, vec![scalar.bits()])));
            if let Some(allowed) = fast_math {
                let ty = self.computed_type(Type::scalar(scalar));
                modes.push((Mode::FPFastMathDefault, vec![ty, self.uint(fast_math_mode(allowed))]));
            }
        }
    }

    fn execution_mode(&mut self, function: Id, mode: Mode, operands: &[u32]) {
        self.needs.enumerant(Operand::ExecutionMode(mode));
        let takes_ids = mode == Mode::FPFastMathDefault;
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
                    version >= Version(4) || matches!(def.space(), Space::Input | Space::Output)
                })
                .filter_map(|def| self.values.id(def.pointer()))
                .collect();
            let head = [execution_model(entry).0 as u32, start];
            out.push_parts(Spv::EntryPoint, &[&head, &string(module.text(entry.name)), &interface]);
            module.check_size((out.len() + self.out.len()) * size_of::<u32>())?;
        }
        Ok(())
    }
}

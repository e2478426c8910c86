//! Which stages an instruction or an execution mode belongs to.

use spirv::ExecutionMode;
use spv2ir_ir::{CallGraph, EntryPoint, Function, Modes, Stage};

use crate::builder::prelude::*;
use crate::grammar::OpcodeInfo;

/// A set of stages, and of what one of them lacks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stages(u32);

impl Stages {
    /// It runs where invocations are not arranged in quads.
    const NO_QUADS: Self = Self(1 << 31);
    /// It runs in a stage that no mode can arrange in quads.
    const NEVER_QUADS: Self = Self(1 << 30);

    const fn of(mut stages: &[Stage]) -> Self {
        let mut bits = 0;
        while let [stage, later @ ..] = stages {
            (bits, stages) = (bits | 1 << *stage as u32, later);
        }
        Self(bits)
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Where an opcode cannot be used.
    pub const fn forbidding(info: &OpcodeInfo) -> Self {
        let (name, mut rows) = (info.name.as_bytes(), CONFINED);
        while let [(starts, stages), later @ ..] = rows {
            if starts_with_any(name, starts) {
                return Self(Self::of(Stage::ALL).0 & !Self::of(stages).0);
            }
            rows = later;
        }
        let ending = name.split_at(name.len().saturating_sub("ImplicitLod".len())).1;
        if starts_with_any(ending, &["ImplicitLod"]) || starts_with_any(name, &["ImageQueryLod"]) {
            Self::NO_QUADS
        } else if starts_with_any(name, &["DPd", "Fwidth"]) {
            Self::NEVER_QUADS
        } else {
            Self(0)
        }
    }
}

const fn starts_with_any(name: &[u8], mut starts: &[&str]) -> bool {
    while let [start, later @ ..] = starts {
        let (start, mut same) = (start.as_bytes(), 0);
        while same < start.len() && same < name.len() && start[same] == name[same] {
            same += 1;
        }
        if same == start.len() {
            return true;
        }
        starts = later;
    }
    false
}

/// How the names of some opcodes start, and the only stages that they can run in.
const CONFINED: &[(&[&str], &[Stage])] = {
    use Stage::*;
    &[
        (&["Kill", "TerminateInvocation", "DemoteToHelper", "IsHelper"], &[Fragment]),
        (&["BeginInvocationInterlock", "EndInvocationInterlock"], &[Fragment]),
        (&["ColorAttachment", "DepthAttachment", "StencilAttachment"], &[Fragment]),
        (&["EmitVertex", "EndPrimitive", "EmitStream", "EndStream"], &[Geometry]),
        (&["EmitMeshTasks"], &[Task]),
        (&["SetMeshOutputs", "WritePackedPrimitive"], &[Mesh]),
        (&["ReportIntersection"], &[Intersection]),
        (&["IgnoreIntersection", "TerminateRay"], &[AnyHit]),
        (&["ReorderThread"], &[RayGeneration]),
        (&["Trace", "HitObject"], &[RayGeneration, ClosestHit, Miss]),
        (&["ExecuteCallable"], &[RayGeneration, ClosestHit, Miss, Callable]),
    ]
};

/// The stages that a mode is for, unless it is for all.
fn stages_of(mode: ExecutionMode) -> Option<&'static [Stage]> {
    use ExecutionMode::*;
    use Stage::{Compute, Fragment, Geometry, Kernel, Mesh, Task, TessControl, TessEval};
    Some(match mode {
        Invocations
        | InputPoints
        | InputLines
        | InputLinesAdjacency
        | InputTrianglesAdjacency
        | OutputLineStrip
        | OutputTriangleStrip => &[Geometry],
        SpacingEqual
        | SpacingFractionalEven
        | SpacingFractionalOdd
        | VertexOrderCw
        | VertexOrderCcw
        | PointMode
        | Quads
        | Isolines => &[TessControl, TessEval],
        Triangles => &[TessControl, TessEval, Geometry],
        OutputVertices => &[TessControl, TessEval, Geometry, Mesh],
        OutputPoints => &[Geometry, Mesh],
        OutputLinesEXT | OutputTrianglesEXT | OutputPrimitivesEXT => &[Mesh],
        OriginUpperLeft | OriginLowerLeft | PixelCenterInteger | EarlyFragmentTests
        | DepthReplacing | DepthGreater | DepthLess | DepthUnchanged => &[Fragment],
        PostDepthCoverage
        | StencilRefReplacingEXT
        | EarlyAndLateFragmentTestsAMD
        | RequireFullQuadsKHR
        | NonCoherentColorAttachmentReadEXT
        | NonCoherentDepthAttachmentReadEXT
        | NonCoherentStencilAttachmentReadEXT => &[Fragment],
        QuadDerivativesKHR => &[Fragment, Compute],
        LocalSize | LocalSizeId => &[Compute, Kernel, Task, Mesh],
        LocalSizeHint | LocalSizeHintId | VecTypeHint | ContractionOff => &[Kernel],
        _ if (PixelInterlockOrderedEXT..=ShadingRateInterlockUnorderedEXT).contains(&mode)
            || (StencilRefUnchangedFrontAMD..=StencilRefLessBackAMD).contains(&mode) =>
        {
            &[Fragment]
        }
        _ => return None,
    })
}

/// A mode that the entry point's stage calls for, and that it lacks.
fn missing_mode(entry: &EntryPoint) -> Option<&'static str> {
    let info = &entry.info;
    match entry.stage {
        _ if info.modes.contains(Modes::NV_MESH) => None,
        Stage::Geometry if info.input_primitive.is_none() => Some("an input primitive"),
        Stage::Geometry | Stage::Mesh if info.output_primitive.is_none() => {
            Some("an output primitive")
        }
        _ => None,
    }
}

impl Builder<'_> {
    /// Checks an entry point's modes against its stage, and notes that its function runs there.
    pub fn check_stage(&mut self, entry: &EntryPoint, place: usize) -> Result {
        let (at, stage, mut origin) = (self.origin.word, entry.stage, None);
        self.for_each_note(self.functions[place].id, |builder, note| {
            let NoteKind::Mode(mode) = note.kind else { return Ok(()) };
            builder.origin.word = note.at;
            if matches!(mode, ExecutionMode::OriginUpperLeft | ExecutionMode::OriginLowerLeft) {
                ensure!(
                    origin.replace(mode).is_none_or(|other| other == mode),
                    "it contradicts another mode of the entry point"
                );
            }
            let suits = stages_of(mode).is_none_or(|stages| stages.contains(&stage));
            should!(builder, suits, "{mode:?} has no meaning in the {stage} stage")
        })?;
        self.origin.word = at;
        let lacks_origin = stage == Stage::Fragment && origin.is_none();
        if let Some(mode) = lacks_origin.then_some("an origin").or_else(|| missing_mode(entry)) {
            self.tolerate(error!(Invalid, "the {stage} stage needs a mode that gives {mode}"))?;
        }
        let lacks = match stage {
            Stage::Fragment => 0,
            _ if entry.info.derivative_group.is_some() => 0,
            Stage::Compute | Stage::Task | Stage::Mesh => Stages::NO_QUADS.0,
            _ => Stages::NO_QUADS.0 | Stages::NEVER_QUADS.0,
        };
        self.functions[place].stages.0 |= Stages::of(&[stage]).0 | lacks;
        Ok(())
    }

    pub fn check_mode_targets(&mut self) -> Result {
        for note in self.notes.iter().take_while(|note| matches!(note.kind, NoteKind::Mode(_))) {
            self.origin.word = note.at;
            let is_entry_point = self
                .function_place(note.target)
                .is_ok_and(|place| self.functions[place].is_entry_point);
            ensure!(is_entry_point, "%{} is not the function of an OpEntryPoint", note.target);
        }
        Ok(())
    }

    /// Gives each function the stages of its callers.
    pub fn spread_stages(&mut self, calls: &CallGraph, callees_first: &[Function]) {
        // Functions are made in the order of their places, and none is removed yet.
        let functions = &mut self.functions;
        for &caller in callees_first.iter().rev() {
            let Ok(from) = functions.binary_search_by_key(&caller, |it| it.ir) else { continue };
            for callee in calls.callees(caller) {
                if let Ok(to) = functions.binary_search_by_key(&callee, |it| it.ir) {
                    functions[to].stages.0 |= functions[from].stages.0;
                }
            }
        }
    }

    #[inline(always)]
    pub fn check_runs_outside(&mut self, forbidden: Stages) -> Result {
        if self.running_stages.meets(forbidden) { self.wrong_stage(forbidden) } else { Ok(()) }
    }

    #[cold]
    fn wrong_stage(&mut self, forbidden: Stages) -> Result {
        let wrong = Stages(self.running_stages.0 & forbidden.0);
        match Stage::ALL.iter().find(|&&stage| wrong.meets(Stages::of(&[stage]))) {
            Some(stage) => invalid!("it cannot be used in the {stage} stage"),
            None => self.tolerate(error!(
                Invalid,
                "a derivative needs the fragment stage, or a DerivativeGroup mode"
            )),
        }
    }
}

//! The versions, capabilities, models and entry points that Vulkan takes.

use spirv::{AddressingModel, BuiltIn, ExecutionModel, MemoryModel};

use crate::builder::rules::survey::prelude::*;
use crate::grammar::{self, OperandKind};

/// The capabilities of SPIR-V's core that no version of Vulkan has.
const FOREIGN: &[Capability] = {
    use Capability::*;
    &[
        Addresses,
        Linkage,
        Kernel,
        Vector16,
        Float16Buffer,
        ImageBasic,
        ImageReadWrite,
        ImageMipmap,
        Pipes,
        Groups,
        DeviceEnqueue,
        LiteralSampler,
        AtomicStorage,
        ImageRect,
        SampledRect,
        GenericPointer,
        SubgroupDispatch,
        NamedBarrier,
        PipeStorage,
        UniformDecoration,
    ]
};

/// How the names start of the opcodes after which an invocation may be in another subgroup.
const REPACKING: &[&str] =
    &["Trace", "ExecuteCallable", "ReportIntersection", "ReorderThread", "HitObjectReorder"];

pub fn check(s: &Survey<'_>) {
    let Some(env) = s.options.target_env else { return };
    let (version, newest) = (s.version, env.newest_spirv());
    require!(
        s,
        Inst::NOTHING,
        version <= newest,
        "{env} takes SPIR-V up to {newest}, not {version}"
    );
    s.each(&[Spv::Capability]).for_each(|inst| capability(s, inst, env));
    s.each(&[Spv::MemoryModel]).for_each(|inst| models(s, inst));
    s.each(&[Spv::ExecutionMode, Spv::ExecutionModeId]).for_each(|inst| mode(s, inst));
    let built_in_size = s.all_decorations().iter().find(|it| {
        it.decoration == Decoration::BuiltIn && it.value() == BuiltIn::WorkgroupSize as u32
    });
    for entry in &s.entry_points {
        signature(s, entry);
        require!(
            s,
            entry,
            !s.has(Capability::TileShadingQCOM)
                || matches!(entry.stage, Stage::Compute | Stage::Fragment),
            ["TileShadingQCOM-10686"],
            "the capability TileShadingQCOM is not for the {} stage",
            entry.stage
        );
        workgroup_size(s, entry, built_in_size.map(|it| s.def(it.target)));
    }
    mesh_shading(s);
    reconvergence(s);
}

fn capability(s: &Survey<'_>, inst: &Inst<'_>, env: TargetEnv) {
    let Some(it) = grammar::enumerant(OperandKind::Capability, inst.arg(0)) else { return };
    let is_foreign = FOREIGN.iter().any(|&foreign| foreign as u32 == it.value);
    let is_core = it.requirement.since <= env.newest_spirv().0 && !is_foreign;
    let extensions = it.requirement.extensions;
    require!(
        s,
        inst,
        is_core || extensions.iter().any(|name| s.has_extension(name)),
        "{env} does not have the capability {}{}",
        it.name,
        extensions.first().map(|name| format!(" without {name}")).unwrap_or_default()
    );
}

fn models(s: &Survey<'_>, inst: &Inst<'_>) {
    use AddressingModel::{Logical, PhysicalStorageBuffer64};
    require!(
        s,
        inst,
        matches!(AddressingModel::from_u32(inst.arg(0)), Some(Logical | PhysicalStorageBuffer64)),
        ["None-04635"],
        "the addressing model must be Logical or PhysicalStorageBuffer64"
    );
    require!(
        s,
        inst,
        inst.arg(1) != MemoryModel::OpenCL as u32,
        "the memory model must not be OpenCL"
    );
}

fn mode(s: &Survey<'_>, inst: &Inst<'_>) {
    let (vuid, rule) = match ExecutionMode::from_u32(inst.arg(1)) {
        Some(ExecutionMode::OriginLowerLeft) => {
            ("OriginLowerLeft-04653", "the origin must be OriginUpperLeft")
        }
        Some(ExecutionMode::PixelCenterInteger) => {
            ("PixelCenterInteger-04654", "a pixel's center cannot be at integers")
        }
        Some(ExecutionMode::LocalSizeId)
            if !s.targets(TargetEnv::Vulkan1_3) && !s.options.features.allow_localsizeid =>
        {
            (
                "VUID-RuntimeSpirv-LocalSizeId-06434",
                "LocalSizeId needs Vulkan 1.3, or --allow-localsizeid",
            )
        }
        _ => return,
    };
    require!(s, inst, false, [vuid], "{rule}");
}

fn signature(s: &Survey<'_>, entry: &EntryPoint<'_>) {
    let function = s.def(entry.function);
    if function.op == Spv::Function {
        let is_plain =
            s.def(function.ty).op == Spv::TypeVoid && s.def(function.arg(1)).args.len() <= 1;
        require!(
            s,
            entry,
            is_plain,
            ["None-04633"],
            "its function must have no parameters and return void"
        );
    }
}

fn workgroup_size<'w>(s: &Survey<'w>, entry: &EntryPoint<'w>, built_in: Option<&Inst<'w>>) {
    use ExecutionMode::*;
    if !matches!(entry.stage, Stage::Compute | Stage::Task | Stage::Mesh) {
        return;
    }
    let size = match (built_in, s.mode(entry, LocalSize), s.mode(entry, LocalSizeId)) {
        (Some(constant), ..) => [0, 1, 2].map(|axis| s.constant(constant.arg(axis))),
        (_, Some(mode), _) => [2, 3, 4].map(|place| Some(mode.arg(place).into())),
        (_, _, Some(mode)) => [2, 3, 4].map(|place| s.constant(mode.arg(place))),
        _ => {
            return require!(
                s,
                entry,
                s.mode(entry, TileShadingRateQCOM).is_some(),
                ["None-10685"],
                "the {} stage needs LocalSize, LocalSizeId or a WorkgroupSize built-in",
                entry.stage
            );
        }
    };
    let [quads, linear] = match s.has_extension("SPV_NV_compute_shader_derivatives") {
        true => ["DerivativeGroupQuadsNV-04684", "DerivativeGroupLinearNV-04778"],
        false => ["DerivativeGroupQuadsKHR-10151", "DerivativeGroupLinearKHR-10152"],
    };
    if let Some(mode) = s.mode(entry, DerivativeGroupQuadsKHR) {
        let is_even = size[..2].iter().flatten().all(|length| length % 2 == 0);
        require!(s, mode, is_even, [quads], "the workgroup's width and height must be even");
    }
    if let (Some(mode), [Some(x), Some(y), Some(z)]) =
        (s.mode(entry, DerivativeGroupLinearKHR), size)
    {
        let is_whole = x.wrapping_mul(y).wrapping_mul(z) % 4 == 0;
        require!(
            s,
            mode,
            is_whole,
            [linear],
            "the workgroup's invocations must be a multiple of 4"
        );
    }
}

fn mesh_shading(s: &Survey<'_>) {
    use ExecutionModel::{MeshEXT, MeshNV, TaskEXT, TaskNV};
    let of =
        |models: [ExecutionModel; 2]| s.entry_points.iter().find(|it| models.contains(&it.model));
    if let Some(entry) = of([TaskEXT, MeshEXT]) {
        require!(
            s,
            entry,
            of([TaskNV, MeshNV]).is_none(),
            ["MeshEXT-07102"],
            "a module cannot have both the EXT and the NV stages of mesh shading"
        );
    }
    for entry in s.entry_points.iter().filter(|entry| entry.model == MeshEXT) {
        for (mode, vuid) in [
            (ExecutionMode::OutputVertices, "MeshEXT-07330"),
            (ExecutionMode::OutputPrimitivesEXT, "MeshEXT-07331"),
        ] {
            if let Some(inst) = s.mode(entry, mode) {
                require!(s, inst, inst.arg(2) > 0, [vuid], "{mode:?} must not be 0");
            }
        }
    }
    if s.has(Capability::MeshShadingEXT) && of([MeshEXT; 2]).is_some() {
        for load in s.each(&[Spv::Load]).filter(|load| s.stages(load).contains(Stage::Mesh)) {
            let is_output = s.type_of(load.arg(0)).class() == Some(StorageClass::Output);
            require!(
                s,
                load,
                !is_output,
                ["MeshEXT-07107"],
                "a mesh shader cannot read its outputs"
            );
        }
    }
}

fn reconvergence(s: &Survey<'_>) {
    if !s.has_extension("SPV_KHR_maximal_reconvergence") {
        return;
    }
    for inst in s.each_where(|info| REPACKING.iter().any(|start| info.name.starts_with(start))) {
        let reconverges = |entry| s.mode(entry, ExecutionMode::MaximallyReconvergesKHR).is_some();
        require!(
            s,
            inst,
            !s.entry_points_running(inst).any(reconverges),
            ["MaximallyReconvergesKHR-09565"],
            "it may regroup invocations, which MaximallyReconvergesKHR rules out"
        );
    }
}

//! Execution modes, and the instructions that need one.

use hashbrown::HashSet;
use spirv::ExecutionMode::*;
use spirv::{BuiltIn, ExecutionModel, FPFastMathMode as FastMath};

use crate::builder::rules::survey::prelude::*;

const INTERLOCKS: &[ExecutionMode] = &[
    PixelInterlockOrderedEXT,
    PixelInterlockUnorderedEXT,
    SampleInterlockOrderedEXT,
    SampleInterlockUnorderedEXT,
    ShadingRateInterlockOrderedEXT,
    ShadingRateInterlockUnorderedEXT,
];

pub fn check(s: &Survey<'_>) {
    repeats(s);
    let workgroup_matrix = s
        .each(&[Spv::TypeCooperativeMatrixKHR])
        .find(|ty| s.constant(ty.arg(1)) == Some(spirv::Scope::Workgroup as u64));
    for entry in &s.entry_points {
        workgroup_shape(s, entry);
        if let Some(matrix) = workgroup_matrix {
            let has_size =
                s.mode(entry, LocalSize).or_else(|| s.mode(entry, LocalSizeId)).is_some();
            require!(
                s,
                matrix,
                has_size,
                "the scope Workgroup needs a LocalSize for {}",
                entry.name
            );
        }
        if entry.model == ExecutionModel::MeshEXT {
            for mode in [OutputVertices, OutputPrimitivesEXT] {
                let is_given = s.mode(entry, mode).is_some();
                require!(s, entry, is_given, "the mesh stage needs the mode {mode:?}");
            }
        }
    }
    if s.has(Capability::FloatControls2) {
        fast_math_defaults(s);
    }
    for inst in s.each(&[Spv::BeginInvocationInterlockEXT, Spv::EndInvocationInterlockEXT]) {
        require_mode(s, inst, INTERLOCKS, "an interlock mode");
    }
    for inst in s.each_where(|info| info.name.starts_with("DPd") || info.name.starts_with("Fwidth"))
    {
        derivative(s, inst);
    }
}

fn require_mode(s: &Survey<'_>, inst: &Inst<'_>, choices: &[ExecutionMode], what: &str) {
    for entry in s.entry_points_running(inst) {
        let has_one = choices.iter().any(|&mode| s.mode(entry, mode).is_some());
        require!(s, inst, has_one, "the entry point {} needs {what}", entry.name);
    }
}

fn repeats(s: &Survey<'_>) {
    let mut seen = HashSet::new();
    for inst in s.each(&[Spv::ExecutionMode, Spv::ExecutionModeId]) {
        let Some(mode) = ExecutionMode::from_u32(inst.arg(1)) else { continue };
        // These may be given once for each width or type.
        let subject = match mode {
            DenormPreserve
            | DenormFlushToZero
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | RoundingModeRTZ
            | FPFastMathDefault => inst.arg(2),
            _ => 0,
        };
        let is_first = seen.insert((inst.arg(0), mode, subject));
        require!(s, inst, is_first, "the entry point already has the mode {mode:?}");
    }
}

/// A workgroup must divide into the groups that derivatives are taken in.
fn workgroup_shape(s: &Survey<'_>, entry: &EntryPoint<'_>) {
    let quads = s.mode(entry, DerivativeGroupQuadsKHR);
    let Some(groups) = quads.or_else(|| s.mode(entry, DerivativeGroupLinearKHR)) else { return };
    let constants =
        |inst: &Inst<'_>, first: usize| [0, 1, 2].map(|axis| s.constant(inst.arg(first + axis)));
    let by_literals =
        s.mode(entry, LocalSize).map(|inst| [2, 3, 4].map(|place| Some(inst.arg(place).into())));
    let by_ids = s.mode(entry, LocalSizeId).map(|inst| constants(inst, 2));
    let by_built_in = s.all_decorations().iter().take_while(|_| s.spend(1)).find_map(|it| {
        let is_size =
            it.decoration == Decoration::BuiltIn && it.value() == BuiltIn::WorkgroupSize as u32;
        Some(s.def(it.target)).filter(|size| is_size && size.op == Spv::ConstantComposite)
    });
    for size in [by_literals, by_ids, by_built_in.map(|size| constants(size, 0))] {
        let Some([Some(x), Some(y), Some(z)]) = size else { continue };
        let (divides, rule) = match quads {
            Some(_) => (x % 2 == 0 && y % 2 == 0, "width and height must be even"),
            None => (x.wrapping_mul(y).wrapping_mul(z) % 4 == 0, "size must be a multiple of 4"),
        };
        require!(s, groups, divides, "the workgroup's {rule}");
    }
}

fn derivative(s: &Survey<'_>, inst: &Inst<'_>) {
    let scalar = s.scalar_of(inst.ty);
    let is_amd_half = scalar.is_float(16) && s.has_extension("SPV_AMD_gpu_shader_half_float");
    require!(s, inst, scalar.is_float(32) || is_amd_half, "it must work on 32-bit floats");
    let groups = [DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR];
    let could_group = s.has(Capability::ComputeDerivativeGroupQuadsKHR)
        || s.has(Capability::ComputeDerivativeGroupLinearKHR);
    if could_group {
        for entry in s.entry_points_running(inst).filter(|it| it.stage != Stage::Fragment) {
            let has_groups = groups.iter().any(|&mode| s.mode(entry, mode).is_some());
            require!(
                s,
                inst,
                has_groups,
                "the entry point {} needs a DerivativeGroup mode",
                entry.name
            );
        }
    }
}

fn fast_math_defaults(s: &Survey<'_>) {
    for inst in s.each(&[Spv::ExecutionModeId]).filter(|it| it.arg(1) == FPFastMathDefault as u32) {
        let bits = s.constant(inst.arg(3)).filter(|_| s.type_of(inst.arg(3)).is_int(32));
        require!(s, inst, bits.is_some(), "the default must be a 32-bit OpConstant");
        let flags = FastMath::from_bits_retain(bits.unwrap_or(0) as u32);
        require!(s, inst, !flags.contains(FastMath::FAST), "the default cannot include Fast");
        require!(
            s,
            inst,
            !flags.contains(FastMath::ALLOW_TRANSFORM)
                || flags.contains(FastMath::ALLOW_CONTRACT | FastMath::ALLOW_REASSOC),
            "AllowTransform needs AllowContract and AllowReassoc"
        );
    }
    let has_default = |entry: &EntryPoint<'_>| s.mode(entry, FPFastMathDefault).is_some();
    for entry in s.entry_points.iter().filter(|entry| has_default(entry)) {
        for mode in [ContractionOff, SignedZeroInfNanPreserve] {
            let is_absent = s.mode(entry, mode).is_none();
            require!(s, entry, is_absent, "FPFastMathDefault and {mode:?} exclude each other");
        }
    }
    for it in s.all_decorations() {
        let older = match it.decoration {
            Decoration::NoContraction => "NoContraction",
            Decoration::FPFastMathMode if it.value() & FastMath::FAST.bits() != 0 => "Fast",
            _ => continue,
        };
        let is_mixed = s.entry_points_running(s.def(it.target)).any(has_default);
        require!(s, it, !is_mixed, "an entry point with FPFastMathDefault cannot use {older}");
    }
}

//! What the `spirv` and `rspirv` crates know. Neither can list its operand kinds.

macro_rules! kinds {
    (values: $($value:ident)*; masks: $($mask:ident)*;) => {
        /// Whether `spirv` has a name for a number, or `None` if the crates lack its whole kind.
        pub fn has_name(kind: &str, number: u32) -> Option<bool> {
            Some(match kind {
                $(stringify!($value) => spirv::$value::from_u32(number).is_some(),)*
                $(stringify!($mask) => spirv::$mask::from_bits(number).is_some(),)*
                _ => return None,
            })
        }
    };
}

kinds! {
    values:
        AccessQualifier AddressingModel BuiltIn Capability ComponentType CooperativeMatrixLayout
        CooperativeMatrixUse CooperativeVectorMatrixLayout Decoration Dim ExecutionMode
        ExecutionModel FPDenormMode FPEncoding FPOperationMode FPRoundingMode
        FunctionParameterAttribute GroupOperation HostAccessQualifier ImageChannelDataType
        ImageChannelOrder ImageFormat InitializationModeQualifier KernelEnqueueFlags LinkageType
        LoadCacheControl MemoryModel NamedMaximumNumberOfRegisters Op OverflowModes
        PackedVectorFormat QuantizationModes RayQueryCandidateIntersectionType
        RayQueryCommittedIntersectionType RayQueryIntersection SamplerAddressingMode
        SamplerFilterMode Scope SourceLanguage StorageClass StoreCacheControl TensorClampMode;
    masks:
        CooperativeMatrixOperands CooperativeMatrixReduce FPFastMathMode FragmentShadingRate
        FunctionControl ImageOperands KernelProfilingInfo LoopControl
        MatrixMultiplyAccumulateOperands MemoryAccess MemorySemantics RawAccessChainOperands
        RayFlags SelectionControl TensorAddressingOperands TensorOperands;
}

/// An extended instruction set.
pub struct Set {
    /// Its grammar is in `extinst.FILE.grammar.json`.
    pub file: &'static str,
    /// What `rspirv` calls it.
    pub name: &'static str,
    /// If its instructions take enumerants: the variant of `OperandKind` that holds their kinds,
    /// and the module of `rspirv` that lists them.
    pub kinds: Option<(&'static str, &'static str)>,
}

const fn set(file: &'static str, name: &'static str) -> Set {
    Set { file, name, kinds: None }
}

pub const SETS: &[Set] = &[
    Set { kinds: Some(("Debuginfo", "debuginfo")), ..set("debuginfo", "DebugInfo") },
    Set {
        kinds: Some(("OpenclDebuginfo100", "opencl_debuginfo_100")),
        ..set("opencl.debuginfo.100", "OpenCL.DebugInfo.100")
    },
    set("glsl.std.450", "GLSL.std.450"),
    set("nonsemantic.debugprintf", "NonSemantic.DebugPrintf"),
    set("nonsemantic.shader.debuginfo", "NonSemantic.Shader.DebugInfo.100"),
    set("opencl.std.100", "OpenCL.std"),
    set("spv-amd-gcn-shader", "SPV_AMD_gcn_shader"),
    set("spv-amd-shader-ballot", "SPV_AMD_shader_ballot"),
    set("spv-amd-shader-explicit-vertex-parameter", "SPV_AMD_shader_explicit_vertex_parameter"),
    set("spv-amd-shader-trinary-minmax", "SPV_AMD_shader_trinary_minmax"),
];

impl Set {
    pub fn has_instruction(&self, number: u32) -> bool {
        let table = rspirv::grammar::ext_inst_table(self.name);
        table.and_then(|table| table.lookup_opcode(number)).is_some()
    }
}

//! The versions of SPIR-V in which each opcode and enumerant is core; rspirv does not record them.
//!
//! Numbers below 4096 belong to the core and date from 1.0, and the rest belong to extensions.
//! The tables hold the exceptions.

use std::ops::RangeInclusive;

use rspirv::grammar::OperandKind;
use spirv::Op;

pub(super) const V1_0: u32 = 0x1_0000;
pub(super) const V1_1: u32 = 0x1_0100;
pub(super) const V1_2: u32 = 0x1_0200;
pub(super) const V1_3: u32 = 0x1_0300;
pub(super) const V1_4: u32 = 0x1_0400;
pub(super) const V1_5: u32 = 0x1_0500;
pub(super) const V1_6: u32 = 0x1_0600;
pub(super) const NEVER: u32 = u32::MAX;

const FIRST_EXTENSION_NUMBER: u32 = 4096;

type Exceptions = &'static [(RangeInclusive<u32>, u32)];

/// Rows of `First..=Last => version` or `Only => version`, named as in the `spirv` crate.
macro_rules! exceptions {
    (@number values $kind:ident $name:ident) => { spirv::$kind::$name as u32 };
    (@number bits $kind:ident $name:ident) => { spirv::$kind::$name.bits() };
    (@last $form:ident $kind:ident $first:ident $last:ident) => {
        exceptions!(@number $form $kind $last)
    };
    (@last $form:ident $kind:ident $only:ident) => { exceptions!(@number $form $kind $only) };
    ($form:ident of $kind:ident: $($first:ident $(..= $last:ident)? => $since:ident),* $(,)?) => {
        const { &[$((
            exceptions!(@number $form $kind $first)..=exceptions!(@last $form $kind $first $($last)?),
            $since,
        )),*] }
    };
}

const OPCODES: Exceptions = exceptions! { values of Op:
    ImageSparseSampleProjImplicitLod..=ImageSparseSampleProjDrefExplicitLod => NEVER,
    SizeOf..=ModuleProcessed => V1_1,
    ExecutionModeId..=DecorateId => V1_2,
    GroupNonUniformElect..=GroupNonUniformQuadSwap => V1_3,
    CopyLogical..=PtrDiff => V1_4,
    DecorateString..=MemberDecorateString => V1_4,
    TerminateInvocation => V1_6,
    SDot..=SUDotAccSat => V1_6,
    DemoteToHelperInvocation => V1_6,
};

const CAPABILITIES: Exceptions = exceptions! { values of Capability:
    SubgroupDispatch..=PipeStorage => V1_1,
    GroupNonUniform..=GroupNonUniformQuad => V1_3,
    DrawParameters => V1_3,
    StorageBuffer16BitAccess..=VariablePointers => V1_3,
    DenormPreserve..=RoundingModeRTZ => V1_4,
    ShaderLayer..=ShaderViewportIndex => V1_5,
    StorageBuffer8BitAccess..=StoragePushConstant8 => V1_5,
    ShaderNonUniform..=StorageTexelBufferArrayNonUniformIndexing => V1_5,
    VulkanMemoryModel..=PhysicalStorageBufferAddresses => V1_5,
    UniformDecoration => V1_6,
    DemoteToHelperInvocation => V1_6,
    DotProductInputAll..=DotProduct => V1_6,
};

const DECORATIONS: Exceptions = exceptions! { values of Decoration:
    MaxByteOffset => V1_1,
    AlignmentId..=MaxByteOffsetId => V1_2,
    UniformId => V1_4,
    NoSignedWrap..=NoUnsignedWrap => V1_4,
    CounterBuffer..=UserSemantic => V1_4,
    NonUniform => V1_5,
    RestrictPointer..=AliasedPointer => V1_5,
};

const EXECUTION_MODES: Exceptions = exceptions! { values of ExecutionMode:
    Initializer..=SubgroupsPerWorkgroup => V1_1,
    SubgroupsPerWorkgroupId..=LocalSizeHintId => V1_2,
    DenormPreserve..=RoundingModeRTZ => V1_4,
};

const BUILT_INS: Exceptions = exceptions! { values of BuiltIn:
    CoreIDARM..=WarpMaxIDARM => V1_0,
    SubgroupEqMask..=DrawIndex => V1_3,
    DeviceIndex..=ViewIndex => V1_3,
};

const IMAGE_OPERANDS: Exceptions = exceptions! { bits of ImageOperands:
    OFFSETS => V1_0,
    SIGN_EXTEND..=ZERO_EXTEND => V1_4,
    MAKE_TEXEL_AVAILABLE..=VOLATILE_TEXEL => V1_5,
    NONTEMPORAL => V1_6,
};

fn enumerant_exceptions(kind: OperandKind) -> Exceptions {
    use OperandKind::*;
    match kind {
        BuiltIn => BUILT_INS,
        Capability => CAPABILITIES,
        Decoration => DECORATIONS,
        ExecutionMode => EXECUTION_MODES,
        ImageOperands => IMAGE_OPERANDS,
        AddressingModel => {
            exceptions! { values of AddressingModel: PhysicalStorageBuffer64 => V1_5 }
        }
        FunctionParameterAttribute => {
            exceptions! { values of FunctionParameterAttribute: RuntimeAlignedALTERA => V1_0 }
        }
        GroupOperation => exceptions! { values of GroupOperation:
            ClusteredReduce => V1_3,
            PartitionedReduceEXT..=PartitionedExclusiveScanEXT => NEVER,
        },
        LinkageType => exceptions! { values of LinkageType: LinkOnceODR => NEVER },
        LoopControl => exceptions! { bits of LoopControl:
            DEPENDENCY_INFINITE..=DEPENDENCY_LENGTH => V1_1,
            MIN_ITERATIONS..=PARTIAL_COUNT => V1_4,
        },
        MemoryAccess => {
            exceptions! { bits of MemoryAccess: MAKE_POINTER_AVAILABLE..=NON_PRIVATE_POINTER => V1_5 }
        }
        MemoryModel => exceptions! { values of MemoryModel: Vulkan => V1_5 },
        MemorySemantics => {
            exceptions! { bits of MemorySemantics: OUTPUT_MEMORY..=VOLATILE => V1_5 }
        }
        PackedVectorFormat => &[(0..=0, V1_6)],
        RawAccessChainOperands => &[(1..=u32::MAX, NEVER)],
        Scope => exceptions! { values of Scope: QueueFamily => V1_5, ShaderCallKHR => NEVER },
        StorageClass => exceptions! { values of StorageClass:
            StorageBuffer => V1_3,
            TaskPayloadWorkgroupEXT => V1_4,
            PhysicalStorageBuffer => V1_5,
        },
        AccessQualifier
        | Dim
        | ExecutionModel
        | FPFastMathMode
        | FPRoundingMode
        | FunctionControl
        | ImageChannelDataType
        | ImageChannelOrder
        | ImageFormat
        | KernelEnqueueFlags
        | KernelProfilingInfo
        | SamplerAddressingMode
        | SamplerFilterMode
        | SelectionControl
        | SourceLanguage => &[],
        // The other kinds came whole from extensions.
        _ => &[(0..=u32::MAX, NEVER)],
    }
}

fn since(exceptions: Exceptions, number: u32) -> u32 {
    match exceptions.iter().find(|(numbers, _)| numbers.contains(&number)) {
        Some(&(_, version)) => version,
        None if number < FIRST_EXTENSION_NUMBER => V1_0,
        None => NEVER,
    }
}

/// The first and the last version in which `op` is core.
pub(super) fn of_opcode(op: Op) -> (u32, u32) {
    let until = match op {
        Op::AtomicCompareExchangeWeak => V1_3,
        Op::LessOrGreater => V1_5,
        _ => NEVER,
    };
    (since(OPCODES, op as u32), until)
}

/// The first and the last version in which an enumerant is core.
pub(super) fn of_enumerant(kind: OperandKind, value: u32) -> (u32, u32) {
    let removed = kind == OperandKind::Decoration && value == spirv::Decoration::BufferBlock as u32;
    (since(enumerant_exceptions(kind), value), if removed { V1_3 } else { NEVER })
}

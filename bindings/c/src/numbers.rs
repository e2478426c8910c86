//! The numbers by which C knows the IR's vocabulary. They never change.
//!
//! A variant's number is its place in its list here, from 1. To add one, put it at the **end** of its
//! list and run `UPDATE_DOCS=1 .ci/checks/c-header`. That script names each variant that is missing,
//! and refuses to change a number that the header has.

use spv2ir::TargetEnv;
use spv2ir::emit::Format;
use spv2ir::ir::*;
use spv2ir::passes::analysis::Uses;

/// What C holds as a `uint32_t` or an enum.
pub trait Numbered: Copy {
    const C_TYPE: &str;

    fn number(self) -> u32;

    fn from_number(number: u32) -> Option<Self>;
}

/// An enum that is numbered by its list here.
pub trait Listed: Numbered + 'static {
    const LIST: &[Self];
}

macro_rules! listed {
    ($($c_type:ident: $ty:ident { $($variant:ident)* })*) => {$(
        #[allow(dead_code)]
        pub type $c_type = u32;

        impl Listed for $ty {
            const LIST: &[Self] = &[$(Self::$variant),*];
        }

        impl Numbered for $ty {
            const C_TYPE: &str = stringify!($c_type);

            fn number(self) -> u32 {
                #[allow(clippy::enum_variant_names)]
                enum Place { $($variant),* }
                match self {
                    $(Self::$variant => Place::$variant as u32 + 1,)*
                    _ => 0,
                }
            }

            fn from_number(number: u32) -> Option<Self> {
                Self::LIST.get(number.checked_sub(1)? as usize).copied()
            }
        }
    )*};
}

listed! {
    spv2ir_op: Op {
        INeg IAbs ISign BitReverse FindLsb UFindMsb SFindMsb Clz Ctz IAdd IMul UMin UMax SMin SMax
        UMulHigh SMulHigh UAddCarry UAddSat SAddSat UHadd SHadd URhadd SRhadd UAbsDiff SAbsDiff
        UMul24 SMul24 ISub USubBorrow USubSat SSubSat Rotate UDiv SDiv URem SRem SMod UClamp SClamp
        UMadSat SMadSat Not And Or Xor Shl UShr SShr UBitfieldExtract SBitfieldExtract
        BitfieldInsert BitCount UConvert SConvert SToUSat UToSSat UToF SToF Nan FToU FToS
        FrexpExponent Ilogb LgammaSign FConvert Bitcast IEq INe ULt ULe SLt SLe FEq FNe FEqU FNeU
        Ordered Unordered FLt FLe FLtU FLeU IsNan IsInf IsFinite IsNormal SignBit FNeg FAbs FSign
        Floor Ceil Trunc Round RoundEven Fract FractClamped ModfFraction FrexpFraction QuantizeF16
        Sqrt Rsqrt Cbrt Exp Exp2 Exp10 Expm1 Log Log2 Log10 Log1p Logb Sin Cos Tan Asin Acos Atan
        Sinh Cosh Tanh Asinh Acosh Atanh SinPi CosPi TanPi AsinPi AcosPi AtanPi Erf Erfc Lgamma
        Tgamma Radians Degrees Fence FAdd FMul FMin FMax NMin NMax MinMag MaxMag Hypot FSub FDiv
        FRem FMod Remainder Pow Powr Atan2 Atan2Pi CopySign FDim NextAfter Step RemquoQuotient Ldexp
        Pown Rootn Fma FMad FClamp NClamp Mix SmoothStep Length Dot Distance Normalize Cross Reflect
        FaceForward Refract UDot SDot SUDot UDotAddSat SDotAddSat SUDotAddSat PackSnorm4x8
        PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8
        UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16 CubeFace CubeCoord Vector Splat Swizzle
        Extract Insert ExtractDynamic InsertDynamic Select Any All Local Member Index Element Cast
        TryCast BufferPointer TexelPointer IntToPtr PointerAt BufferStart Descriptor PtrToInt PtrEq
        PtrDiff ArrayLength Load Store Copy CopyBytes Prefetch LifetimeStart LifetimeEnd AsyncCopy
        WaitEvents AtomicLoad AtomicStore Atomic AtomicCompareExchange Barrier MemoryBarrier
        BufferSize BufferAddress LoadAt StoreAt LoadIf StoreIf AtomicLoadAt AtomicStoreAt AtomicAt
        AtomicCompareExchangeAt SampledImage ImageOf ImageView TexSample TexSampleLod TexGather
        TexFetch TexQueryLod TexSampleWeighted TexBoxFilter TexBlockMatchSad TexBlockMatchSsd
        ImageLoad ImageStore ImageSize ImageOutside ImageLevels ImageSamples ImageChannelType
        ImageChannelOrder TexelsResident FragmentMaskFetch FragmentFetch SubgroupElect SubgroupAll
        SubgroupAny WorkgroupAll WorkgroupAny SubgroupAllEqual SubgroupFirst SubgroupBroadcast
        WorkgroupBroadcast SubgroupBallot SubgroupPartition InverseBallot BallotBit BallotCount
        BallotLsb BallotMsb SubgroupShuffle SubgroupShuffleXor SubgroupShuffleUp SubgroupShuffleDown
        QuadBroadcast SubgroupRotate SubgroupReduce WorkgroupReduce QuadSwap QuadAll QuadAny
        QuadSwizzle MaskedSwizzle WriteInvocation Ddx Ddy Fwidth DdxFine DdyFine FwidthFine
        DdxCoarse DdyCoarse FwidthCoarse InterpolateAtCentroid InterpolateAtSample
        InterpolateAtVertex InterpolateAtOffset LoadInput InterpolateInput BarycentricInput
        LoadOutput StoreOutput SystemValue SystemValueNow Demote IsHelper BeginInterlock
        EndInterlock ReadColor ReadDepth ReadStencil EmitVertex EndPrimitive SetMeshOutputs
        WritePackedIndices AccelerationStructure TraceRay ExecuteCallable ReportIntersection
        RayQueryInitialize RayQueryProceed RayQueryConfirm RayQueryTerminate RayQueryGenerate
        RayQueryGet HitObjectTrace HitObjectRecordMiss HitObjectRecordEmpty HitObjectRecordQuery
        HitObjectSetRecord HitObjectExecute HitObjectAttributes HitObjectGet HitObjectReorder
        Reorder CmatLoad CmatStore CmatMulAdd CmatSplat CmatLength CmatExtract CmatInsert CmatMap
        CmatCoordinate CmatConvert CmatTranspose CmatReduce Scope If Switch Loop Exit Continue
        Fallthrough Repeat Return RepeatIf Unreachable Discard Terminate IgnoreIntersection
        TerminateRay Abort EmitMeshTasks Call Escape Assume Expect Freeze Clock DebugPrintf Printf
        Intrinsic
        HandleAddress TileMulAdd BitsToF FToBits InBuffer
    }
    spv2ir_op_class: Class { Alu Deref Memory Texture Group Stage Ray Matrix Control Other }
    spv2ir_stage: Stage {
        Vertex TessControl TessEval Geometry Fragment Compute Kernel Task Mesh RayGeneration
        Intersection AnyHit ClosestHit Miss Callable
    }
    spv2ir_environment: Environment { Shader Kernel32 Kernel64 }
    spv2ir_memory_model: MemoryModel { Glsl Vulkan OpenCl }
    spv2ir_scalar: Scalar { Bool I8 I16 I32 I64 F16 F32 F64 BF16 E4M3 E5M2 E8M0 MxInt8 E2M3 E3M2 E2M1 }
    spv2ir_sign: Sign { Signed Unsigned }
    spv2ir_space: Space {
        Function Private Input Output Uniform Storage Resource PushConstant Workgroup Global
        Constant Generic Texel AtomicCounter TileImage TaskPayload RayPayload IncomingRayPayload
        CallableData IncomingCallableData HitAttribute ShaderRecord HitObjectAttribute
    }
    spv2ir_atomic_op: AtomicOp { Exchange IAdd ISub UMin UMax SMin SMax And Or Xor FAdd FMin FMax }
    spv2ir_scan: Scan { Inclusive Exclusive }
    spv2ir_ray_property: RayProperty {
        Flags TMin T Time WorldOrigin WorldDirection ObjectOrigin ObjectDirection ObjectToWorld
        WorldToObject IntersectionType HitKind InstanceCustomIndex InstanceId RecordOffset
        RecordIndex RecordAddress GeometryIndex PrimitiveIndex Barycentrics FrontFace AabbOpaque
        VertexPositions IsEmpty IsHit IsMiss
    }
    spv2ir_primitive: Primitive {
        Points Lines LinesAdjacency LineStrip Triangles TrianglesAdjacency TriangleStrip Quads
        Isolines
    }
    spv2ir_spacing: Spacing { Equal FractionalEven FractionalOdd }
    spv2ir_winding: Winding { Clockwise CounterClockwise }
    spv2ir_bound: Bound { Unchanged Greater Less }
    spv2ir_interlock: Interlock {
        PixelOrdered PixelUnordered SampleOrdered SampleUnordered ShadingRateOrdered
        ShadingRateUnordered
    }
    spv2ir_derivative_group: DerivativeGroup { Quads Linear }
    spv2ir_target_env: TargetEnv {
        Vulkan1_0 Vulkan1_1 Vulkan1_1Spirv1_4 Vulkan1_2 Vulkan1_3 Vulkan1_4
    }
    spv2ir_format: Format { Ir Binary Spirv Llvm Json Dot Html }
}

/// For types that have stable numbers of their own.
macro_rules! numbered_by {
    ($number:ident, $from_number:ident; $($c_type:ident: $ty:ident,)*) => {$(
        #[allow(dead_code)]
        pub type $c_type = u32;

        #[allow(clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
        impl Numbered for $ty {
            const C_TYPE: &str = stringify!($c_type);

            fn number(self) -> u32 {
                self.$number().into()
            }

            fn from_number(number: u32) -> Option<Self> {
                Self::$from_number(number.try_into().ok()?)
            }
        }
    )*};
}

numbered_by! {
    code, from_code;
    spv2ir_built_in: BuiltIn,
    spv2ir_scope: Scope,
    spv2ir_rounding: Rounding,
    spv2ir_hit: Hit,
    spv2ir_matrix_order: MatrixOrder,
    spv2ir_matrix_reduction: MatrixReduction,
    spv2ir_matrix_use: MatrixUse,
    spv2ir_dim: Dim,
    spv2ir_image_format: ImageFormat,
    spv2ir_sampler_addressing: SamplerAddressing,
}

numbered_by! {
    bits, from_bits;
    spv2ir_inst_flags: Flags,
    spv2ir_properties: Properties,
    spv2ir_roles: Roles,
    spv2ir_fast_math: FastMath,
    spv2ir_hints: Hints,
    spv2ir_access: Access,
    spv2ir_semantics: Semantics,
    spv2ir_matrix_operands: MatrixOperands,
    spv2ir_qualifier_flags: QualifierFlags,
    spv2ir_image_flags: ImageFlags,
    spv2ir_struct_flags: StructFlags,
    spv2ir_modes: Modes,
    spv2ir_float_controls: FloatControls,
    spv2ir_uses: Uses,
}

impl Numbered for u32 {
    const C_TYPE: &str = "uint32_t";

    fn number(self) -> u32 {
        self
    }

    fn from_number(number: u32) -> Option<Self> {
        Some(number)
    }
}

/// What an attribute holds. By default, it is something that `spv2ir_inst_info` gives instead.
pub trait AttrValue: Sized {
    const MEANING: &str = "0; see spv2ir_inst_info";

    fn to_c(self) -> u64 {
        0
    }

    fn from_c(_: u64) -> Option<Self> {
        None
    }
}

impl AttrValue for Inst {}
impl AttrValue for Function {}
impl AttrValue for Intrinsic {}
impl AttrValue for Name {}

impl AttrValue for Tile {
    const MEANING: &str = "0; spv2ir_inst_attr_text spells it as the profile does";
}

impl AttrValue for Lanes {
    const MEANING: &str = "four bits for each component of the result, the first lowest";

    fn to_c(self) -> u64 {
        self.iter().enumerate().map(|(place, lane)| u64::from(lane) << (4 * place)).sum()
    }
}

impl<T: Numbered> AttrValue for T {
    const MEANING: &str = T::C_TYPE;

    fn to_c(self) -> u64 {
        self.number().into()
    }

    fn from_c(bits: u64) -> Option<Self> {
        Self::from_number(bits.try_into().ok()?)
    }
}

macro_rules! attributes {
    ($($key:ident)*) => {
        listed! { spv2ir_attr_key: AttrKey { $($key)* } }

        pub fn attr_bits(attr: Attr) -> u64 {
            match attr {
                $(Attr::$key(value) => AttrValue::to_c(value),)*
                _ => 0,
            }
        }

        pub fn attr_from_bits(key: AttrKey, bits: u64) -> Option<Attr> {
            match key {
                $(AttrKey::$key => AttrValue::from_c(bits).map(Attr::$key),)*
                _ => None,
            }
        }

        /// What the header says that an attribute holds.
        #[allow(dead_code)]
        pub fn attr_meaning(key: AttrKey) -> &'static str {
            fn of<T: AttrValue>(_: fn(T) -> Attr) -> &'static str {
                T::MEANING
            }
            match key {
                $(AttrKey::$key => of(Attr::$key),)*
                _ => "",
            }
        }
    };
}

attributes! {
    Target Callee Intrinsic Immediate Roles Index Lanes Stride Rounding FastMath Access Align
    MemoryScope SourceAccess SourceAlign SourceScope Scope Semantics FailureSemantics Atomic Alu
    Scan Cluster Stream Extend Format Property Hit Order MatrixOperands Reduction Hints
    DependencyLength MinIterations MaxIterations IterationMultiple PeelCount PartialCount Set
    Binding Offset Location Locations Component BuiltIn Qualifiers XfbBuffer XfbOffset XfbStride
    ATile BTile CTile
}

/// The number of a listed variant, or 0 for none.
pub fn number_or_zero<T: Listed>(variant: Option<T>) -> u32 {
    variant.map_or(0, T::number)
}

/// The inverse of [`number_or_zero`], unless the number is unknown.
pub fn listed_or_none<T: Listed>(number: u32) -> Option<Option<T>> {
    if number == 0 { Some(None) } else { T::from_number(number).map(Some) }
}

/// The last constant of each enum, which makes it 32 bits wide.
/// cbindgen:ignore
pub const MAX_ENUM: u32 = 0x7fff_ffff;

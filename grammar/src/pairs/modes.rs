//! Memory models, stages and execution modes.

use spirv::{ExecutionMode as Mode, ExecutionModel, MemoryModel as Model};
use spv2ir_ir::{
    Bound, DerivativeGroup, FloatControls, Interlock, MemoryModel, Modes, Primitive, Spacing,
    Stage, Winding,
};

pairs! {
    /// The rules by which invocations see each other's writes.
    MemoryModels: Model => MemoryModel { GLSL450 | Simple => Glsl, OpenCL => OpenCl, Vulkan }
    /// The stages. NVIDIA's mesh stages also set a flag of [`Modes`].
    Stages: ExecutionModel => Stage {
        Vertex, TessellationControl => TessControl, TessellationEvaluation => TessEval, Geometry,
        Fragment, GLCompute => Compute, Kernel, TaskEXT | TaskNV => Task, MeshEXT | MeshNV => Mesh,
        RayGenerationKHR => RayGeneration, IntersectionKHR => Intersection, AnyHitKHR => AnyHit,
        ClosestHitKHR => ClosestHit, MissKHR => Miss, CallableKHR => Callable,
    }
    /// The modes that are one flag.
    ModeFlags: Mode => Modes {
        OriginLowerLeft => ORIGIN_LOWER_LEFT,
        PixelCenterInteger => PIXEL_CENTER_INTEGER,
        EarlyFragmentTests => EARLY_FRAGMENT_TESTS,
        EarlyAndLateFragmentTestsAMD => EARLY_AND_LATE_FRAGMENT_TESTS,
        PostDepthCoverage => POST_DEPTH_COVERAGE,
        DepthReplacing => DEPTH_REPLACING,
        StencilRefReplacingEXT => STENCIL_REPLACING,
        PointMode => POINT_MODE,
        Xfb => TRANSFORM_FEEDBACK,
        ContractionOff => CONTRACTION_OFF,
        SubgroupUniformControlFlowKHR => SUBGROUP_UNIFORM_CONTROL_FLOW,
        MaximallyReconvergesKHR => MAXIMAL_RECONVERGENCE,
        QuadDerivativesKHR => QUAD_DERIVATIVES,
        RequireFullQuadsKHR => FULL_QUADS,
        NonCoherentColorAttachmentReadEXT => NON_COHERENT_COLOR_READS,
        NonCoherentDepthAttachmentReadEXT => NON_COHERENT_DEPTH_READS,
        NonCoherentStencilAttachmentReadEXT => NON_COHERENT_STENCIL_READS,
        Shader64BitIndexingEXT => WIDE_INDEXING,
        Initializer => INITIALIZER,
        Finalizer => FINALIZER,
    }
    /// The modes that take the width of a float.
    FloatModes: Mode => FloatControls {
        DenormPreserve => PRESERVE_DENORMS,
        DenormFlushToZero => FLUSH_DENORMS,
        SignedZeroInfNanPreserve => PRESERVE_SPECIALS,
        RoundingModeRTE => ROUND_TO_EVEN,
        RoundingModeRTZ => ROUND_TO_ZERO,
    }
    /// What a stage takes in.
    InputPrimitives: Mode => Primitive {
        InputPoints => Points,
        InputLines => Lines,
        InputLinesAdjacency => LinesAdjacency,
        Triangles => Triangles,
        InputTrianglesAdjacency => TrianglesAdjacency,
        Quads => Quads,
        Isolines => Isolines,
    }
    /// What a stage gives out.
    OutputPrimitives: Mode => Primitive {
        OutputPoints => Points,
        OutputLinesEXT => Lines,
        OutputLineStrip => LineStrip,
        OutputTrianglesEXT => Triangles,
        OutputTriangleStrip => TriangleStrip,
    }
    /// How tessellation divides an edge.
    Spacings: Mode => Spacing {
        SpacingEqual => Equal,
        SpacingFractionalEven => FractionalEven,
        SpacingFractionalOdd => FractionalOdd,
    }
    /// Which way tessellated triangles turn.
    Windings: Mode => Winding {
        VertexOrderCw => Clockwise,
        VertexOrderCcw => CounterClockwise,
    }
    /// What a critical section excludes.
    Interlocks: Mode => Interlock {
        PixelInterlockOrderedEXT => PixelOrdered,
        PixelInterlockUnorderedEXT => PixelUnordered,
        SampleInterlockOrderedEXT => SampleOrdered,
        SampleInterlockUnorderedEXT => SampleUnordered,
        ShadingRateInterlockOrderedEXT => ShadingRateOrdered,
        ShadingRateInterlockUnorderedEXT => ShadingRateUnordered,
    }
    /// How a workgroup is arranged in quads.
    DerivativeGroups: Mode => DerivativeGroup {
        DerivativeGroupQuadsKHR => Quads,
        DerivativeGroupLinearKHR => Linear,
    }
    /// How a written depth compares with the fragment's.
    DepthBounds: Mode => Bound { DepthUnchanged => Unchanged, DepthGreater => Greater, DepthLess => Less }
    /// As [`DepthBounds`], for the stencil reference of a front face.
    FrontStencilBounds: Mode => Bound {
        StencilRefUnchangedFrontAMD => Unchanged, StencilRefGreaterFrontAMD => Greater,
        StencilRefLessFrontAMD => Less,
    }
    /// As [`DepthBounds`], for the stencil reference of a back face.
    BackStencilBounds: Mode => Bound {
        StencilRefUnchangedBackAMD => Unchanged, StencilRefGreaterBackAMD => Greater,
        StencilRefLessBackAMD => Less,
    }
}

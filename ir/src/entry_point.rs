//! Entry points, and what a pipeline needs to know about each.

use crate::{FastMath, Function, Name, Scalar, Type, Value, Variable};

named_enum! {
    /// A pipeline stage.
    Stage {
        Vertex => "vertex",
        TessControl => "tess_control",
        TessEval => "tess_eval",
        Geometry => "geometry",
        Fragment => "fragment",
        Compute => "compute",
        /// An OpenCL kernel.
        Kernel => "kernel",
        Task => "task",
        Mesh => "mesh",
        RayGeneration => "ray_generation",
        Intersection => "intersection",
        AnyHit => "any_hit",
        ClosestHit => "closest_hit",
        Miss => "miss",
        Callable => "callable",
    }
}

/// A function that a pipeline can start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name by which an application picks it.
    pub name: Name,
    /// Its stage.
    pub stage: Stage,
    /// Its code.
    pub function: Function,
    /// The variables that it declares, used or not: at least all of its inputs and outputs.
    pub interface: Vec<Variable>,
    /// Its modes.
    pub info: ShaderInfo,
    /// The `i32` constants that give the size of a workgroup, when any of them is open. The modes
    /// then have no size.
    pub open_workgroup_size: Option<[Value; 3]>,
}

impl EntryPoint {
    /// An entry point with no interface and no modes.
    pub fn new(name: Name, stage: Stage, function: Function) -> Self {
        let (interface, info) = Default::default();
        Self { name, stage, function, interface, info, open_workgroup_size: None }
    }
}

record! {
    /// The modes of an entry point.
    ShaderInfo {
        /// The size of a workgroup. A kernel may leave it to the launch.
        workgroup_size: Option<[u32; 3]>,
        /// The size that a kernel expects to be launched with.
        workgroup_size_hint: Option<[u32; 3]>,
        /// The subgroup size that a kernel requires.
        subgroup_size: Option<u32>,
        /// The number of subgroups that a kernel requires in a workgroup.
        subgroups: Option<u32>,
        /// The type that a kernel mostly computes with.
        vector_hint: Option<Type>,
        /// How often a geometry shader runs for each primitive.
        invocations: Option<u32>,
        /// What a geometry shader takes, or the domain of tessellation.
        input_primitive: Option<Primitive>,
        /// What a geometry or mesh shader makes.
        output_primitive: Option<Primitive>,
        /// The vertices of an output patch, or the most that a geometry or mesh shader makes.
        output_vertices: Option<u32>,
        /// The most primitives that a mesh shader makes.
        output_primitives: Option<u32>,
        /// Once distances are merged, how many clip distances it outputs, from element 0 up.
        clip_distances: Option<u32>,
        /// Once distances are merged, how many cull distances it outputs, from element 7 down.
        cull_distances: Option<u32>,
        /// How tessellation divides an edge.
        spacing: Option<Spacing>,
        /// The order of a tessellated triangle's vertices.
        winding: Option<Winding>,
        /// How the written depth compares with the interpolated one.
        depth: Option<Bound>,
        /// How the written stencil reference compares with the front face's.
        stencil_front: Option<Bound>,
        /// How the written stencil reference compares with the back face's.
        stencil_back: Option<Bound>,
        /// What the critical section excludes.
        interlock: Option<Interlock>,
        /// Which compute invocations form a quad for derivatives.
        derivative_group: Option<DerivativeGroup>,
        /// The rules for 16-bit floats.
        f16_controls: Option<FloatControls>,
        /// The rules for 32-bit floats.
        f32_controls: Option<FloatControls>,
        /// The rules for 64-bit floats.
        f64_controls: Option<FloatControls>,
        /// What a 16-bit float op may assume when it does not say.
        f16_fast_math: Option<FastMath>,
        /// What a 32-bit float op may assume when it does not say.
        f32_fast_math: Option<FastMath>,
        /// What a 64-bit float op may assume when it does not say.
        f64_fast_math: Option<FastMath>,
        /// The yes-or-no modes.
        modes: Modes,
    }
}

impl ShaderInfo {
    /// The elements of `clip_distance` that clip and cull distances share once they are merged.
    pub const MERGED_DISTANCES: u32 = 8;

    /// The rules for one float type.
    pub fn float_controls(&self, scalar: Scalar) -> FloatControls {
        let controls = match scalar {
            Scalar::F16 => self.f16_controls,
            Scalar::F32 => self.f32_controls,
            Scalar::F64 => self.f64_controls,
            _ => None,
        };
        controls.unwrap_or_default()
    }

    /// What an op on this type may assume when it does not say, unless that is left to the API.
    /// Once one type has a default, a type without one may assume nothing.
    pub fn fast_math(&self, scalar: Scalar) -> Option<FastMath> {
        self.f16_fast_math.or(self.f32_fast_math).or(self.f64_fast_math)?;
        let own = match scalar {
            Scalar::F16 => self.f16_fast_math,
            Scalar::F32 => self.f32_fast_math,
            Scalar::F64 => self.f64_fast_math,
            _ => None,
        };
        Some(own.unwrap_or_default())
    }
}

named_flags! {
    /// The yes-or-no modes of an entry point.
    Modes: u32 {
        /// Fragment coordinates start at the lower left, not the upper left.
        ORIGIN_LOWER_LEFT = 0,
        /// Pixel centres lie at whole coordinates.
        PIXEL_CENTER_INTEGER = 1,
        /// Depth and stencil are tested before the shader runs.
        EARLY_FRAGMENT_TESTS = 2,
        /// Depth and stencil may be tested both before and after it.
        EARLY_AND_LATE_FRAGMENT_TESTS = 3,
        /// The input sample mask reflects those tests.
        POST_DEPTH_COVERAGE = 4,
        /// It writes the depth.
        DEPTH_REPLACING = 5,
        /// It writes the stencil reference.
        STENCIL_REPLACING = 6,
        /// Tessellation makes points.
        POINT_MODE = 7,
        /// Its outputs are captured.
        TRANSFORM_FEEDBACK = 8,
        /// No float ops are fused.
        CONTRACTION_OFF = 9,
        /// The source relies on reconvergence after subgroup-uniform control flow.
        SUBGROUP_UNIFORM_CONTROL_FLOW = 10,
        /// The source relies on reconvergence after every construct.
        MAXIMAL_RECONVERGENCE = 11,
        /// Derivatives need only quad-uniform control flow.
        QUAD_DERIVATIVES = 12,
        /// Every quad starts with four active invocations.
        FULL_QUADS = 13,
        /// Colour attachment reads ignore rasterization order.
        NON_COHERENT_COLOR_READS = 14,
        /// Depth attachment reads ignore rasterization order.
        NON_COHERENT_DEPTH_READS = 15,
        /// Stencil attachment reads ignore rasterization order.
        NON_COHERENT_STENCIL_READS = 16,
        /// Buffer offsets need 64 bits.
        WIDE_INDEXING = 17,
        /// It is a task or mesh shader in NVIDIA's form, which outputs counts through built-ins.
        NV_MESH = 18,
        /// It runs once, before any kernel.
        INITIALIZER = 19,
        /// It runs once, after every kernel.
        FINALIZER = 20,
    }
}

named_flags! {
    /// The rules for the floats of one width.
    FloatControls: u32 {
        /// Denormals are kept.
        PRESERVE_DENORMS = 0,
        /// Denormals become zero.
        FLUSH_DENORMS = 1,
        /// Signed zeros, infinities and NaNs are kept.
        PRESERVE_SPECIALS = 2,
        /// Results round to the nearest even.
        ROUND_TO_EVEN = 3,
        /// Results round toward zero.
        ROUND_TO_ZERO = 4,
    }
}

named_enum! {
    /// A kind of primitive.
    Primitive {
        Points => "points",
        Lines => "lines",
        LinesAdjacency => "lines_adjacency",
        LineStrip => "line_strip",
        Triangles => "triangles",
        TrianglesAdjacency => "triangles_adjacency",
        TriangleStrip => "triangle_strip",
        Quads => "quads",
        Isolines => "isolines",
    }
}

named_enum! {
    /// How tessellation divides an edge.
    Spacing {
        Equal => "equal",
        FractionalEven => "fractional_even",
        FractionalOdd => "fractional_odd",
    }
}

named_enum! {
    /// The order of a triangle's vertices.
    Winding {
        Clockwise => "cw",
        CounterClockwise => "ccw",
    }
}

named_enum! {
    /// A promise about a value that a fragment shader replaces.
    Bound {
        Unchanged => "unchanged",
        Greater => "greater",
        Less => "less",
    }
}

named_enum! {
    /// Which fragments exclude each other, and whether they enter in primitive order.
    Interlock {
        PixelOrdered => "pixel_ordered",
        PixelUnordered => "pixel_unordered",
        SampleOrdered => "sample_ordered",
        SampleUnordered => "sample_unordered",
        ShadingRateOrdered => "shading_rate_ordered",
        ShadingRateUnordered => "shading_rate_unordered",
    }
}

named_enum! {
    /// Which compute invocations form a quad.
    DerivativeGroup {
        Quads => "quads",
        Linear => "linear",
    }
}

//! Vulkan's chapter "Built-In Variables", with a row for each built-in. Their types are the IR's.

use spirv::ExecutionMode::{self, OutputLinesEXT, OutputPoints, OutputTrianglesEXT};
use spv2ir_ir::Stage::*;
use spv2ir_ir::{BuiltIn, Stage};

use self::Flow::*;

/// The number that ends a VUID.
pub type Number = u16;

/// Which way a built-in passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    In,
    Out,
    Either,
}

/// In these stages a built-in passes this way.
pub type StageFlow = (&'static [Stage], Flow, Number);

/// What else a built-in asks for.
#[derive(Clone, Copy)]
pub enum Extra {
    None,
    /// An entry point that uses it has the mode DepthReplacing.
    ReplacesDepth(Number),
    /// It is decorated Patch.
    Patch,
    /// It is decorated PerViewNV.
    PerView(Number),
    /// A mesh shader has one for each primitive. The first rule asks for PerPrimitiveEXT. The second
    /// gives its type there, and the two after that the length of its array and of its block's.
    PerPrimitive(Number, Number),
    /// It lists the vertices of each primitive that this mode makes. The rules ask for the mode,
    /// and for the length.
    Indices(ExecutionMode, Number, Number),
}

#[derive(Clone, Copy)]
pub struct Row {
    /// The only stages that may use it, unless all may.
    pub stages: Option<(&'static [Stage], Number)>,
    /// The way that it passes in some stages.
    pub exceptions: &'static [StageFlow],
    /// The ways that it may pass at all.
    pub flow: (Flow, Number),
    pub ty: Number,
    pub extra: Extra,
}

/// Most built-ins have three rules in a row: stages, storage class and type.
const fn row(stages: &'static [Stage], flow: Flow, first: Number) -> Row {
    let (flow, ty) = ((flow, first + 1), first + 2);
    Row { stages: Some((stages, first)), exceptions: &[], flow, ty, extra: Extra::None }
}

/// An input of every stage has only the last two.
const fn anywhere(first: Number) -> Row {
    Row { stages: None, ..row(&[], In, first - 1) }
}

/// One that some stages read and others write. `flow` is the rule that another class breaks.
const fn passed(
    stages: (&'static [Stage], Number),
    exceptions: &'static [StageFlow],
    flow: Number,
    ty: Number,
) -> Row {
    Row { stages: Some(stages), exceptions, flow: (Either, flow), ty, extra: Extra::None }
}

const fn per_view(first: Number) -> Row {
    Row { ty: first + 3, ..row(&[Mesh], Out, first) }.with(Extra::PerView(first + 2))
}

const fn indices(mode: ExecutionMode, first: Number) -> Row {
    Row { flow: (Out, first + 2), ty: first + 3, ..row(&[Mesh], Out, first) }.with(Extra::Indices(
        mode,
        first + 1,
        first + 5,
    ))
}

impl Row {
    const fn with(self, extra: Extra) -> Self {
        Self { extra, ..self }
    }
}

const WORKGROUPS: &[Stage] = &[Compute, Task, Mesh];
const TESSELLATION: &[Stage] = &[TessControl, TessEval];
const FIRST: &[Stage] = &[Vertex, Mesh];
const VERTICES: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh];
const LAST: &[Stage] = &[Vertex, TessEval, Geometry, Mesh];
const LAYERED: &[Stage] = &[Vertex, TessEval, Geometry, Mesh, Fragment];
const GRAPHICS: &[Stage] = &[Vertex, TessControl, TessEval, Geometry, Mesh, Fragment];
/// Vulkan names fewer stages for `ViewIndex`, but spirv-val refuses only a compute shader.
const VIEWS: &[Stage] = &[
    Vertex,
    TessControl,
    TessEval,
    Geometry,
    Task,
    Mesh,
    Fragment,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
];
const HITS: &[Stage] = &[AnyHit, ClosestHit];
const OBJECTS: &[Stage] = &[Intersection, AnyHit, ClosestHit];
const TRACED: &[Stage] = &[Intersection, AnyHit, ClosestHit, Miss];
pub const RAYS: &[Stage] = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
const GIVEN_PRIMITIVE: &[Stage] =
    &[TessControl, TessEval, Fragment, Intersection, AnyHit, ClosestHit];
const PRIMITIVES: &[Stage] =
    &[TessControl, TessEval, Fragment, Intersection, AnyHit, ClosestHit, Geometry, Mesh];

/// What Vulkan says of a built-in.
pub enum Listing {
    Row(Row),
    /// It has no rules here.
    Free,
    /// Vulkan does not have it.
    Absent,
}

#[rustfmt::skip]
pub fn listing(builtin: BuiltIn) -> Listing {
    use BuiltIn::*;
    use Extra::*;
    Listing::Row(match builtin {
        BaryCoord => row(&[Fragment], In, 4154),
        BaryCoordNoPersp => row(&[Fragment], In, 4160),
        BaryCoordNoPerspAmd => row(&[Fragment], In, 4157),
        BaryCoordNoPerspCentroidAmd => row(&[Fragment], In, 4163),
        BaryCoordNoPerspSampleAmd => row(&[Fragment], In, 4166),
        BaryCoordPullModelAmd => row(&[Fragment], In, 4169),
        BaryCoordSmoothAmd => row(&[Fragment], In, 4172),
        BaryCoordSmoothCentroidAmd => row(&[Fragment], In, 4175),
        BaryCoordSmoothSampleAmd => row(&[Fragment], In, 4178),
        BaseInstance => row(&[Vertex], In, 4181),
        BaseVertex => row(&[Vertex], In, 4184),
        ClipDistance => passed((GRAPHICS, 4187), &[(FIRST, Out, 4188), (&[Fragment], In, 4189)], 4190, 4191),
        ClipDistancePerView => per_view(4192),
        CoreCountArm => anywhere(7595),
        CoreIdArm => anywhere(7599),
        CoreMaxIdArm => anywhere(7597),
        CullDistance => passed((GRAPHICS, 4196), &[(FIRST, Out, 4197), (&[Fragment], In, 4198)], 4199, 4200),
        CullDistancePerView => per_view(4201),
        CullMask => row(TRACED, In, 6735),
        CullPrimitive => row(&[Mesh], Out, 7034).with(PerPrimitive(7038, 10588)),
        CurrentRayTime => row(TRACED, In, 4942),
        DeviceIndex => anywhere(4205),
        DrawIndex => row(&[Vertex, Task, Mesh], In, 4207),
        FragCoord => row(&[Fragment], In, 4210),
        FragDepth => row(&[Fragment], Out, 4213).with(ReplacesDepth(4216)),
        FragInvocationCount => row(&[Fragment], In, 4217),
        FragSize => row(&[Fragment], In, 4220),
        FragStencilRef => row(&[Fragment], Out, 4223),
        FrontFacing => row(&[Fragment], In, 4229),
        FullyCovered => row(&[Fragment], In, 4232),
        GlobalInvocationId => row(WORKGROUPS, In, 4236),
        HelperInvocation => row(&[Fragment], In, 4239),
        HitKind => row(HITS, In, 4242),
        HitT => row(HITS, In, 4245),
        HitTriangleVertexPositions => row(HITS, In, 8747),
        IncomingRayFlags => row(TRACED, In, 4248),
        InstanceCustomIndex => row(OBJECTS, In, 4251),
        InstanceId => row(OBJECTS, In, 4254),
        InstanceIndex => row(&[Vertex], In, 4263),
        InvocationId => row(&[TessControl, Geometry], In, 4257),
        LaunchId => row(RAYS, In, 4266),
        LaunchSize => row(RAYS, In, 4269),
        Layer => passed((LAYERED, 4272), &[(LAST, Out, 4274), (&[Fragment], In, 4275)], 4274, 4276).with(PerPrimitive(7039, 10592)),
        LayerPerView => per_view(4277),
        LocalInvocationId => row(WORKGROUPS, In, 4281),
        LocalInvocationIndex => row(WORKGROUPS, In, 4284),
        MeshViewCount => row(&[Task, Mesh], In, 4287),
        MeshViewIndices => row(&[Task, Mesh], In, 4290),
        NumSubgroups => row(WORKGROUPS, In, 4293),
        NumWorkgroups => row(WORKGROUPS, In, 4296),
        ObjectRayDirection => row(OBJECTS, In, 4299),
        ObjectRayOrigin => row(OBJECTS, In, 4302),
        ObjectToWorld => row(OBJECTS, In, 4305),
        PatchVertices => row(TESSELLATION, In, 4308),
        PointCoord => row(&[Fragment], In, 4311),
        PointSize => passed((VERTICES, 4314), &[(FIRST, Out, 4315)], 4316, 4317),
        Position => passed((VERTICES, 4318), &[(FIRST, Out, 4319)], 4320, 4321),
        PositionPerView => passed((VERTICES, 4322), &[(FIRST, Out, 4323)], 4324, 4325),
        PrimitiveCount => row(&[Mesh], Out, 4327),
        PrimitiveId => passed((PRIMITIVES, 4330), &[(GIVEN_PRIMITIVE, In, 4334), (&[Mesh], Out, 4336)], 4335, 4337).with(PerPrimitive(7040, 10595)),
        PrimitiveIndices => row(&[Mesh], Out, 4338),
        PrimitiveLineIndices => indices(OutputLinesEXT, 7047),
        PrimitivePointIndices => indices(OutputPoints, 7041),
        PrimitiveShadingRate => row(&[Vertex, Geometry, Mesh], Out, 4484).with(PerPrimitive(7059, 10598)),
        PrimitiveTriangleIndices => indices(OutputTrianglesEXT, 7053),
        RayGeometryIndex => row(OBJECTS, In, 4345),
        RayTmax => row(TRACED, In, 4348),
        RayTmin => row(TRACED, In, 4351),
        SampleId => row(&[Fragment], In, 4354),
        SampleMask => row(&[Fragment], Either, 4357),
        SamplePosition => row(&[Fragment], In, 4360),
        ShadingRate => row(&[Fragment], In, 4490),
        SmCount => anywhere(4363),
        SmId => anywhere(4365),
        SubgroupEqMask => anywhere(4370),
        SubgroupGeMask => anywhere(4372),
        SubgroupGtMask => anywhere(4374),
        SubgroupId => row(WORKGROUPS, In, 4367),
        SubgroupLeMask => anywhere(4376),
        SubgroupLocalInvocationId => anywhere(4380),
        SubgroupLtMask => anywhere(4378),
        SubgroupSize => anywhere(4382),
        TaskCount => row(&[Task], Out, 4384),
        TessCoord => row(&[TessEval], In, 4387),
        TessLevelInner => passed((TESSELLATION, 4394), &[(&[TessControl], Out, 4395), (&[TessEval], In, 4396)], 4395, 4397).with(Patch),
        TessLevelOuter => passed((TESSELLATION, 4390), &[(&[TessControl], Out, 4391), (&[TessEval], In, 4392)], 4391, 4393).with(Patch),
        VertexIndex => row(&[Vertex], In, 4398),
        ViewIndex => row(VIEWS, In, 4401),
        ViewportIndex => passed((LAYERED, 4404), &[(LAST, Out, 4406), (&[Fragment], In, 4407)], 4406, 4408).with(PerPrimitive(7060, 10601)),
        ViewportMask => row(LAST, Out, 4409),
        ViewportMaskPerView => row(VERTICES, Out, 4412),
        WarpId => anywhere(4420),
        WarpIdArm => anywhere(7603),
        WarpMaxIdArm => anywhere(7601),
        WarpsPerSm => anywhere(4418),
        WorkgroupId => row(WORKGROUPS, In, 4422),
        WorkgroupSize => row(WORKGROUPS, In, 4425),
        WorldRayDirection => row(TRACED, In, 4428),
        WorldRayOrigin => row(TRACED, In, 4431),
        WorldToObject => row(OBJECTS, In, 4434),
        SamplerHeap | ResourceHeap | SecondaryPosition | SecondaryViewportMask => return Listing::Free,
        _ => return Listing::Absent,
    })
}

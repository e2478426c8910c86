//! The type of each built-in.

use std::fmt;

use crate::{BuiltIn, Environment, Scalar, Type, Types};

/// How many scalars or vectors a built-in has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One.
    One,
    /// An array of this length.
    Array(u32),
    /// A matrix of this many columns.
    Matrix(u32),
    /// This many nested arrays, whose lengths the shader picks within its device's limits.
    Open(u8),
    /// None: it is a descriptor heap.
    Heap,
}

/// The type of a built-in, for one vertex or primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltInType {
    /// The scalar or vector that it is, or is made of.
    pub element: Type,
    /// How many of those it has.
    pub shape: Shape,
    /// Whether an integer of any width will do.
    pub is_any_width: bool,
    /// Whether some stage has an array of it, with one for each vertex or primitive.
    pub may_be_arrayed: bool,
}

impl BuiltInType {
    /// The table.
    #[inline]
    pub fn of(builtin: BuiltIn, environment: Environment) -> Self {
        use BuiltIn::*;
        use Shape::*;
        let float = |count| Type::vector(Scalar::F32, count);
        let int = |count| Type::vector(Scalar::I32, count);
        let single = |element, shape| (element, shape, false);
        let arrayed = |element, shape| (element, shape, true);
        let (element, shape, may_be_arrayed) = match builtin {
            Position | SecondaryPosition => arrayed(float(4), One),
            PointSize => arrayed(float(1), One),
            ClipDistance | CullDistance => arrayed(float(1), Open(1)),
            PositionPerView => arrayed(float(4), Open(1)),
            ClipDistancePerView | CullDistancePerView => arrayed(float(1), Open(2)),
            PrimitiveId | Layer | ViewportIndex | PrimitiveShadingRate | PrimitivePointIndices => {
                arrayed(int(1), One)
            }
            PrimitiveLineIndices => arrayed(int(2), One),
            PrimitiveTriangleIndices => arrayed(int(3), One),
            CullPrimitive => arrayed(Type::BOOL, One),
            ViewportMask | SecondaryViewportMask | LayerPerView => arrayed(int(1), Open(1)),
            // A mesh shader has an array of masks for each view.
            ViewportMaskPerView => arrayed(int(1), Open(2)),

            FrontFacing | HelperInvocation | FullyCovered => single(Type::BOOL, One),
            FragDepth | RayTmin | RayTmax | HitT | CurrentRayTime => single(float(1), One),
            PointCoord | SamplePosition => single(float(2), One),
            BaryCoordNoPerspAmd | BaryCoordNoPerspCentroidAmd | BaryCoordNoPerspSampleAmd => {
                single(float(2), One)
            }
            BaryCoordSmoothAmd | BaryCoordSmoothCentroidAmd | BaryCoordSmoothSampleAmd => {
                single(float(2), One)
            }
            TessCoord | BaryCoord | BaryCoordNoPersp | BaryCoordPullModelAmd => {
                single(float(3), One)
            }
            WorldRayOrigin | WorldRayDirection | ObjectRayOrigin | ObjectRayDirection => {
                single(float(3), One)
            }
            FragCoord => single(float(4), One),
            TessLevelOuter => single(float(1), Array(4)),
            TessLevelInner => single(float(1), Array(2)),
            HitTriangleVertexPositions => single(float(3), Array(3)),
            ObjectToWorld | WorldToObject => single(float(3), Matrix(4)),

            VertexId | InstanceId | VertexIndex | InstanceIndex | BaseVertex | BaseInstance
            | DrawIndex | DeviceIndex | ViewIndex | InvocationId | PatchVertices => {
                single(int(1), One)
            }
            SampleId | ShadingRate | FragStencilRef | FragInvocationCount => single(int(1), One),
            LocalInvocationIndex | GlobalLinearId | WorkDim => single(int(1), One),
            SubgroupSize | SubgroupMaxSize | SubgroupId | SubgroupLocalInvocationId => {
                single(int(1), One)
            }
            NumSubgroups | NumEnqueuedSubgroups => single(int(1), One),
            TaskCount | PrimitiveCount | MeshViewCount => single(int(1), One),
            InstanceCustomIndex | HitKind | IncomingRayFlags | RayGeometryIndex | CullMask => {
                single(int(1), One)
            }
            CoreIdArm | CoreCountArm | CoreMaxIdArm | WarpIdArm | WarpMaxIdArm | WarpsPerSm
            | SmCount | WarpId | SmId => single(int(1), One),
            FragSize => single(int(2), One),
            NumWorkgroups | WorkgroupSize | WorkgroupId | LocalInvocationId
            | GlobalInvocationId => single(int(3), One),
            GlobalSize | GlobalOffset | EnqueuedWorkgroupSize | LaunchId | LaunchSize => {
                single(int(3), One)
            }
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                single(int(4), One)
            }
            SampleMask | PrimitiveIndices | MeshViewIndices => single(int(1), Open(1)),
            SamplerHeap | ResourceHeap => single(int(1), Heap),
        };
        // A kernel has `size_t` where a shader has 32 bits.
        let is_any_width = environment.is_kernel() || builtin == FragStencilRef;
        Self { element, shape, is_any_width, may_be_arrayed }
    }

    #[inline]
    fn has_kind(self, ty: Type) -> bool {
        ty.element() == self.element.element()
            || self.is_any_width && ty.is_int() && self.element.is_int()
    }

    /// Whether a scalar or vector that starts at this component lies within an element.
    #[inline]
    pub fn covers(self, ty: Type, component: u32) -> bool {
        self.shape != Shape::Heap
            && self.has_kind(ty)
            && ty.count().saturating_add(component) <= self.element.count()
    }

    /// Whether a type is of this kind and no larger. Compilers ship a scalar `SampleMask`.
    #[inline]
    pub fn holds(self, types: &Types, mut ty: Type) -> bool {
        let (depth, most) = match self.shape {
            Shape::One | Shape::Heap => (0, 0),
            Shape::Array(length) | Shape::Matrix(length) => (1, length),
            Shape::Open(depth) => (depth, u32::MAX),
        };
        for _ in 0..depth {
            let is_open = || types.kind(ty).open_sizes().next().is_some() && types.is_aggregate(ty);
            if types.child_count(ty).map_or_else(is_open, |length| length <= most) {
                ty = types.element(ty).unwrap_or(ty);
            }
        }
        self.covers(ty, 0)
    }
}

impl fmt::Display for BuiltInType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scalar = self.element.element().unwrap_or(Scalar::I32);
        let element = match (self.is_any_width && scalar.is_int(), self.element.count()) {
            (true, 1) => "an integer".into(),
            (true, count) => format!("a vector of {count} integers"),
            (false, 1) => scalar.to_string(),
            (false, count) => format!("{scalar}x{count}"),
        };
        match self.shape {
            Shape::One => f.write_str(&element),
            Shape::Array(length) => write!(f, "an array of {length} {element}"),
            Shape::Matrix(columns) => write!(f, "a matrix of {columns} {element}"),
            Shape::Open(1) => write!(f, "an array of {element}"),
            Shape::Open(_) => write!(f, "an array of arrays of {element}"),
            Shape::Heap => f.write_str("a descriptor heap"),
        }
    }
}

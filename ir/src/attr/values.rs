//! The types that exist to be the value of an attribute.

use std::fmt;

use crate::vocabulary::Word;

named_flags! {
    /// The roles of optional operands. An instruction holds them in this order.
    Roles: u32 {
        /// What the coordinate and the depth reference are divided by.
        PROJECTOR = 0,
        /// The depth reference.
        COMPARE = 1,
        /// The component to gather.
        COMPONENT = 2,
        /// What is added to the implicit level of detail.
        BIAS = 3,
        /// The level of detail.
        LOD = 4,
        /// The derivative of the coordinate along x.
        DDX = 5,
        /// The derivative of the coordinate along y.
        DDY = 6,
        /// What is added to the texel's position.
        OFFSET = 7,
        /// An x and a y offset for each of the four gathered texels.
        OFFSETS = 8,
        /// The sample of a multisampled image.
        SAMPLE = 9,
        /// The least level of detail.
        MIN_LOD = 10,
        /// The ballot of the invocations in the same partition.
        PARTITION = 11,
        /// What a task shader hands to its mesh shaders.
        PAYLOAD = 12,
        /// The time of a ray, for motion blur.
        TIME = 13,
        /// A value by which to group invocations.
        HINT = 14,
        /// How many low bits of the hint count.
        HINT_BITS = 15,
        /// The kind of a hit in a box, as `report_intersection` takes it.
        HIT_KIND = 16,
        /// The view, for an output that has a location and a value for each view.
        VIEW = 17,
    }
}

/// Up to 16 component indices, each below 16.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes {
    count: u8,
    /// Four bits a lane. Bytes keep an [`Attr`] small, where a `u64` would align it to eight.
    packed: [u8; 8],
}

impl Lanes {
    /// The first 16 of `lanes`, each modulo 16.
    #[inline]
    pub fn new(lanes: impl IntoIterator<Item = u32>) -> Self {
        let (mut count, mut packed) = (0, 0);
        for lane in lanes.into_iter().take(16) {
            packed |= u64::from(lane & 15) << (4 * count);
            count += 1;
        }
        Self { count, packed: packed.to_le_bytes() }
    }

    /// Whether each index is below `count`, which is from 1 to 16.
    #[inline]
    pub(crate) fn are_below(self, count: u32) -> bool {
        const ONES: u64 = u64::MAX / 0xff;
        // With a byte for each lane, one that is too large carries into the byte's upper half.
        let carries =
            |lanes: u64| ((lanes & (ONES * 15)) + ONES * u64::from(16 - count)) & (ONES * 16);
        let packed = u64::from_le_bytes(self.packed);
        carries(packed) | carries(packed >> 4) == 0
    }

    /// The indices, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> + Clone {
        let packed = u64::from_le_bytes(self.packed);
        (0..self.count).map(move |position| (packed >> (4 * position)) as u32 & 15)
    }
}

/// `xyzw` where that serves, or else `s` and a hexadecimal digit a lane.
impl fmt::Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.iter().all(|lane| lane < 4) {
            return self
                .iter()
                .try_for_each(|lane| f.write_str(["x", "y", "z", "w"][lane as usize]));
        }
        f.write_str("s")?;
        self.iter().try_for_each(|lane| write!(f, "{lane:x}"))
    }
}

impl Word for Lanes {
    fn parse(word: &str) -> Option<Self> {
        let lanes: Option<Vec<u32>> = match word.strip_prefix('s') {
            Some(digits) => digits.chars().map(|digit| digit.to_digit(16)).collect(),
            None => word.chars().map(|letter| Some("xyzw".find(letter)? as u32)).collect(),
        };
        lanes.filter(|lanes| lanes.len() <= 16).map(Self::new)
    }
}

registry_enum! {
    /// A rounding direction.
    Rounding {
        NearestEven = 0 => "nearest_even",
        TowardZero = 1 => "toward_zero",
        Up = 2 => "up",
        Down = 3 => "down",
    }
}

named_flags! {
    /// What a float op may assume or do.
    FastMath: u32 {
        /// No operand or result is NaN.
        NO_NAN = 0,
        /// No operand or result is infinite.
        NO_INF = 1,
        /// The sign of a zero does not matter.
        NO_SIGNED_ZERO = 2,
        /// A division may multiply by the reciprocal.
        RECIPROCAL = 3,
        /// It may be fused with another op.
        CONTRACT = 4,
        /// It may be regrouped with other ops.
        REASSOCIATE = 5,
        /// It may be rewritten by the rules of real numbers.
        TRANSFORM = 6,
    }
}

named_enum! {
    /// Which earlier invocations a scan covers.
    Scan {
        /// Those before it, and itself.
        Inclusive => "inclusive",
        /// Those before it.
        Exclusive => "exclusive",
    }
}

named_flags! {
    /// What the source asks of a construct.
    Hints: u32 {
        /// Run both sides and select.
        FLATTEN = 0,
        /// Keep the branch.
        DONT_FLATTEN = 1,
        /// Unroll the loop.
        UNROLL = 2,
        /// Keep the loop.
        DONT_UNROLL = 3,
        /// No iteration depends on another.
        INDEPENDENT = 4,
    }
}

registry_enum! {
    /// One of a ray query's two intersections.
    Hit {
        Candidate = 0 => "candidate",
        Committed = 1 => "committed",
    }
}

named_enum! {
    /// Something that a ray query or a hit object knows.
    RayProperty {
        Flags => "flags",
        TMin => "t_min",
        /// The distance to the intersection.
        T => "t",
        Time => "time",
        WorldOrigin => "world_origin",
        WorldDirection => "world_direction",
        ObjectOrigin => "object_origin",
        ObjectDirection => "object_direction",
        ObjectToWorld => "object_to_world",
        WorldToObject => "world_to_object",
        IntersectionType => "intersection_type",
        HitKind => "hit_kind",
        InstanceCustomIndex => "instance_custom_index",
        InstanceId => "instance_id",
        /// The instance's offset in the shader binding table.
        RecordOffset => "record_offset",
        /// The hit's index in the shader binding table.
        RecordIndex => "record_index",
        /// The address of the hit's shader record.
        RecordAddress => "record_address",
        GeometryIndex => "geometry_index",
        PrimitiveIndex => "primitive_index",
        Barycentrics => "barycentrics",
        FrontFace => "front_face",
        AabbOpaque => "aabb_opaque",
        VertexPositions => "vertex_positions",
        IsEmpty => "is_empty",
        IsHit => "is_hit",
        IsMiss => "is_miss",
    }
}

impl RayProperty {
    /// The type of its values, and how many there are: a matrix gives its columns.
    pub const fn values(self) -> (crate::Type, usize) {
        use crate::{Scalar, Type};
        use RayProperty::*;
        let point = Type::vector(Scalar::F32, 3);
        match self {
            TMin | T | Time => (Type::F32, 1),
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection => (point, 1),
            ObjectToWorld | WorldToObject => (point, 4),
            VertexPositions => (point, 3),
            Barycentrics => (Type::vector(Scalar::F32, 2), 1),
            RecordAddress => (Type::vector(Scalar::I32, 2), 1),
            FrontFace | AabbOpaque | IsEmpty | IsHit | IsMiss => (Type::BOOL, 1),
            Flags | IntersectionType | HitKind | InstanceCustomIndex | InstanceId
            | RecordOffset | RecordIndex | GeometryIndex | PrimitiveIndex => (Type::I32, 1),
        }
    }
}

registry_enum! {
    /// How a cooperative matrix lies in memory.
    MatrixOrder {
        RowMajor = 0 => "row_major",
        ColumnMajor = 1 => "column_major",
    }
}

registry_enum! {
    /// Which components of a cooperative matrix are combined.
    MatrixReduction {
        /// Those of each row. The result has as many rows.
        Row = 1 => "row",
        /// Those of each column. The result has as many columns.
        Column = 2 => "column",
        /// All of them. The result has any size.
        Whole = 3 => "whole",
        /// Those of each block of two by two. The result has half the rows and half the columns.
        Quad = 4 => "quad",
    }
}

named_flags! {
    /// How a cooperative matrix product treats integers.
    MatrixOperands: u32 {
        /// A's components are signed.
        A_SIGNED = 0,
        /// B's components are signed.
        B_SIGNED = 1,
        /// C's components are signed.
        C_SIGNED = 2,
        /// The result's components are signed.
        RESULT_SIGNED = 3,
        /// The sum with C saturates.
        SATURATING = 4,
    }
}

#[cfg(test)]
mod tests {
    use super::Lanes;

    #[test]
    fn a_lane_in_any_place_is_compared_with_the_count() {
        for (place, lane) in (0..16).flat_map(|place| (0..16).map(move |lane| (place, lane))) {
            let lanes = Lanes::new((0..16).map(|it| if it == place { lane } else { 0 }));
            (1..=16).for_each(|count| assert_eq!(lanes.are_below(count), lane < count));
        }
    }
}

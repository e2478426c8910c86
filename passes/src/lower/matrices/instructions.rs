//! Matrix instructions as data, and those of NVIDIA's and AMD's GPUs.

use spv2ir_ir::{InstRef, Tile};

/// An instruction that computes `a * b + c` across a subgroup. One on integers takes either sign
/// for each factor. In JSON it is a list of its three [`Tile`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "[String; 3]", into = "[String; 3]"))]
pub struct MatrixInstruction([Tile; 3]);

impl MatrixInstruction {
    /// The one with these tiles for `a`, `b` and `c`, if they [fit together](Tile::multiply).
    pub fn new(tiles: [Tile; 3]) -> Option<Self> {
        Tile::multiply(tiles).then_some(Self(tiles))
    }

    /// The one that a `tile_mul_add` stands for.
    pub fn of(inst: InstRef<'_>) -> Option<Self> {
        Self::new([inst.a_tile()?, inst.b_tile()?, inst.c_tile()?])
    }

    /// The tiles of `a`, `b` and `c`.
    pub fn tiles(self) -> [Tile; 3] {
        self.0
    }

    /// The size of the subgroups that run it.
    pub fn subgroup_size(self) -> u32 {
        self.0[2].lane_mask() + 1
    }
}

impl TryFrom<[String; 3]> for MatrixInstruction {
    type Error = String;

    fn try_from(texts: [String; 3]) -> Result<Self, String> {
        let [a, b, c] = texts.map(|it| it.parse().map_err(|error| format!("{it:?}: {error}")));
        Self::new([a?, b?, c?]).ok_or_else(|| "the tiles' sizes, types and lanes must agree".into())
    }
}

impl From<MatrixInstruction> for [String; 3] {
    fn from(instruction: MatrixInstruction) -> Self {
        instruction.0.map(|tile| tile.to_string())
    }
}

/// The matrix instructions of a generation of GPUs, in subgroups of 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MatrixUnit {
    /// NVIDIA's `mma.sync` from Turing on: `f16` at 16x8x8.
    Sm75,
    /// NVIDIA's `mma.sync` from Ampere on: `f16` and `bf16` at 16x8x16 and 16x8x8, and 8-bit
    /// integers at 16x8x32 and 16x8x16.
    Sm80,
    /// AMD's `v_wmma` of RDNA 3: `f16`, `bf16` and 8-bit integers at 16x16x16.
    Gfx11,
}

/// The bits of the tiles of `a`, `b` and `c`.
type Shape = [&'static str; 3];

// From "Matrix Fragments for mma" in the PTX ISA, whose `groupID` is `l2l3l4`.
const M16N8: &str = "l2l3l4i1_i0l0l1";
const M16N8K8: Shape = [M16N8, "i0l0l1_l2l3l4", M16N8];
const M16N8K16: Shape = ["l2l3l4i1_i0l0l1i2", "i0l0l1i1_l2l3l4", M16N8];
const M16N8K16_BYTES: Shape = ["l2l3l4i2_i0i1l0l1", "i0i1l0l1_l2l3l4", M16N8];
const M16N8K32_BYTES: Shape = ["l2l3l4i2_i0i1l0l1i3", "i0i1l0l1i2_l2l3l4", M16N8];
// Each half of a wave holds all of `a` and of `b`.
const WMMA: Shape = ["l0l1l2l3_i0i1i2i3", "i0i1i2i3_l0l1l2l3", "l4i0i1i2_l0l1l2l3"];

/// The types of the factors and of the sum.
type Types = (&'static str, &'static str);

const HALVES: &[Types] = &[("f16", "f32"), ("f16", "f16")];
const FLOATS: &[Types] = &[("f16", "f32"), ("f16", "f16"), ("bf16", "f32")];
const BYTES: &[Types] = &[("i8", "i32")];

impl MatrixUnit {
    /// Every one.
    pub const ALL: [Self; 3] = [Self::Sm75, Self::Sm80, Self::Gfx11];

    /// The word for it on the command line.
    pub fn name(self) -> &'static str {
        ["sm_75", "sm_80", "gfx11"][self as usize]
    }

    /// Its instructions, the best first.
    pub fn instructions(self) -> Vec<MatrixInstruction> {
        let table: &[(Shape, &[Types])] = match self {
            Self::Sm75 => &[(M16N8K8, HALVES)],
            Self::Sm80 => &[
                (M16N8K16, FLOATS),
                (M16N8K8, FLOATS),
                (M16N8K32_BYTES, BYTES),
                (M16N8K16_BYTES, BYTES),
            ],
            Self::Gfx11 => &[(WMMA, FLOATS), (WMMA, BYTES)],
        };
        let rows = table.iter().flat_map(|&(shape, types)| types.iter().map(move |it| (shape, it)));
        let texts = rows.map(|([a, b, c], (factor, sum))| {
            [format!("{factor}_{a}"), format!("{factor}_{b}"), format!("{sum}_{c}")]
        });
        texts.filter_map(|it| it.try_into().ok()).collect()
    }
}

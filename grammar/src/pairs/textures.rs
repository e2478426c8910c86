//! Sampling, reading and querying images.

use spirv::{ImageOperands, Op as Spv};
use spv2ir_ir::{Op, Roles};

/// An op that gives a texel, in one of its forms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TexelRead {
    /// How it finds the texel.
    pub op: Op,
    /// The optional operands of the op that the opcode always has.
    pub fixed: Roles,
    /// Whether it also gives a residency code.
    pub is_sparse: bool,
}

/// The opcodes that take an image, a coordinate and image operands, and give a texel.
pub const TEXEL_READS: &[(Spv, TexelRead)] = {
    const fn dense(op: Op, fixed: Roles) -> TexelRead {
        TexelRead { op, fixed, is_sparse: false }
    }
    const fn sparse(op: Op, fixed: Roles) -> TexelRead {
        TexelRead { op, fixed, is_sparse: true }
    }
    let (plain, compare, project) = (Roles::empty(), Roles::COMPARE, Roles::PROJECTOR);
    &[
        (Spv::ImageSampleImplicitLod, dense(Op::TexSample, plain)),
        (Spv::ImageSampleExplicitLod, dense(Op::TexSampleLod, plain)),
        (Spv::ImageSampleDrefImplicitLod, dense(Op::TexSample, compare)),
        (Spv::ImageSampleDrefExplicitLod, dense(Op::TexSampleLod, compare)),
        (Spv::ImageSampleProjImplicitLod, dense(Op::TexSample, project)),
        (Spv::ImageSampleProjExplicitLod, dense(Op::TexSampleLod, project)),
        (Spv::ImageSampleProjDrefImplicitLod, dense(Op::TexSample, project.union(compare))),
        (Spv::ImageSampleProjDrefExplicitLod, dense(Op::TexSampleLod, project.union(compare))),
        (Spv::ImageGather, dense(Op::TexGather, Roles::COMPONENT)),
        (Spv::ImageDrefGather, dense(Op::TexGather, compare)),
        (Spv::ImageFetch, dense(Op::TexFetch, plain)),
        (Spv::ImageRead, dense(Op::ImageLoad, plain)),
        (Spv::ImageSparseSampleImplicitLod, sparse(Op::TexSample, plain)),
        (Spv::ImageSparseSampleExplicitLod, sparse(Op::TexSampleLod, plain)),
        (Spv::ImageSparseSampleDrefImplicitLod, sparse(Op::TexSample, compare)),
        (Spv::ImageSparseSampleDrefExplicitLod, sparse(Op::TexSampleLod, compare)),
        (Spv::ImageSparseGather, sparse(Op::TexGather, Roles::COMPONENT)),
        (Spv::ImageSparseDrefGather, sparse(Op::TexGather, compare)),
        (Spv::ImageSparseFetch, sparse(Op::TexFetch, plain)),
        (Spv::ImageSparseRead, sparse(Op::ImageLoad, plain)),
    ]
};

/// The image operands that are values, in the order of their bits.
pub const IMAGE_VALUES: &[(ImageOperands, Roles)] = &[
    (ImageOperands::BIAS, Roles::BIAS),
    (ImageOperands::LOD, Roles::LOD),
    (ImageOperands::GRAD, Roles::DDX),
    (ImageOperands::GRAD, Roles::DDY),
    (ImageOperands::CONST_OFFSET, Roles::OFFSET),
    (ImageOperands::OFFSET, Roles::OFFSET),
    (ImageOperands::CONST_OFFSETS, Roles::OFFSETS),
    (ImageOperands::SAMPLE, Roles::SAMPLE),
    (ImageOperands::MIN_LOD, Roles::MIN_LOD),
];

pairs! {
    /// The opcode takes just the image.
    ImageQueries: Spv => Op {
        ImageQuerySize => ImageSize, ImageQueryLevels => ImageLevels,
        ImageQuerySamples => ImageSamples,
    }
    /// Reads of a compressed multisampled image.
    FragmentFetches: Spv => Op {
        FragmentMaskFetchAMD => FragmentMaskFetch, FragmentFetchAMD => FragmentFetch,
    }
    /// Comparisons of two blocks of texels.
    BlockMatches: Spv => Op {
        ImageBlockMatchSADQCOM => TexBlockMatchSad, ImageBlockMatchSSDQCOM => TexBlockMatchSsd,
    }
}

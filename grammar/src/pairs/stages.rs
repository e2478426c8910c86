//! The instructions that belong to one graphics stage.

use spirv::{GlslStd450Op as Glsl, Op as Spv};
use spv2ir_ir::Op;

pairs! {
    /// The opcode takes the op's operands.
    StageOps: Spv => Op {
        DemoteToHelperInvocation => Demote, IsHelperInvocationEXT => IsHelper,
        BeginInvocationInterlockEXT => BeginInterlock, EndInvocationInterlockEXT => EndInterlock,
        EmitVertex, EndPrimitive,
        SetMeshOutputsEXT => SetMeshOutputs, WritePackedPrimitiveIndices4x8NV => WritePackedIndices,
    }
    /// These end the invocation, and their block.
    Endings: Spv => Op {
        Kill => Discard, TerminateInvocation => Terminate,
        IgnoreIntersectionKHR => IgnoreIntersection, TerminateRayKHR => TerminateRay,
    }
    /// The opcode takes a geometry stream, which the op has as an attribute.
    StreamOps: Spv => Op { EmitStreamVertex => EmitVertex, EndStreamPrimitive => EndPrimitive }
    /// Reads of a tile image, which may name a sample.
    AttachmentReads: Spv => Op {
        ColorAttachmentReadEXT => ReadColor, DepthAttachmentReadEXT => ReadDepth,
        StencilAttachmentReadEXT => ReadStencil,
    }
    /// Differences within a quad.
    Derivatives: Spv => Op {
        DPdx => Ddx, DPdy => Ddy, Fwidth, DPdxFine => DdxFine, DPdyFine => DdyFine, FwidthFine,
        DPdxCoarse => DdxCoarse, DPdyCoarse => DdyCoarse, FwidthCoarse,
    }
    /// An input's value at another place in its fragment.
    Interpolations: Glsl => Op { InterpolateAtCentroid, InterpolateAtSample, InterpolateAtOffset }
}

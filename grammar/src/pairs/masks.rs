//! The bits of masks. [`flags_of`](super::flags_of) reads them, and [`mask_of`](super::mask_of) writes them.

use spirv::{
    FPFastMathMode, FunctionControl, ImageOperands, LoopControl, MemoryAccess, MemorySemantics,
    SelectionControl,
};
use spv2ir_ir::{Access, Attr, FastMath, FunctionFlags, Hints, InstRef, Semantics};

pairs! {
    /// The freedoms of float arithmetic. `Fast` stands for all of them.
    FastMathModes: FPFastMathMode => FastMath {
        NOT_NAN => NO_NAN,
        NOT_INF => NO_INF,
        NSZ => NO_SIGNED_ZERO,
        ALLOW_RECIP => RECIPROCAL,
        ALLOW_CONTRACT => CONTRACT,
        ALLOW_REASSOC => REASSOCIATE,
        ALLOW_TRANSFORM => TRANSFORM,
    }
    /// What a function asks for, or promises.
    FunctionControls: FunctionControl => FunctionFlags {
        INLINE, DONT_INLINE, PURE, CONST, OPT_NONE_EXT => DONT_OPTIMIZE,
    }
    /// Memory semantics, other than the order.
    MemoryKinds: MemorySemantics => Semantics {
        UNIFORM_MEMORY => BUFFER,
        SUBGROUP_MEMORY => SUBGROUP,
        WORKGROUP_MEMORY => WORKGROUP,
        CROSS_WORKGROUP_MEMORY => GLOBAL,
        ATOMIC_COUNTER_MEMORY => ATOMIC_COUNTER,
        IMAGE_MEMORY => IMAGE,
        OUTPUT_MEMORY => OUTPUT,
        MAKE_AVAILABLE,
        MAKE_VISIBLE,
        VOLATILE,
    }
    /// The memory operands that take no parameter.
    MemoryAccesses: MemoryAccess => Access { VOLATILE, NONTEMPORAL, NON_PRIVATE_POINTER => NON_PRIVATE }
    /// The memory operands that take a scope.
    ScopedAccesses: MemoryAccess => Access {
        MAKE_POINTER_AVAILABLE => MAKE_AVAILABLE, MAKE_POINTER_VISIBLE => MAKE_VISIBLE,
    }
    /// As [`MemoryAccesses`], for a texel.
    TexelAccesses: ImageOperands => Access {
        VOLATILE_TEXEL => VOLATILE, NONTEMPORAL, NON_PRIVATE_TEXEL => NON_PRIVATE,
    }
    /// As [`ScopedAccesses`], for a texel.
    ScopedTexelAccesses: ImageOperands => Access {
        MAKE_TEXEL_AVAILABLE => MAKE_AVAILABLE, MAKE_TEXEL_VISIBLE => MAKE_VISIBLE,
    }
    /// The hints of an `if` or a `switch`.
    SelectionHints: SelectionControl => Hints { FLATTEN, DONT_FLATTEN }
    /// The hints of a loop that take no parameter.
    LoopHints: LoopControl => Hints { UNROLL, DONT_UNROLL, DEPENDENCY_INFINITE => INDEPENDENT }
}

/// The orders of memory semantics, the strongest first.
pub const MEMORY_ORDERS: &[(MemorySemantics, Semantics)] = {
    let both_ways = Semantics::ACQUIRE.union(Semantics::RELEASE);
    &[
        (MemorySemantics::SEQUENTIALLY_CONSISTENT, both_ways.union(Semantics::SEQUENTIAL)),
        (MemorySemantics::ACQUIRE_RELEASE, both_ways),
        (MemorySemantics::ACQUIRE, Semantics::ACQUIRE),
        (MemorySemantics::RELEASE, Semantics::RELEASE),
    ]
};

/// A loop control, how to make the attribute that holds its number, and how to read that.
pub type LoopCount = (LoopControl, fn(u32) -> Attr, fn(InstRef<'_>) -> Option<u32>);

/// The hints of a loop that take a number, in the order of their bits.
pub const LOOP_COUNTS: &[LoopCount] = &[
    (LoopControl::DEPENDENCY_LENGTH, Attr::DependencyLength, |it| it.dependency_length()),
    (LoopControl::MIN_ITERATIONS, Attr::MinIterations, |it| it.min_iterations()),
    (LoopControl::MAX_ITERATIONS, Attr::MaxIterations, |it| it.max_iterations()),
    (LoopControl::ITERATION_MULTIPLE, Attr::IterationMultiple, |it| it.iteration_multiple()),
    (LoopControl::PEEL_COUNT, Attr::PeelCount, |it| it.peel_count()),
    (LoopControl::PARTIAL_COUNT, Attr::PartialCount, |it| it.partial_count()),
];

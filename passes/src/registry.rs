//! The table of passes.

use std::fmt;

use spv2ir_ir::{BuiltIn, Module};

use crate::{Error, MemoryOptimizer, MemoryParts, lower};

/// A pass under a name, for a [`Runner`](crate::Runner). `F` is its function or closure.
///
/// ```
/// # use spv2ir_ir::{Environment, Module};
/// # use spv2ir_passes::{Pass, Runner, lower};
/// let subgroup_size = 32;
/// let pass = Pass::new("groups", "Lower group ops", |it| lower::Groups::new(subgroup_size).run(it));
/// Runner::new().run(&mut Module::new(Environment::Shader), pass)?;
/// # Ok::<(), spv2ir_passes::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Pass<F = fn(&mut Module) -> Result<bool, Error>> {
    name: &'static str,
    summary: &'static str,
    pub(crate) run: F,
}

/// One that takes options is listed with its defaults.
const PASSES: &[Pass] = &[
    Pass::new("optimize", "Run the standard optimizations, as -O does", |module| {
        crate::Runner::new().optimize(module)
    }),
    Pass::new("prepare", "Run a driver's whole pipeline, for the GPU of --profile", |module| {
        crate::Prepare::new(&Default::default()).run(module)
    }),
    Pass::new("inline", "Replace calls by their callees, within a budget", |module| {
        crate::inline(module, &Default::default())
    }),
    Pass::new("localize-variables", "Turn private variables into locals", |module| {
        Ok(crate::localize_variables(module))
    }),
    Pass::new("split-variables", "Split aggregate locals into their parts", crate::split_variables),
    Pass::new("promote-variables", "Turn locals into SSA values", |module| {
        Ok(crate::promote_variables(module))
    }),
    Pass::new("propagate-invariance", "Make all that feeds an invariant output exact", |module| {
        Ok(crate::propagate_invariance(module))
    }),
    Pass::new("simplify", "Run the next five passes together, in one walk", |module| {
        Ok(crate::simplify(module))
    }),
    Pass::new("propagate-copies", "Look through ops that only move values", |module| {
        Ok(crate::propagate_copies(module))
    }),
    Pass::new("fold-constants", "Evaluate ops on constants", |module| {
        Ok(crate::fold_constants(module))
    }),
    Pass::new("algebra", "Apply algebraic identities", |module| {
        Ok(crate::simplify_algebra(module))
    }),
    Pass::new("cse", "Merge common subexpressions", |module| {
        Ok(crate::merge_common_subexpressions(module))
    }),
    Pass::new("control-flow", "Decide constant branches, and drop needless constructs", |module| {
        Ok(crate::simplify_control_flow(module))
    }),
    Pass::new("dead-code", "Remove dead code, control flow, variables and functions", |module| {
        Ok(crate::remove_dead_code(module))
    }),
    Pass::new("unroll-loops", "Unroll loops with a small, known trip count", |module| {
        crate::unroll_loops(module, &Default::default())
    }),
    Pass::new("regroup-floats", "Regroup matrix products and common factors", |module| {
        Ok(crate::regroup_floats(module))
    }),
    Pass::new("read-in-place", "Index the source of a local array that is a copy", |module| {
        Ok(crate::read_in_place(module))
    }),
    Pass::new("select-elements", "Index a small local array by selects", |module| {
        Ok(crate::select_elements(module))
    }),
    Pass::new("optimize-memory", "Run the next five passes together, in one walk", |module| {
        Ok(MemoryOptimizer::default().run(module))
    }),
    Pass::new("forward-memory", "Reuse what was stored, loaded or sampled before", |module| {
        Ok(MemoryOptimizer::only(MemoryParts::FORWARD).run(module))
    }),
    Pass::new("dead-stores", "Remove stores that nothing can read", |module| {
        Ok(MemoryOptimizer::only(MemoryParts::DEAD_STORES).run(module))
    }),
    Pass::new("join-accesses", "Join neighbouring loads, and neighbouring stores", |module| {
        Ok(MemoryOptimizer::only(MemoryParts::JOIN).run(module))
    }),
    Pass::new("shrink-loads", "Load only the components that are used", |module| {
        Ok(MemoryOptimizer::only(MemoryParts::SHRINK).run(module))
    }),
    Pass::new("fold-offsets", "Gather the constants of each offset", |module| {
        Ok(MemoryOptimizer::only(MemoryParts::OFFSETS).run(module))
    }),
    Pass::new("move-code", "Reuse, hoist and sink values across constructs", |module| {
        Ok(crate::move_code(module))
    }),
    Pass::new("specialize", "Give the open specialization constants their values", |module| {
        Ok(crate::specialize(module, &Default::default())?.progress)
    }),
    Pass::new("lower-exits", "Leave only plain breaks and continues", crate::lower_exits),
    Pass::new("lower-addresses", "Turn derefs into byte offsets", |module| {
        lower::Addresses::default().run(module)
    }),
    Pass::new("lower-robust-addresses", "The same, with bounds checks", |module| {
        lower::Addresses::robust().run(module)
    }),
    Pass::new("lower-descriptors", "Name resources by set, binding and index", |module| {
        lower::Descriptors::default().run(module)
    }),
    Pass::new(
        "lower-predicated-addresses",
        "Byte offsets, with bounds checks as predicates",
        |module| lower::Addresses::robust().predicated(true).run(module),
    ),
    Pass::new("lower-robust-images", "Check the bounds of texels", |module| {
        lower::RobustImages::default().run(module)
    }),
    Pass::new("lower-tables", "Move constant tables to constant memory", |module| {
        lower::Tables::default().run(module)
    }),
    Pass::new("lower-pointers", "Turn pointers that are values into integers", |module| {
        lower::Pointers::default().run(module)
    }),
    Pass::new("lower-non-uniform", "Loop over the descriptors that a subgroup uses", |module| {
        lower::NonUniform::default().run(module)
    }),
    Pass::new("lower-bindings", "Give descriptors their places in a pipeline layout", |module| {
        lower::Bindings::default().run(module)
    }),
    Pass::new("lower-accesses", "Access memory in whole words, with no predicates", |module| {
        lower::Accesses::new(lower::AccessSizes::WORDS)
            .predicates(lower::Predicates::Clamp)
            .run(module)
    }),
    Pass::new("lower-output-temporaries", "Write each output once, and never read it", |module| {
        lower::OutputTemporaries.run(module)
    }),
    Pass::new("lower-io", "Name inputs and outputs by location and component", |module| {
        lower::Io::default().run(module)
    }),
    Pass::new("lower-io-indices", "The same, with selects for dynamic indices", |module| {
        lower::Io::default().select_indices(true).run(module)
    }),
    Pass::new("lower-io-feedback", "The same, with transform feedback on each store", |module| {
        lower::Io::default().transform_feedback(true).run(module)
    }),
    Pass::new("lower-io-scalars", "Split lowered inputs and outputs into scalars", |module| {
        lower::IoScalars.run(module)
    }),
    Pass::new("lower-io-32-bit", "Pass lowered inputs and outputs in 32 bits", |module| {
        lower::Io32.run(module)
    }),
    Pass::new(
        "lower-distances",
        "Merge lowered clip and cull distances into one array",
        |module| lower::Distances.run(module),
    ),
    Pass::new("lower-barycentrics", "Interpolate lowered inputs with explicit weights", |module| {
        lower::Barycentrics.run(module)
    }),
    Pass::new("lower-system-values", "Turn built-in inputs into system values", |module| {
        lower::SystemValues::default().run(module)
    }),
    Pass::new("lower-alu", "Expand composite ALU ops into basic ones", |module| {
        lower::Alu::default().run(module)
    }),
    Pass::new("lower-scalars", "Split vector ops and phis into scalar ones", |module| {
        lower::Scalars::default().run(module)
    }),
    Pass::new("lower-int64", "Compute 64-bit integers in 32-bit halves", |module| {
        lower::Int64::default().run(module)
    }),
    Pass::new("lower-packed", "Split vectors into pieces of 32 bits", |module| {
        lower::Packed::new(|scalar| 32 / scalar.bits().max(8)).run(module)
    }),
    Pass::new("lower-small-floats", "Hold bf16 and smaller floats in integers", |module| {
        lower::SmallFloats::default().run(module)
    }),
    Pass::new("lower-narrow", "Compute 8- and 16-bit ops in 32 bits", |module| {
        lower::Widen::default().run(module)
    }),
    Pass::new("lower-constant-division", "Divide by integer constants by multiplying", |module| {
        lower::Division::by_constants().run(module)
    }),
    Pass::new("lower-division", "Divide by any integer by multiplying", |module| {
        lower::Division::default().run(module)
    }),
    Pass::new("lower-doubles", "Divide, root and round doubles with fma", |module| {
        lower::Doubles::default().run(module)
    }),
    Pass::new("lower-atomics", "Turn atomics into compare-and-swap loops", |module| {
        lower::Atomics::default().run(module)
    }),
    Pass::new("lower-rounding", "Build directed rounding from rounding to nearest", |module| {
        lower::DirectedRounding::default().run(module)
    }),
    Pass::new("lower-derivatives", "Build derivatives from quad ops", |module| {
        lower::Derivatives::default().run(module)
    }),
    Pass::new("lower-reconvergence", "Keep convergent ops from dropping out of loops", |module| {
        lower::Reconvergence::default().run(module)
    }),
    Pass::new("lower-matrices", "Spread cooperative matrices over the lanes", |module| {
        lower::Matrices::for_module(module, 32)?.run(module)
    }),
    Pass::new("lower-groups", "Build group ops from ballots and shuffles", |module| {
        lower::Groups::for_module(module, 32)?.global_offset(true).run(module)
    }),
    Pass::new("lower-workgroup-zeroing", "Zero workgroup variables with code", |module| {
        let groups = lower::Groups::new(32).keep(lower::Groups::ops());
        groups.keep_built_ins(BuiltIn::ALL.iter().copied()).run(module)
    }),
    Pass::new("lower-demote", "Drop fragments with terminate alone", |module| {
        lower::Helpers::only_terminate().run(module)
    }),
    Pass::new("lower-terminate", "Drop fragments with demote alone", |module| {
        lower::Helpers::only_demote().run(module)
    }),
    Pass::new("lower-is-helper", "Track demotion in a variable", |module| {
        lower::Helpers::default().without_is_helper().run(module)
    }),
    Pass::new("fuse-fma", "Fuse products into the sums that use them", |module| {
        lower::Fuse::default().run(module)
    }),
    Pass::new("lower-textures", "Fold projectors and exact offsets into coordinates", |module| {
        lower::Textures::default().run(module)
    }),
    Pass::new("lower-gradients", "Turn a sample's derivatives into a level of detail", |module| {
        lower::Gradients::default().run(module)
    }),
    Pass::new(
        "lower-cubes",
        "Turn a cube into six layers, and a direction into a face",
        |module| lower::Cubes.run(module),
    ),
    Pass::new(
        "lower-1d-images",
        "Turn a 1D image into a 2D one that is one texel high",
        |module| lower::Images1d.run(module),
    ),
    Pass::new("lower-image-sizes", "Compute the sizes of levels and of cube arrays", |module| {
        lower::ImageSizes::default().run(module)
    }),
    Pass::new("lower-input-attachments", "Read input attachments as textures", |module| {
        lower::InputAttachments::default().run(module)
    }),
    Pass::new("lower-images", "Turn ops on images into memory accesses and arithmetic", |module| {
        lower::Images.run(module)
    }),
    Pass::new("lower-libclc", "Turn a kernel's math into calls to libclc", |module| {
        lower::Libclc::default().run(module)
    }),
];

impl Pass {
    /// Every pass of this crate that needs no options. One that has some runs with its defaults.
    pub fn all() -> &'static [Self] {
        PASSES
    }

    /// The pass of this crate that has this name.
    pub fn named(name: &str) -> Option<Self> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }
}

impl<F: FnMut(&mut Module) -> Result<bool, Error>> Pass<F> {
    /// Names a function or a closure that changes a module and returns whether it did.
    pub const fn new(name: &'static str, summary: &'static str, run: F) -> Self {
        Self { name, summary, run }
    }

    /// The word for it on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}

impl<F> fmt::Debug for Pass<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pass").field(&self.name).finish()
    }
}

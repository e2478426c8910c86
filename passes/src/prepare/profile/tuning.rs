//! How code is optimized for a GPU.

use crate::analysis::freedom::Freedom;
use crate::opt::Goal;

subject! {
    /// How code is optimized for a GPU.
    Tuning {
        /// How many scalar ops may run needlessly to save a branch.
        flatten: u32 = 8,
        /// Whether floats are regrouped and rewritten as real numbers, where the module allows it.
        regroup_floats: bool = true,
        /// Whether a shader's floats are taken to be neither infinite nor NaN, as Vulkan allows.
        finite_floats: bool = false,
        /// Whether short loops are unrolled.
        unroll_loops: bool = true,
    }
}

impl Tuning {
    pub(crate) fn goal(&self) -> Goal {
        let mut floats = Freedom::empty();
        floats.set(Freedom::ROUNDING, self.regroup_floats);
        floats.set(Freedom::FINITE, self.finite_floats);
        Goal { floats, flatten: self.flatten }
    }
}

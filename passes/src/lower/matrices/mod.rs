//! Cooperative matrices to the components that each lane holds.
//!
//! Every matrix value becomes a local array. A small op is written out with constant indices, so
//! that optimizing turns its arrays into values. A large one stays a loop, which bounds the growth.

mod code;
mod components;
mod exchange;
mod function;
mod instructions;
mod layout;
mod memory;
mod product;
mod types;

use spv2ir_ir::{MatrixUse, Module, Op, Scalar, TypeTraits};

pub use self::instructions::{MatrixInstruction, MatrixUnit};

use self::code::Resources;
use self::layout::{Coordinate, Layout};
use self::types::Retyping;
use super::groups::{check_size, required_size};
use crate::Error;
use crate::rewrite::query::{bodies, require_specialized};
use crate::rewrite::remove_unused;

const NAME: &str = "lower-matrices";

/// The most steps that all ops of a module are written out to. The rest become loops.
const BUDGET: u64 = 1 << 16;

/// Replaces cooperative matrices with an array of components in each invocation, and their ops
/// with arithmetic, loads, stores and `subgroup_shuffle`. A product whose types and sizes suit one
/// of a target's [instructions](Self::instructions) becomes `tile_mul_add` ops.
///
/// Optimize before it, so that few matrices are copied, and after it, so that the arrays become values.
///
/// ```
/// # use spv2ir_passes::lower::{Matrices, MatrixUnit};
/// # let mut module = spv2ir_ir::Module::new(spv2ir_ir::Environment::Shader);
/// Matrices::new(32).instructions(MatrixUnit::Sm80.instructions()).run(&mut module)?;
/// # Ok::<(), spv2ir_passes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matrices {
    subgroup_size: u32,
    instructions: Vec<MatrixInstruction>,
}

/// The invocations that hold a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holders {
    Subgroup,
    /// A workgroup of this size. Those past its greatest power of two repeat the first ones.
    Workgroup(u32),
}

impl Matrices {
    /// For subgroups of this size, which is a power of two up to 128.
    pub fn new(subgroup_size: u32) -> Self {
        Self { subgroup_size, instructions: Vec::new() }
    }

    /// For the subgroup size that a module's entry points require, or else for `usual`.
    ///
    /// # Errors
    /// When the entry points would differ in it.
    pub fn for_module(module: &Module, usual: u32) -> Result<Self, Error> {
        required_size(module, usual, NAME).map(Self::new)
    }

    /// The target's matrix instructions, the best first. Those for another subgroup size are not
    /// used, and a `tile_mul_add` that is none of them is lowered too. By default, none.
    pub fn instructions(self, instructions: impl IntoIterator<Item = MatrixInstruction>) -> Self {
        Self { instructions: instructions.into_iter().collect(), ..self }
    }

    /// Whether a module has, or once had, a matrix type.
    pub(crate) fn are_in(module: &Module) -> bool {
        module.types.all_traits().contains(TypeTraits::COOPERATIVE_MATRIX)
    }

    /// Aligns the workgroup variables that matrices are loaded from or stored to, as running it
    /// does. It is for a backend that takes matrices as they are.
    pub(crate) fn align_variables(module: &mut Module) {
        let transfers = module.insts().filter(|it| matches!(it.op(), Op::CmatLoad | Op::CmatStore));
        for start in transfers.map(|it| it.operands()[0]).collect::<Vec<_>>() {
            memory::align_lines(module, start);
        }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, NAME)?;
        if !Self::are_in(module) && !module.has_op(Op::TileMulAdd) {
            return Ok(false);
        }
        check_size(self.subgroup_size, NAME)?;
        let mut retyping = Retyping::new(module, self);
        let resources = Resources { budget: BUDGET.into(), ..Resources::default() };
        let mut changed = retyping.variables(module)?;
        for function in module.functions().map(|(function, _)| function).collect::<Vec<_>>() {
            changed |= function::Lowering::run(module, function, self, &mut retyping, &resources)?;
        }
        if changed {
            remove_unused(module, &bodies(module));
        }
        Ok(changed)
    }

    fn usable(&self) -> impl Iterator<Item = MatrixInstruction> {
        self.instructions.iter().copied().filter(|it| it.subgroup_size() == self.subgroup_size)
    }

    /// The layout of a matrix of subgroup scope. One that no instruction takes as it is still gets
    /// the layout of another type, so that converting it moves nothing between lanes.
    fn layout(&self, size: Coordinate, component: Scalar, usage: MatrixUse) -> Layout {
        let tiles = self.usable().map(|it| it.tiles()[usage.code() as usize]);
        let layouts =
            tiles.filter_map(|it| Some((it, Layout::tiled(size, it, self.subgroup_size)?)));
        let best = layouts.min_by_key(|(tile, _)| tile.component() != component);
        best.map_or_else(|| Layout::dealt(size, self.subgroup_size), |(_, layout)| layout)
    }
}

fn refusal(what: impl std::fmt::Display) -> Error {
    Error::Unsupported { pass: NAME, reason: format!("it cannot lower {what}") }
}

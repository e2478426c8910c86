//! Derefs to byte offsets.

mod access;
mod bounds;
mod place;
mod private;

use hashbrown::HashMap;
use spv2ir_ir::{Builder, Inst, InstBuf, Modes, Module, Op, Scalar, Space, Value, Values};

use crate::Error;
use crate::rewrite::query::uses_pointer;
use crate::rewrite::{Rewriter, copy};
use place::Place;

/// Replaces derefs with byte offsets, and loads, stores and atomics with their `_at` forms, which
/// take a base and an offset and know their alignment.
///
/// A base is a variable, a `local`, the start of a buffer, or a pointer that arrives as a value.
/// A pointer that is still needed as a value becomes a `pointer_at`.
#[derive(Clone, Debug)]
pub struct Addresses {
    spaces: Vec<Space>,
    checked: Vec<Space>,
    wide: Vec<Space>,
    buffer_align: u32,
    private_initializers: bool,
}

impl Default for Addresses {
    /// Lowers the spaces whose layout a driver would not choose otherwise, and checks no bounds.
    fn default() -> Self {
        use Space::*;
        Self::only([
            Function,
            Private,
            Uniform,
            Storage,
            PushConstant,
            Workgroup,
            Global,
            Constant,
            Generic,
            TaskPayload,
            ShaderRecord,
        ])
    }
}

impl Addresses {
    /// Lowers these spaces. Inputs, outputs, descriptors and texels have no addresses, and stay.
    pub fn only(spaces: impl IntoIterator<Item = Space>) -> Self {
        use Space::*;
        let has_bytes =
            |space: &Space| !matches!(space, Input | Output | Resource | Texel | TileImage);
        let spaces = spaces.into_iter().filter(has_bytes).collect();
        Self {
            spaces,
            checked: Vec::new(),
            wide: Vec::new(),
            buffer_align: 4,
            private_initializers: true,
        }
    }

    /// Guards each access in these spaces whose base is a buffer, a variable or a `local`. Outside
    /// it, a load or an atomic gives zero, and nothing is written. Accesses that an earlier run
    /// lowered are guarded too.
    pub fn check_bounds(self, spaces: impl IntoIterator<Item = Space>) -> Self {
        Self { checked: spaces.into_iter().collect(), ..self }
    }

    /// Gives these spaces 64-bit offsets. Global, constant and generic offsets are always as wide
    /// as an address, and the others otherwise have 32 bits.
    pub fn wide_offsets(self, spaces: impl IntoIterator<Item = Space>) -> Self {
        Self { wide: spaces.into_iter().collect(), ..self }
    }

    /// Promises that buffers and push constants start at a multiple of this. By default, 4 bytes.
    pub fn buffer_align(self, bytes: u32) -> Self {
        Self { buffer_align: 1 << bytes.max(1).trailing_zeros(), ..self }
    }

    /// Whether each entry point starts by storing the initializers of the private variables that it
    /// uses, when that space is lowered. By default, yes. Without it, the backend must supply them.
    pub fn private_initializers(self, private_initializers: bool) -> Self {
        Self { private_initializers, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        let mut modes = module.entry_points.iter().map(|entry| entry.info.modes);
        let mut lowering = Lowering {
            options: self,
            has_wide_buffers: modes.any(|modes| modes.contains(Modes::WIDE_INDEXING)),
            places: HashMap::new(),
            last_checked: None,
        };
        let initialized = self.private_initializers
            && self.spaces.contains(&Space::Private)
            && private::store_initializers(module)?;
        copy::check_room(module, |pointer| lowering.is_lowered(module, pointer))?;
        Ok(Rewriter::only(&uses_pointer).run(module, |b, inst| lowering.inst(b, inst))?
            || initialized)
    }
}

struct Lowering<'o> {
    options: &'o Addresses,
    has_wide_buffers: bool,
    /// Where each `pointer_at` that this pass wrote points.
    places: HashMap<Value, Place>,
    /// The access that has just been given its bounds, and must not get them again.
    last_checked: Option<Inst>,
}

impl Lowering<'_> {
    fn is_lowered(&self, module: &Module, pointer: Value) -> bool {
        module.type_of(pointer).space().is_some_and(|space| self.options.spaces.contains(&space))
    }

    fn offset_scalar(&self, module: &Module, space: Space) -> Scalar {
        match space {
            Space::Global | Space::Constant | Space::Generic => {
                module.environment().address_type().element().unwrap_or(Scalar::I64)
            }
            Space::Uniform | Space::Storage if self.has_wide_buffers => Scalar::I64,
            _ if self.options.wide.contains(&space) => Scalar::I64,
            _ => Scalar::I32,
        }
    }

    fn inst(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let lowered =
            |count| inst.operands().iter().take(count).any(|&it| self.is_lowered(b.module, it));
        Ok(match inst.op() {
            Op::Copy if lowered(2) => Some(copy::expand(b, inst)?),
            Op::CopyBytes if lowered(2) => self.copy_bytes(b, inst),
            _ if !lowered(1) => None,
            Op::Member | Op::Index | Op::Element | Op::Cast => self.deref(b, inst).map(Into::into),
            Op::ArrayLength => self.array_length(b, inst).map(Into::into),
            Op::LoadAt
            | Op::StoreAt
            | Op::AtomicLoadAt
            | Op::AtomicStoreAt
            | Op::AtomicAt
            | Op::AtomicCompareExchangeAt => self.guard(b, inst),
            _ => self.access(b, inst),
        })
    }
}

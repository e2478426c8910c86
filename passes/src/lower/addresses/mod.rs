//! Derefs to byte offsets.

mod access;
mod alignment;
mod bounds;
mod confine;
mod limits;
mod place;
mod private;
mod raise;
mod saturate;

use std::cell::OnceCell;

use spv2ir_ir::{
    Builder, Class, Flags, InstBuf, InstRef, Modes, Module, Op, Scalar, Space, TypeTraits, Value,
    Values,
};

use crate::Error;
use crate::rewrite::query::{is_access_at, require_specialized, uses_pointer};
use crate::rewrite::{Rewriter, copy, swept};
use crate::set::Set;
pub(super) use bounds::predicated;
pub(crate) use confine::is_in_range;
use limits::Travellers;
use place::Places;

/// Replaces derefs with byte offsets, and loads, stores and atomics with their `_at` forms, which
/// take a base and an offset and know their alignment.
///
/// A base is a variable, a `local`, the start of a buffer, or a pointer that arrives as a value.
/// A pointer that is still needed as a value becomes a `pointer_at`.
#[derive(Clone, Debug)]
pub struct Addresses {
    spaces: Set<Space>,
    checked: Vec<Space>,
    wide: Vec<Space>,
    buffer_align: u32,
    private_initializers: bool,
    is_predicated: bool,
    /// For uniform buffers, and for storage buffers.
    size_aligns: [u32; 2],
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
            is_predicated: false,
            size_aligns: [1; 2],
        }
    }

    /// The default spaces, with bounds checks everywhere.
    pub fn robust() -> Self {
        Self::default().check_bounds(Space::ALL.iter().copied())
    }

    /// Guards each access in these spaces, but for those through a device address or a kernel's
    /// pointer. Outside its object, a load or an atomic gives zero, and nothing is written. Accesses
    /// that an earlier run lowered are guarded too. In a space that is not lowered, a shader's
    /// indices are clamped.
    pub fn check_bounds(self, spaces: impl IntoIterator<Item = Space>) -> Self {
        Self { checked: spaces.into_iter().collect(), ..self }
    }

    /// Whether the checks are those of `robustBufferAccess2`, and take no branches: an offset in a
    /// buffer never wraps, and loads and stores of numbers become `load_if` and `store_if`. By
    /// default, no.
    pub fn predicated(self, is_predicated: bool) -> Self {
        Self { is_predicated, ..self }
    }

    /// Promises that a uniform buffer, and a storage buffer, can be accessed up to the next multiple
    /// of this many bytes after its end. Predicated accesses to one such block then share a check.
    pub fn size_aligns(self, uniform: u32, storage: u32) -> Self {
        Self { size_aligns: [uniform, storage].map(|it| 1 << it.max(1).trailing_zeros()), ..self }
    }

    /// Gives these spaces 64-bit offsets. Global offsets, and a kernel's constant and generic ones,
    /// are always as wide as an address, and the others otherwise have 32 bits.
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
        let is_changed = self.run_unswept(module)?;
        Ok(swept(module, is_changed))
    }

    /// The same, where a later step removes the derefs.
    pub(crate) fn run_unswept(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-addresses")?;
        let mut modes = module.entry_points.iter().map(|entry| entry.info.modes);
        let is_shader = !module.environment().is_kernel();
        let mut lowering = Lowering {
            options: self,
            has_wide_buffers: modes.any(|modes| modes.contains(Modes::WIDE_INDEXING)),
            places: Places::default(),
            has_misaligned_layouts: is_shader
                && module.types.all_traits().contains(TypeTraits::MISALIGNED),
            has_inner_blocks: OnceCell::new(),
            travellers: Travellers::default(),
        };
        let mut changed = is_shader && lowering.raise_offsets(module)?;
        changed |= is_shader && lowering.clamp_indices(module)?;
        if is_shader && !self.checked.is_empty() {
            changed |= lowering.define_values(module)?;
        }
        if self.private_initializers && self.spaces.contains(Space::Private) {
            changed |= private::store_initializers(module)?;
        }
        copy::check_room(module, |pointer| lowering.is_lowered(module, pointer))?;
        changed |= lowering.replace_derefs(module)?;
        if self.checked.is_empty() {
            return Ok(changed);
        }
        swept(module, changed);
        Ok(lowering.check(module)? || changed)
    }
}

/// The refusal of what no bounds check could hold.
fn unchecked(what: &str) -> Error {
    Error::Unsupported {
        pass: "lower-robust-addresses",
        reason: format!("no bounds check can cover {what}"),
    }
}

struct Lowering<'o> {
    options: &'o Addresses,
    has_wide_buffers: bool,
    places: Places,
    /// A shader's pointer that arrives as a value may then lack its type's alignment.
    has_misaligned_layouts: bool,
    /// A pointer to a block may then be past the start of its buffer.
    has_inner_blocks: OnceCell<bool>,
    travellers: Travellers,
}

impl Lowering<'_> {
    fn is_lowered(&self, module: &Module, pointer: Value) -> bool {
        module.type_of(pointer).space().is_some_and(|space| self.options.spaces.contains(space))
    }

    fn is_checked(&self, module: &Module, pointer: Value) -> bool {
        module.type_of(pointer).space().is_some_and(|space| self.options.checked.contains(&space))
    }

    /// Most derefs lead only to accesses, and then go with no `pointer_at` in their place.
    fn replace_derefs(&mut self, module: &mut Module) -> Result<bool, Error> {
        let is_wanted = |module: &Module, inst: InstRef<'_>| {
            let is_deref = |position: usize| {
                let made = module.producer(inst.operands()[position]);
                made.is_some_and(|it| it.info().class == Class::Deref && it.op() != Op::Local)
            };
            // An access that is already lowered matters only if it keeps a deref in use.
            match is_access_at(inst.op()) {
                true => is_deref(0) || inst.op() == Op::StoreAt && is_deref(2),
                false => uses_pointer(module, inst),
            }
        };
        let mut needs_pointers = false;
        let replaced = Rewriter::only(&is_wanted).sweep(false).run(module, |b, inst| {
            let is_deref = matches!(inst.op(), Op::Member | Op::Index | Op::Element | Op::Cast);
            if is_deref
                && self.is_lowered(b.module, inst.operands()[0])
                && self.deref(b, inst).is_some()
            {
                return Ok(None);
            }
            let results = self.inst(b, inst)?;
            let is_lowered = results.is_some() || b.module.inst(inst.id()).op() != inst.op();
            let pointers = &inst.operands()[usize::from(is_lowered)..];
            needs_pointers |= pointers.iter().any(|&it| self.places.get(it).is_some());
            Ok(results)
        })?;
        let derefs = &self.places.derefs;
        if !replaced && derefs.is_empty() {
            return Ok(false);
        }
        if needs_pointers {
            for &(deref, place) in derefs {
                let offset = place.offset(&mut Builder::replacing(module, deref));
                module.rewrite(deref, Op::PointerAt, &[place.base, offset], &[]);
                module.set_flags(deref, Flags::empty());
                module.check_room(0)?;
            }
        }
        Ok(true)
    }

    /// Adds the bounds checks to code that is lowered.
    fn check(&mut self, module: &mut Module) -> Result<bool, Error> {
        // The values that these name may be gone.
        self.places = Places::default();
        let mut changed = false;
        if !module.environment().is_kernel() {
            self.travellers = Travellers::of(module)?;
            let Addresses { spaces, checked, .. } = self.options;
            let is_open =
                |it| checked.contains(it) && !spaces.contains(*it) && *it != Space::Global;
            if self.travellers.nullable.iter().any(is_open) {
                return Err(unchecked(
                    "a pointer that may be null, in a space that is not lowered",
                ));
            }
            changed |= self.confine_pointers(module)?;
        }
        let once = Rewriter::only(&uses_pointer).revisit(false);
        changed |= once.run(module, |b, inst| self.guard(b, inst))?;
        Ok(once.run(module, |b, inst| Ok(self.guard_size(b, inst)))? || changed)
    }

    fn offset_scalar(&self, module: &Module, space: Space) -> Scalar {
        match space {
            Space::Constant if !module.environment().is_kernel() => Scalar::I32,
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
            _ if !lowered(1) => None,
            Op::ArrayLength => self.array_length(b, inst).map(Into::into),
            Op::InBuffer => Some(access::in_buffer(b, inst).into()),
            _ => self.access(b, inst),
        })
    }
}

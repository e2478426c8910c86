//! Loads and stores in the sizes, alignments and forms that the hardware has.

mod bits;
mod predicates;
mod sizes;
mod words;

use spv2ir_ir::{Attr, Builder, InstBuf, InstRef, Module, Op, Space, Type, Value, Values};

use crate::Error;
use crate::rewrite::Rewriter;
use crate::rewrite::query::{accessed_type, align_after, predicate, require_specialized};
use bits::Field;
use predicates::Guards;
pub use predicates::Predicates;
pub use sizes::AccessSizes;
use sizes::Piece;

/// Splits each `load_at`, `store_at`, `load_if` and `store_if` into accesses that the hardware has,
/// widens those that are too narrow, and replaces predicates where it has none. Atomics stay.
#[derive(Clone, Debug)]
pub struct Accesses {
    sizes: AccessSizes,
    exceptions: Vec<(Space, AccessSizes)>,
    predicates: Predicates,
}

impl Accesses {
    /// For hardware with these sizes in every space, and with predicates.
    pub fn new(sizes: AccessSizes) -> Self {
        Self { sizes, exceptions: Vec::new(), predicates: Predicates::Native }
    }

    /// Gives these spaces other sizes.
    pub fn sizes_in(mut self, spaces: impl IntoIterator<Item = Space>, sizes: AccessSizes) -> Self {
        self.exceptions.extend(spaces.into_iter().map(|space| (space, sizes)));
        self
    }

    /// Chooses what becomes of `load_if` and `store_if`.
    pub fn predicates(self, predicates: Predicates) -> Self {
        Self { predicates, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-accesses")?;
        let is_wanted = |module: &Module, inst: InstRef<'_>| match inst.op() {
            Op::LoadIf | Op::StoreIf if self.predicates != Predicates::Native => true,
            Op::LoadAt | Op::StoreAt | Op::LoadIf | Op::StoreIf => {
                predicate(inst).is_some_and(|it| module.as_scalar(it).is_some())
                    || !self.is_native(module, inst)
            }
            _ => false,
        };
        let ops = [Op::LoadAt, Op::StoreAt, Op::LoadIf, Op::StoreIf];
        if !ops.into_iter().any(|op| module.insts_of(op).any(|inst| is_wanted(module, inst))) {
            return Ok(false);
        }
        let mut guards = Guards::default();
        Rewriter::only(&is_wanted)
            .revisit(false)
            .run(module, |b, inst| self.lower(b, inst, &mut guards).map(Some))
    }

    fn sizes(&self, module: &Module, base: Value) -> AccessSizes {
        module.type_of(base).space().map_or(self.sizes, |space| self.sizes_of(space))
    }

    fn sizes_of(&self, space: Space) -> AccessSizes {
        self.exceptions.iter().rfind(|it| it.0 == space).map_or(self.sizes, |it| it.1)
    }

    /// The most bytes that one access moves.
    pub(crate) fn widest(&self, space: Space) -> u32 {
        self.sizes_of(space).widest.max(4)
    }

    /// How many accesses a number takes at an address with this alignment.
    pub(crate) fn count(&self, space: Space, ty: Type, align: u32) -> usize {
        self.sizes_of(space).pieces(ty, align).count()
    }

    /// Whether it takes one, which the hardware has.
    pub(crate) fn is_single(&self, space: Space, ty: Type, align: u32) -> bool {
        let first = self.sizes_of(space).pieces(ty, align).next();
        first.is_some_and(|it| it.ty.is_some() && it.bytes == Piece::whole(ty).bytes)
    }

    pub(crate) fn is_native(&self, module: &Module, access: InstRef<'_>) -> bool {
        let sizes = self.sizes(module, access.operands()[0]);
        as_number(module, accessed_type(module, access)).is_none_or(|ty| {
            sizes.pieces(ty, access.align().unwrap_or(1)).next() == Some(Piece::whole(ty))
        })
    }

    fn lower(
        &self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        guards: &mut Guards,
    ) -> Result<Values, Error> {
        let view = b.module.inst(inst.id());
        let (ty, condition) = (accessed_type(b.module, view), predicate(view));
        let mut plain = inst.clone();
        if condition.is_some() {
            plain.operands_mut().pop();
            plain.set_op(if inst.op() == Op::LoadIf { Op::LoadAt } else { Op::StoreAt });
        }
        let access = Split { inst: plain, ty, sizes: self.sizes(b.module, inst.operands()[0]) };
        let Some(condition) = condition.filter(|&it| b.module.as_scalar(it) != Some(1)) else {
            return Ok(access.write(b, None));
        };
        if b.module.as_scalar(condition) == Some(0) {
            return Ok(inst.types().iter().map(|&ty| b.module.zero(ty)).collect());
        }
        match self.predicates {
            Predicates::Native if !access.needs_atomics(b.module) => {
                Ok(access.write(b, Some(condition)))
            }
            Predicates::Clamp if access.is_load() => guards.clamp(b, access, condition),
            _ => Ok(guards.branch(b, &access, condition)),
        }
    }
}

/// The type of a value's bits, if it is a number or an address.
fn as_number(module: &Module, ty: Type) -> Option<Type> {
    let environment = module.environment();
    match ty.space() {
        Some(space) => {
            (environment.is_kernel() || space == Space::Global).then(|| environment.address_type())
        }
        None => (ty.is_numeric() && !ty.is_bool()).then_some(ty),
    }
}

/// A `load_at` or a `store_at` that is to be written in pieces.
struct Split {
    inst: InstBuf,
    ty: Type,
    sizes: AccessSizes,
}

impl Split {
    fn is_load(&self) -> bool {
        self.inst.op() == Op::LoadAt
    }

    fn align(&self) -> u32 {
        self.inst.align().unwrap_or(1)
    }

    fn needs_atomics(&self, module: &Module) -> bool {
        !self.is_load()
            && words::is_shared(module.type_of(self.inst.operands()[0]))
            && self.sizes.pieces(self.ty, self.align()).any(|piece| piece.ty.is_none())
    }

    /// Writes the pieces, each with this predicate.
    fn write(&self, b: &mut Builder<'_>, condition: Option<Value>) -> Values {
        let number = as_number(b.module, self.ty).unwrap_or(self.ty);
        let mut fields = Vec::new();
        if let Some(&value) = self.inst.operands().get(2) {
            let value = if self.ty.is_pointer() { b.ptr_to_int(value, number) } else { value };
            fields.extend(bits::fields(b, value, 0));
        }
        for piece in self.sizes.pieces(number, self.align()) {
            if piece == Piece::whole(self.ty) {
                return write(b, self.inst.clone(), condition);
            }
            let mut part = self.inst.clone();
            part.operands_mut()[1] = b.iadd(self.inst.operands()[1], i64::from(piece.start));
            part.set_attr(Attr::Align(align_after(self.align(), piece.start.into())));
            match (piece.ty, self.is_load()) {
                (Some(ty), true) => {
                    part.types_mut()[0] = ty;
                    let loaded = write(b, part, condition)[0];
                    fields.extend(bits::fields(b, loaded, piece.start));
                }
                (Some(ty), false) => {
                    part.operands_mut()[2] = bits::assemble(b, &fields, piece.start, ty);
                    write(b, part, condition);
                }
                (None, true) => {
                    let value = words::load(b, &part, piece.bytes, condition);
                    fields.push(Field { value, start: piece.start, bytes: piece.bytes });
                }
                (None, false) => {
                    let value = bits::gather(b, &fields, piece.start, piece.bytes);
                    words::store(b, &part, value, piece.bytes, condition);
                }
            }
        }
        if !self.is_load() {
            return Values::new();
        }
        let value = bits::assemble(b, &fields, 0, number);
        if self.ty.is_pointer() { b.int_to_ptr(value, self.ty) } else { value }.into()
    }
}

/// Writes a `load_at` or a `store_at`, or its predicated form.
fn write(b: &mut Builder<'_>, mut access: InstBuf, condition: Option<Value>) -> Values {
    if let Some(condition) = condition {
        access.set_op(if access.op() == Op::LoadAt { Op::LoadIf } else { Op::StoreIf });
        access.operands_mut().push(condition);
    }
    b.results(access.as_new())
}

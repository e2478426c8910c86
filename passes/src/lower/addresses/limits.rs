//! How far an access may go from its base.
//!
//! A buffer knows its size, and so does a variable or a `local`. A pointer that arrives as a value
//! does not, and in a shader it is one of two kinds. One into function or private memory may not
//! be offset, so [`super::confine`] keeps its whole pointee inside an object. Any other points into
//! a variable of the module, and is compared with each that it can have come from.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Argument, Builder, Constant, Def, Flags, InstRef, Module, NewInst, Op, Scalar, Space, Type,
    Value,
};

use crate::Error;
use crate::rewrite::query::{is_access_at, is_descriptor_array, is_object, pointee};

/// A place, and the size of the object that starts at its base.
#[derive(Clone, Copy)]
pub(super) struct Bounded {
    pub base: Value,
    pub offset: Value,
    pub limit: Value,
}

/// What a shader's pointers can be when they arrive as values.
#[derive(Default)]
pub(super) struct Travellers {
    /// The variables that they can point into, the smallest first.
    targets: HashMap<Space, Vec<Value>>,
    /// The spaces in which they can be null.
    pub nullable: HashSet<Space>,
}

/// Whether a pointer of a shader is trusted for its pointee, and no further.
pub(super) fn is_confined(pointer: Type) -> bool {
    matches!(pointer.space(), Some(Space::Function | Space::Private))
}

/// The operands of an instruction that may go on as values. The others are bases.
pub(super) fn travelling(inst: InstRef<'_>) -> std::ops::Range<usize> {
    use Op::*;
    let bases = match inst.op() {
        op if is_access_at(op) => 1,
        PointerAt | CmatLoad | CmatStore | PtrToInt => 1,
        CopyBytes | PtrEq | PtrDiff => 2,
        _ => 0,
    };
    bases..inst.operands().len()
}

impl Travellers {
    pub fn of(module: &Module) -> Result<Self, Error> {
        let (mut found, mut seen) = (Self::default(), HashSet::new());
        let mut pending: Vec<_> = module.variables().filter_map(|it| it.1.initializer).collect();
        for inst in module.insts() {
            let values = inst.operands()[travelling(inst)].iter();
            pending.extend(values.filter(|&&it| module.type_of(it).is_pointer()));
            let has_no_target = |&&it: &&Value| {
                matches!(module.as_constant(it), Some(Constant::Zero | Constant::Undef))
            };
            let loaded = matches!(inst.op(), Op::Load | Op::LoadAt).then(|| inst.result());
            for unsure in inst.operands().iter().filter(has_no_target).copied().chain(loaded) {
                let ty = module.type_of(unsure);
                if is_descriptor_array(&module.types, ty) {
                    return Err(super::unchecked(
                        "a pointer to an array of buffers that may be null",
                    ));
                }
                found.nullable.extend(ty.space());
            }
        }
        while let Some(value) = pending.pop() {
            match module.def(value) {
                _ if !seen.insert(value) => {}
                Def::Variable(it) => {
                    found.targets.entry(module.variable(it).space()).or_default().push(value)
                }
                Def::Constant(content) => pending.extend(content.parts()),
                Def::Result(inst) if module.inst(inst).op() == Op::PointerAt => {
                    pending.push(module.inst(inst).operands()[0])
                }
                _ => {}
            }
        }
        for targets in found.targets.values_mut() {
            targets.sort_by_key(|&it| (object_size(module, it), it.index()));
        }
        Ok(found)
    }

    pub fn may_be_null(&self, module: &Module, pointer: Value) -> bool {
        let is_nullable = |space| self.nullable.contains(&space);
        module.type_of(pointer).space().is_some_and(is_nullable)
            && !is_object(module, pointer)
            && module.producer(pointer).is_none_or(|it| it.op() != Op::Descriptor)
    }

    pub fn targets(&self, pointer: Type) -> &[Value] {
        pointer.space().and_then(|space| self.targets.get(&space)).map_or(&[], Vec::as_slice)
    }

    /// The bounds of a place, unless they cannot be known. `flags` are those of the access.
    pub fn bound(
        &self,
        b: &mut Builder<'_>,
        base: Value,
        offset: Value,
        flags: Flags,
    ) -> Result<Option<Bounded>, Error> {
        let pointer = b.module.type_of(base);
        let scalar = b.module.type_of(offset).element().unwrap_or(Scalar::I32).max(Scalar::I32);
        if pointer.points_into_buffer() {
            let offset = b.uconvert(offset, scalar);
            let limit = buffer_size(b, base, Type::scalar(scalar), flags);
            return Ok(Some(Bounded { base, offset, limit }));
        }
        let size = fixed_size(b.module, base);
        let is_address = b.module.environment().is_kernel() || pointer.points_into(Space::Global);
        // The variables that a library is given are in another module.
        let is_foreign = !is_confined(pointer) && b.module.entry_points.is_empty();
        if size.is_none() && (is_address || is_foreign) {
            return Ok(None);
        }
        let offset = b.sconvert(offset, scalar);
        let Some(size) = size else {
            if is_confined(pointer) {
                return Err(super::unchecked("an untyped pointer to function or private memory"));
            }
            return self.search(b, base, offset).map(Some);
        };
        let mut limit = signed_limit(b, offset, size);
        if self.may_be_null(b.module, base) {
            let is_null = is_null(b, base);
            limit = b.select(is_null, 0, limit);
        }
        Ok(Some(Bounded { base, offset, limit }))
    }

    /// Finds the variable that a place lies in. Of those that alias, the largest wins.
    fn search(&self, b: &mut Builder<'_>, base: Value, offset: Value) -> Result<Bounded, Error> {
        let (pointer, ty) = (b.module.type_of(base), b.module.type_of(offset));
        let zero = b.module.zero(ty);
        let mut found = Bounded { base, offset, limit: zero };
        for &variable in self.targets(pointer) {
            b.module.check_room(0)?;
            let limit = signed_limit(b, offset, object_size(b.module, variable).unwrap_or(0));
            let start = b.pointer_at(variable, zero, pointer);
            let distance = b.ptr_diff(base, start, 1, ty);
            // An address may be wider than an offset.
            let again = b.pointer_at(variable, distance, pointer);
            let (is_near, offset) = (b.ptr_eq(base, again), b.iadd(distance, offset));
            let is_before_end = b.ult(offset, limit);
            let is_inside = b.and(is_near, is_before_end);
            found = Bounded {
                base: b.select(is_inside, start, found.base),
                offset: b.select(is_inside, offset, found.offset),
                limit: b.select(is_inside, limit, found.limit),
            };
        }
        Ok(found)
    }
}

/// A size as a limit for this signed offset, which no negative one is below when seen as unsigned.
pub(super) fn signed_limit(b: &mut Builder<'_>, offset: Value, size: u64) -> Value {
    let ty = b.module.type_of(offset);
    b.module.splat(ty, size.min(ty.element().map_or(0, Scalar::mask) >> 1))
}

pub(super) fn is_null(b: &mut Builder<'_>, pointer: Value) -> Value {
    let null = b.module.zero(b.module.type_of(pointer));
    b.ptr_eq(pointer, null)
}

/// The size of a variable or a `local`, by its pointer. A kernel's may get its size at the launch.
fn object_size(module: &Module, pointer: Value) -> Option<u64> {
    let size = pointee(module, pointer).map_or(0, |ty| module.types.size(ty));
    (is_object(module, pointer) && (size > 0 || !module.environment().is_kernel())).then_some(size)
}

/// The bytes after a base that are known to be inside an object, unless the base is null.
pub(super) fn fixed_size(module: &Module, base: Value) -> Option<u64> {
    let is_trusted = is_confined(module.type_of(base)) && !module.environment().is_kernel();
    let trusted = || pointee(module, base).filter(|_| is_trusted);
    object_size(module, base).or_else(|| Some(module.types.extent(trusted()?)))
}

/// The bytes from `offset` to `limit`, or 0 when it lies past that.
pub(super) fn room_after(b: &mut Builder<'_>, offset: impl Into<Argument>, limit: Value) -> Value {
    let offset = offset.into();
    let end = b.umax(limit, offset);
    b.isub(end, offset)
}

/// The size of a buffer, asked through the same descriptor as an access with these flags.
pub(super) fn buffer_size(b: &mut Builder<'_>, start: Value, ty: Type, access: Flags) -> Value {
    b.fold(NewInst::new(Op::BufferSize, &[start], &[ty]).flags(access & Flags::NON_UNIFORM))
}

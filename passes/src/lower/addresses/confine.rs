//! Keeps a shader's pointers inside their objects, where no test of one access can.

use hashbrown::HashMap;
use spv2ir_ir::{
    Builder, Constant, Cursor, Def, Flags, Inst, InstRef, Module, Op, Scalar, Space, Type,
    TypeTraits, Types, Value,
};

use super::alignment::aligned;
use super::limits::{fixed_size, is_confined, is_null, signed_limit, travelling};
use super::{Lowering, unchecked};
use crate::Error;
use crate::rewrite::copy::store_constant;
use crate::rewrite::query::{descriptor_count, is_descriptor_array, is_undef, pointee};

fn holds(module: &Module, pointer: Value, traits: TypeTraits) -> bool {
    let ty = module.type_of(pointer);
    is_confined(ty) && module.pointee_traits(ty).intersects(traits)
}

fn holds_reference(module: &Module, pointer: Value) -> bool {
    holds(module, pointer, TypeTraits::REFERENCE)
}

/// Whether a stray write inside the pointee could damage what a driver trusts.
pub(super) fn is_protected(module: &Module, pointer: Value) -> bool {
    holds(module, pointer, TypeTraits::PROTECTED)
}

/// Whether a pointer to a descriptor is known to lead into a heap. The step or cast that it may come
/// from is refused unless it does too.
fn is_in_heap(module: &Module, pointer: Value) -> bool {
    let root = module.deref_root(pointer);
    match module.def(root) {
        Def::Variable(variable) => module.variable(variable).qualifiers.builtin.is_some(),
        _ => module.producer(root).is_some_and(|it| matches!(it.op(), Op::Element | Op::Cast)),
    }
}

/// Offers each instruction for a change in place, with a builder before it.
fn edit_each(
    module: &mut Module,
    mut edit: impl FnMut(&mut Builder<'_>, Inst) -> Result<bool, Error>,
) -> Result<bool, Error> {
    let insts: Vec<Inst> = module.insts().map(InstRef::id).collect();
    insts.into_iter().try_fold(false, |changed, inst| {
        module.check_room(0)?;
        Ok(edit(&mut Builder::replacing(module, inst), inst)? || changed)
    })
}

fn set_operand(module: &mut Module, inst: Inst, position: usize, value: Value) -> bool {
    std::mem::replace(&mut module.operands_mut(inst)[position], value) != value
}

/// The constant that an index has been clamped to.
pub(super) fn clamp_of(module: &Module, index: Value) -> Option<u64> {
    module.as_scalar(module.producer(index).filter(|it| it.op() == Op::UMin)?.operands()[1])
}

/// An integer, or `last` when it is greater or negative.
fn clamped(b: &mut Builder<'_>, index: Value, last: u64) -> Value {
    let most = signed_limit(b, index, last);
    match clamp_of(b.module, index) {
        Some(bound) if Some(bound) <= b.module.as_scalar(most) => index,
        _ => b.umin(index, most),
    }
}

/// The number of elements, columns or components, if it is fixed.
pub(super) fn length(types: &Types, ty: Type) -> Option<u32> {
    types.child_count(ty).or(types.value_type(ty).map(Type::count))
}

/// Whether an `index` takes a constant that names a part of its base.
pub(crate) fn is_in_range(module: &Module, index: InstRef<'_>) -> bool {
    let count = pointee(module, index.operands()[0]).and_then(|it| length(&module.types, it));
    module.as_scalar(index.operands()[1]).zip(count).is_some_and(|(at, count)| at < count.into())
}

impl Lowering<'_> {
    /// Clamps each index that will not become a checked offset: those among descriptors and in
    /// spaces that stay as they are. One in a protected object is always clamped,
    /// since an offset that is merely inside the object could overwrite a reference.
    pub(super) fn clamp_indices(&self, module: &mut Module) -> Result<bool, Error> {
        let is_wanted = |it: InstRef<'_>| is_protected(module, module.deref_root(it.operands()[0]));
        let may_protect = module.types.all_traits().intersects(TypeTraits::PROTECTED);
        if self.options.checked.is_empty()
            && !(may_protect && module.insts_of(Op::Index).any(is_wanted))
        {
            return Ok(false);
        }
        let bindings = binding_lengths(module);
        let has_bound_resources = module.has_op(Op::Descriptor)
            || module
                .variables()
                .any(|(_, def)| def.space() == Space::Resource && def.qualifiers.builtin.is_none());
        edit_each(module, |b, id| {
            let inst = b.module.inst(id);
            match inst.op() {
                Op::Index => Ok(self.clamp_index(b, id)),
                Op::Element | Op::Cast | Op::CopyBytes => {
                    self.refuse_free_step(b, id, has_bound_resources)
                }
                Op::Descriptor => {
                    let space = b.module.type_of(inst.result()).space().unwrap_or(Space::Resource);
                    let found =
                        bindings.get(&(inst.set().unwrap_or(0), inst.binding().unwrap_or(0)));
                    let Some(&Some(count)) =
                        found.filter(|_| self.options.checked.contains(&space))
                    else {
                        return Ok(false);
                    };
                    let index = inst.operands()[0];
                    let taken = pointee(b.module, inst.result());
                    let taken =
                        taken.and_then(|ty| descriptor_count(&b.module.types, ty)).unwrap_or(1);
                    let index = clamped(b, index, count.saturating_sub(taken));
                    Ok(set_operand(b.module, id, 0, index))
                }
                _ => Ok(false),
            }
        })
    }

    fn clamp_index(&self, b: &mut Builder<'_>, id: Inst) -> bool {
        let &[base, index] = b.module.inst(id).operands() else { return false };
        let (Some(whole), ty) = (pointee(b.module, base), b.module.type_of(base)) else {
            return false;
        };
        let is_spread = b.module.types.as_matrix(whole).is_some();
        let stays = !self.is_lowered(b.module, base) && !ty.points_into(Space::Global)
            || is_spread
            || is_descriptor_array(&b.module.types, ty);
        if !(stays && self.is_checked(b.module, base)
            || is_protected(b.module, b.module.deref_root(base)))
        {
            return false;
        }
        let index = match length(&b.module.types, whole) {
            _ if is_spread => {
                let matrix = b.module.zero(whole);
                let (count, index) = (b.cmat_length(matrix), b.uconvert(index, Scalar::I32));
                let last = b.isub(count, 1);
                b.umin(index, last)
            }
            Some(count) => clamped(b, index, (count - 1).into()),
            None => index,
        };
        set_operand(b.module, id, 1, index)
    }

    /// Pointer arithmetic and casts need an offset to check. A descriptor heap has no known size.
    fn refuse_free_step(
        &self,
        b: &mut Builder<'_>,
        id: Inst,
        has_bound_resources: bool,
    ) -> Result<bool, Error> {
        let (module, inst) = (&*b.module, b.module.inst(id));
        let (types, base) = (&module.types, inst.operands()[0]);
        let from = module.type_of(base);
        // A texel gets its type so, or another of its size, and the driver bounds texels.
        let is_texel = |to: Type| {
            to.is_numeric() && types.pointee(from).is_none_or(|it| types.size(it) == types.size(to))
        };
        if inst.op() == Op::Cast
            && from.points_into(Space::Texel)
            && pointee(module, inst.result()).is_some_and(is_texel)
        {
            return Ok(false);
        }
        let is_unlowered = |&pointer: &Value| {
            let space = module.type_of(pointer).space();
            self.is_checked(module, pointer)
                && !self.is_lowered(module, pointer)
                && match space {
                    Some(Space::Resource) => has_bound_resources && !is_in_heap(module, pointer),
                    space => space != Some(Space::Global),
                }
        };
        if inst.operands().iter().any(is_unlowered) {
            return Err(unchecked("pointer arithmetic or a cast in a space that is not lowered"));
        }
        if !self.is_checked(module, base) || !from.points_into_buffer() {
            return Ok(false);
        }
        let is_blocks = types.pointee(from).is_some_and(|ty| types.is_block(types.innermost(ty)));
        match inst.op() {
            Op::Cast if is_descriptor_array(types, module.type_of(inst.result())) => {
                let count =
                    |ty| types.pointee(ty).and_then(|ty| descriptor_count(&module.types, ty));
                let fits = is_descriptor_array(types, from)
                    && count(from)
                        .is_none_or(|it| count(module.type_of(inst.result())) == Some(it));
                if fits { Ok(false) } else { Err(unchecked("a cast to an array of buffers")) }
            }
            Op::Element if is_blocks => {
                let pick = module.producer(base).filter(|it| it.op() == Op::Index);
                let Some(&[array, index]) = pick.map(InstRef::operands) else {
                    return Err(unchecked("a step from one buffer to another of an unknown array"));
                };
                let step = inst.operands()[1];
                let [index, step] = [index, step].map(|it| b.sconvert(it, Scalar::I32));
                let sum = b.iadd(index, step);
                b.module.rewrite(id, Op::Index, &[array, sum], &[]);
                self.clamp_index(b, id);
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Makes each reference null until it is set, and drops the promises that a shader could break
    /// to have a backend take a check away.
    pub(super) fn define_values(&self, module: &mut Module) -> Result<bool, Error> {
        let is_reference =
            |module: &Module, ty| module.types.traits(ty).intersects(TypeTraits::REFERENCE);
        let parts = module.constants().filter_map(|it| module.as_constant(it));
        let is_unset =
            |&it: &Value| is_undef(module, it) && is_reference(module, module.type_of(it));
        if parts.into_iter().any(|it| it.parts().iter().any(is_unset)) {
            return Err(unchecked("a constant that holds an undefined pointer"));
        }
        let unset: Vec<_> = (module.variables())
            .filter(|(_, def)| holds_reference(module, def.pointer()))
            .filter(|(_, def)| def.initializer.is_none_or(|it| is_undef(module, it)))
            .filter_map(|(variable, def)| Some((variable, def.ty()?)))
            .collect();
        for &(variable, ty) in &unset {
            module.variable_mut(variable).initializer = Some(module.zero(ty));
        }
        let edited = edit_each(module, |b, id| {
            let inst = b.module.inst(id).to_buf();
            let promises = inst.flags() & Flags::NO_WRAP;
            b.module.set_flags(id, inst.flags() - promises);
            let mut changed = !promises.is_empty();
            for (position, &operand) in inst.operands().iter().enumerate() {
                let ty = b.module.type_of(operand);
                if is_undef(b.module, operand) && is_reference(b.module, ty) {
                    let null = b.module.zero(ty);
                    changed |= set_operand(b.module, id, position, null);
                }
            }
            match inst.op() {
                Op::Assume | Op::LifetimeStart | Op::LifetimeEnd => b.module.remove(id),
                Op::Local if holds_reference(b.module, b.module.inst(id).result()) => {
                    let local = b.module.inst(id).result();
                    let null = b.module.zero(pointee(b.module, local).unwrap_or(Type::I32));
                    b.cursor = Cursor::After(id);
                    store_constant(b, local, null, true)?;
                }
                _ => return Ok(changed),
            }
            Ok(true)
        })?;
        Ok(edited || !unset.is_empty())
    }

    /// Moves each pointer to function or private memory that goes on as a value, so that its whole
    /// pointee lies inside the object.
    pub(super) fn confine_pointers(&self, module: &mut Module) -> Result<bool, Error> {
        edit_each(module, |b, id| {
            let mut changed = false;
            for position in travelling(b.module.inst(id)) {
                let pointer = b.module.inst(id).operands()[position];
                if is_confined(b.module.type_of(pointer)) && self.is_checked(b.module, pointer) {
                    let confined = self.confine(b, pointer)?;
                    changed |= set_operand(b.module, id, position, confined);
                }
            }
            Ok(changed)
        })
    }

    fn confine(&self, b: &mut Builder<'_>, pointer: Value) -> Result<Value, Error> {
        let is_derived = matches!(b.module.as_constant(pointer), Some(Constant::Address(..)))
            || b.module.producer(pointer).is_some_and(|it| it.op() == Op::PointerAt);
        if !is_derived {
            return Ok(pointer);
        }
        let (place, ty) = (self.place(b, pointer), b.module.type_of(pointer));
        let extent = b.module.types.pointee(ty).map(|it| b.module.types.extent(it));
        let room = fixed_size(b.module, place.base).zip(extent);
        let align = self.confined_align(b.module, pointer);
        let last = room.and_then(|(size, extent)| size.checked_sub(extent));
        let Some(last) = last.filter(|_| self.vouch(b.module, place.base, align, align) == align)
        else {
            return Err(unchecked("a pointer to function or private memory that is retyped"));
        };
        let asked = place.offset(b);
        let offset = aligned(b, asked, align);
        let offset = clamped(b, offset, last.min(i32::MAX as u64) & !u64::from(align - 1));
        let may_be_null = self.travellers.may_be_null(b.module, place.base);
        if offset == asked && !may_be_null {
            return Ok(pointer);
        }
        let moved = b.pointer_at(place.base, offset, ty);
        if !may_be_null {
            return Ok(moved);
        }
        let (is_null, null) = (is_null(b, place.base), b.module.zero(ty));
        Ok(b.select(is_null, null, moved))
    }
}

/// The most descriptors that a variable declares at each set and binding.
fn binding_lengths(module: &Module) -> HashMap<(u32, u32), Option<u64>> {
    let mut lengths = HashMap::new();
    for (_, def) in module.variables() {
        let Some(binding) = def.qualifiers.binding else { continue };
        let count = def.ty().and_then(|ty| descriptor_count(&module.types, ty));
        let known = lengths.entry((def.qualifiers.set.unwrap_or(0), binding)).or_insert(count);
        *known = known.zip(count).map(|(known, count): (u64, u64)| known.max(count));
    }
    lengths
}

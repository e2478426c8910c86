//! Bounds checks. They are put on the `_at` forms, so it makes no difference which run wrote those.

use spv2ir_ir::{
    Attr, AttrKey, Builder, InstBuf, InstRef, MatrixOrder, Module, Op, Scalar, Space, Type, Value,
    Values,
};

use super::alignment::{aligned, known_align};
use super::confine::is_protected;
use super::limits::{Bounded, fixed_size, is_null, room_after};
use super::{Lowering, unchecked};
use crate::Error;
use crate::rewrite::query::{accessed_type, is_access_at, is_object, pointee, predicate};

type Guarded = Result<Option<Values>, Error>;

/// Whether the pointer is a shader's, and no device address.
fn is_logical(module: &Module, pointer: Value) -> bool {
    !module.environment().is_kernel() && !module.type_of(pointer).points_into(Space::Global)
}

impl Lowering<'_> {
    pub(super) fn guard(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Guarded {
        let is_checked = |&pointer: &Value| self.is_checked(b.module, pointer);
        match inst.op() {
            Op::CopyBytes => self.guard_copy(b, inst),
            Op::AsyncCopy | Op::WaitEvents | Op::Printf
                if inst.operands().iter().any(|it| is_checked(it) && is_logical(b.module, *it)) =>
            {
                Err(unchecked("a kernel's instruction in a shader"))
            }
            _ if !inst.operands().first().is_some_and(is_checked) => Ok(None),
            Op::CmatLoad | Op::CmatStore => self.guard_matrix(b, inst),
            op if is_access_at(op) => self.guard_access(b, inst),
            _ => Ok(None),
        }
    }

    /// A null pointer has no buffer to ask, and its size is 0.
    pub(super) fn guard_size(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Values> {
        let &start = inst.operands().first().filter(|_| inst.op() == Op::BufferSize)?;
        (self.is_checked(b.module, start) && self.travellers.may_be_null(b.module, start)).then(
            || {
                let is_null = is_null(b, start);
                let is_bound = b.not(is_null);
                b.when(is_bound, |b| b.results(inst.as_new()))
            },
        )
    }

    /// Puts an access at a base and an offset behind a test that the whole value lies inside.
    fn guard_access(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Guarded {
        let given = (inst.operands()[0], inst.operands()[1]);
        let (base, offset) = self.rebase(b, given.0, given.1);
        let ty = accessed_type(b.module, b.module.inst(inst.id()));
        let spare = b.module.types.extent(ty).saturating_sub(1);
        let (mut new, stated) = (inst.clone(), inst.align().unwrap_or(1));
        let (mut align, mut step) = (stated, 1);
        if is_logical(b.module, base) {
            align = self.vouch(b.module, base, stated, b.module.types.traits(ty).scalar_align());
            step = align;
        }
        let is_sure = !self.travellers.may_be_null(b.module, base)
            || b.module.type_of(base).points_into_buffer();
        if is_sure
            && (base, align) == (given.0, stated)
            && self.is_guarded(b.module, b.module.inst(inst.id()), spare)
            && aligned(b, offset, step) == offset
        {
            return Ok(None);
        }
        let Some(at) = self.travellers.bound(b, base, offset, inst.flags())? else {
            return Ok(None);
        };
        let (checked, fits) =
            if self.options.is_predicated && b.module.type_of(base).points_into_buffer() {
                self.test_in_buffer(b, at, step, spare)
            } else {
                let checked = aligned(b, at.offset, step);
                // An offset below this leaves room for the whole value.
                let end = room_after(b, spare as i64, at.limit);
                (checked, b.ult(checked, end))
            };
        if b.module.as_scalar(fits) == Some(1) && ((at.base, checked), align) == (given, stated) {
            return Ok(None);
        }
        new.operands_mut()[..2].copy_from_slice(&[at.base, checked]);
        new.set_attr(Attr::Align(align));
        Ok(Some(match self.options.is_predicated && !is_protected(b.module, at.base) {
            true => predicated(b, new, fits),
            false => b.when(fits, |b| b.results(new.as_new())),
        }))
    }

    /// An offset, and the test that `spare` more bytes fit there. Accesses that differ only by a
    /// constant share all of it but one comparison, and within a block of the size alignment that too.
    fn test_in_buffer(
        &self,
        b: &mut Builder<'_>,
        at: Bounded,
        step: u32,
        spare: u64,
    ) -> (Value, Value) {
        let (dynamic, fixed) = split_offset(b.module, at.offset, Op::UAddSat);
        let dynamic = dynamic.map(|it| aligned(b, it, step));
        let fixed = fixed & !u64::from(step - 1);
        let ty = b.module.type_of(at.offset);
        let last = self.last_tested(b.module, at.base, dynamic, fixed.saturating_add(spare));
        let last = last.min(ty.element().map_or(0, Scalar::mask));
        let room = dynamic.map_or(at.limit, |it| b.usub_sat(at.limit, it));
        let start = dynamic.unwrap_or_else(|| b.int(ty, 0));
        (b.iadd(start, fixed as i64), b.ult(last as i64, room))
    }

    /// The byte that stands for all of the block which `last` lies in.
    fn last_tested(&self, module: &Module, base: Value, dynamic: Option<Value>, last: u64) -> u64 {
        let is_storage = module.type_of(base).points_into(Space::Storage);
        let block = self.options.size_aligns[usize::from(is_storage)];
        last & !u64::from(dynamic.map_or(block, |it| known_align(module, it, block)) - 1)
    }

    /// A shader's base and offset, with a base that is at no offset itself. Only IR text has others.
    fn rebase(&self, b: &mut Builder<'_>, base: Value, offset: Value) -> (Value, Value) {
        let is_a_drivers = b.module.producer(base).is_some_and(|it| it.op() == Op::Intrinsic);
        if !is_logical(b.module, base) || is_object(b.module, base) || is_a_drivers {
            return (base, offset);
        }
        let place = self.place(b, base);
        let (start, scalar) = (place.offset(b), b.module.type_of(offset).element());
        let start = b.sconvert(start, scalar.unwrap_or(Scalar::I32));
        (place.base, b.iadd(start, offset))
    }

    /// The bounds of a pointer that an instruction takes whole.
    fn bound_pointer(
        &self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        pointer: Value,
    ) -> Result<Option<Bounded>, Error> {
        if !self.is_checked(b.module, pointer) || !self.is_lowered(b.module, pointer) {
            return Ok(None);
        }
        let place = self.place(b, pointer);
        let flags = b.module.flags_through(b.module.inst(inst.id()), pointer);
        let offset = place.offset(b);
        self.travellers.bound(b, place.base, offset, flags)
    }

    /// Cuts a sized copy short at the end of either object.
    fn guard_copy(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Guarded {
        let (mut new, mut size) = (inst.clone(), inst.operands()[2]);
        for (&pointer, align) in inst.operands().iter().zip([Attr::Align, Attr::SourceAlign]) {
            let Some(at) = self.bound_pointer(b, inst, pointer)? else { continue };
            let [asked, offsets] = [size, at.offset].map(|it| b.module.type_of(it).element());
            let room = room_after(b, at.offset, at.limit);
            let wider = asked.max(offsets).unwrap_or(Scalar::I64);
            let [room, whole] = [room, size].map(|it| b.uconvert(it, wider));
            size = b.umin(whole, room);
            if is_logical(b.module, pointer) && states(inst, align(1).key()) {
                new.set_attr(align(1));
            }
        }
        new.operands_mut()[2] = size;
        let is_same = size == inst.operands()[2] && new.attrs() == inst.attrs();
        Ok((!is_same).then(|| b.results(new.as_new())))
    }

    /// Puts a load or a store of a cooperative matrix behind a test that all of it lies inside.
    fn guard_matrix(&self, b: &mut Builder<'_>, inst: &InstBuf) -> Guarded {
        let (pointer, stride) = (inst.operands()[0], inst.operands()[inst.operands().len() - 1]);
        let loads = inst.op() == Op::CmatLoad;
        let ty = if loads { inst.ty() } else { b.module.type_of(inst.operands()[1]) };
        let Some(matrix) = b.module.types.as_matrix(ty) else { return Ok(None) };
        let Some(at) = self.bound_pointer(b, inst, pointer)? else { return Ok(None) };
        let (lines, length) = match inst.order() {
            Some(MatrixOrder::RowMajor) => (matrix.rows, matrix.columns),
            _ => (matrix.columns, matrix.rows),
        };
        let size = |ty| b.module.types.size(ty) as i64;
        let (component, unit) =
            (size(matrix.component), pointee(b.module, pointer).map_or(1, size));
        let align = self.vouch(b.module, at.base, component as u32, component as u32);
        let offset = aligned(b, at.offset, align);
        let (room, line) = (room_after(b, offset, at.limit), component * i64::from(length));
        let mut fits = b.ult(line - 1, room);
        if lines > 1 {
            // A division, since the product with the stride could wrap.
            let rest = room_after(b, line, room);
            let most = b.udiv(rest, unit * i64::from(lines - 1));
            let [given, offsets] = [stride, most].map(|it| b.module.type_of(it).element());
            let wider = given.max(offsets).unwrap_or(Scalar::I64);
            let [stride, most] = [stride, most].map(|it| b.uconvert(it, wider));
            let is_short = b.ule(stride, most);
            fits = b.and(fits, is_short);
        }
        let (mut new, ty): (_, Type) = (inst.clone(), b.module.type_of(pointer));
        if states(inst, AttrKey::Align) {
            new.set_attr(Attr::Align(align));
        }
        Ok(Some(b.when(fits, |b| {
            new.operands_mut()[0] = b.pointer_at(at.base, offset, ty);
            b.results(new.as_new())
        })))
    }
}

fn states(inst: &InstBuf, key: AttrKey) -> bool {
    inst.attrs().iter().any(|attr| attr.key() == key)
}

/// An access that happens only where a condition holds. A plain one of a number takes no branch.
pub(in crate::lower) fn predicated(
    b: &mut Builder<'_>,
    mut access: InstBuf,
    condition: Value,
) -> Values {
    let ty = accessed_type(b.module, b.module.inst(access.id()));
    match access.op() {
        _ if b.module.as_scalar(condition) == Some(1) => {}
        op @ (Op::LoadAt | Op::StoreAt) if ty.is_numeric() && !ty.is_bool() => {
            access.set_op(if op == Op::LoadAt { Op::LoadIf } else { Op::StoreIf });
            access.operands_mut().push(condition);
        }
        Op::LoadIf | Op::StoreIf => {
            if let Some(own) = access.operands_mut().last_mut() {
                *own = b.and(*own, condition);
            }
        }
        _ => return b.when(condition, |b| b.results(access.as_new())),
    }
    b.results(access.as_new())
}

/// An offset as its dynamic part, and the constant that the op `sum` adds to that.
fn split_offset(module: &Module, offset: Value, sum: Op) -> (Option<Value>, u64) {
    if let Some(fixed) = module.as_scalar(offset) {
        return (None, fixed);
    }
    let parts = module.producer(offset).filter(|it| it.op() == sum).map(InstRef::operands);
    let split = parts.and_then(|parts| Some((Some(parts[0]), module.as_scalar(parts[1])?)));
    split.unwrap_or((Some(offset), 0))
}

/// The condition that an access has, or stands right behind.
fn condition_of(module: &Module, access: InstRef<'_>) -> Option<Value> {
    let choice = module.region(access.parent()).construct().filter(|it| it.op() == Op::If);
    let choice = choice.filter(|it| it.regions()[0] == access.parent());
    predicate(access).or(choice.map(|it| it.operands()[0]))
}

impl Lowering<'_> {
    /// Whether an access, which touches `spare` bytes after its first, has a test that it would be
    /// given. One whose test a pass has since reworded gets a second.
    fn is_guarded(&self, module: &Module, access: InstRef<'_>, spare: u64) -> bool {
        let Some(condition) = condition_of(module, access) else { return false };
        let (base, offset) = (access.operands()[0], access.operands()[1]);
        let made_by =
            |op, value| module.producer(value).filter(|it| it.op() == op).map(InstRef::operands);
        let is_size = |value| made_by(Op::BufferSize, value) == Some(&[base][..]);
        let before_spare = |op, value| {
            let operands = made_by(op, value)?;
            (module.as_scalar(operands[1]) == Some(spare)).then_some(operands[0])
        };
        let tests_offset = || {
            let end = made_by(Op::ULt, condition).filter(|it| it[0] == offset)?[1];
            if !module.type_of(base).points_into_buffer() {
                let size = fixed_size(module, base)?.min(i32::MAX as u64);
                return Some(module.as_scalar(end)? <= size.saturating_sub(spare));
            }
            let room = if spare == 0 { end } else { before_spare(Op::ISub, end)? };
            Some(is_size(before_spare(Op::UMax, room)?))
        };
        let tests_room = || {
            let test = made_by(Op::ULt, condition)?;
            let (dynamic, fixed) = match made_by(Op::USubSat, test[1]) {
                Some(&[_, start]) if start == offset => (Some(start), 0),
                _ => split_offset(module, offset, Op::IAdd),
            };
            let size = match dynamic {
                Some(dynamic) => made_by(Op::USubSat, test[1]).filter(|it| it[1] == dynamic)?[0],
                None => test[1],
            };
            let last = self.last_tested(module, base, dynamic, fixed.checked_add(spare)?);
            Some(is_size(size) && module.as_scalar(test[0])? >= last)
        };
        module.as_scalar(condition) == Some(0)
            || tests_offset() == Some(true)
            || tests_room() == Some(true)
    }
}

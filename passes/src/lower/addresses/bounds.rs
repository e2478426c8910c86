//! Bounds checks. They are put on the `_at` forms, so it makes no difference which run wrote those.

use spv2ir_ir::{
    Argument, Builder, Def, Flags, InstBuf, InstRef, Module, NewInst, Op, Scalar, Type, Value,
    Values,
};

use super::Lowering;
use crate::rewrite::query::is_buffer;

/// The bytes that an access to a value of this type touches.
fn access_size(module: &Module, ty: Type) -> u64 {
    ty.element().map_or(module.types.size(ty), |scalar| (scalar.bytes() * ty.count()).into())
}

impl Lowering<'_> {
    /// Puts an access at a base and an offset behind a test that the whole value lies inside.
    pub(super) fn guard(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Values> {
        let (module, view) = (&*b.module, b.module.inst(inst.id()));
        let (base, offset) = (view.operands()[0], view.operands()[1]);
        let value = view.operands().get(2).or(view.results().first())?;
        let spare = access_size(module, module.type_of(*value)).saturating_sub(1);
        let is_done = self.last_checked == Some(inst.id());
        if !self.is_checked(module, base) || is_done || is_guarded(module, view, spare) {
            return None;
        }
        let scalar = module.type_of(offset).element()?.max(Scalar::I32);
        let offset = match is_buffer(module.type_of(base)) {
            true => b.uconvert(offset, scalar),
            false => b.sconvert(offset, scalar),
        };
        let limit = self.limit(b, base, Type::scalar(scalar), inst.flags())?;
        // An offset below this leaves room for the whole value.
        let end = room_after(b, spare as i64, limit);
        let fits = Some(b.ult(offset, end)).filter(|&it| b.module.as_scalar(it) != Some(1))?;
        Some(b.when(fits, |b| self.write_checked(b, inst, 1, offset)))
    }

    /// Writes an access again with another operand at `position`, and notes that it has its bounds.
    fn write_checked(
        &mut self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        position: usize,
        operand: Value,
    ) -> Values {
        let access = *self.last_checked.insert(b.inst(inst.as_new()));
        b.module.operands_mut(access)[position] = operand;
        b.module.inst(access).results().into()
    }

    fn is_checked(&self, module: &Module, base: Value) -> bool {
        module.type_of(base).space().is_some_and(|space| self.options.checked.contains(&space))
    }

    /// The size of the object that starts at `base`, if it is known and accesses to it are checked.
    fn limit(&self, b: &mut Builder<'_>, base: Value, ty: Type, access: Flags) -> Option<Value> {
        self.is_checked(b.module, base).then_some(())?;
        if is_buffer(b.module.type_of(base)) {
            return Some(buffer_size(b, base, ty, access));
        }
        let size = object_size(b.module, base)?;
        Some(b.module.splat(ty, size.min(ty.element()?.mask())))
    }

    /// Cuts a sized copy short at the end of either object.
    pub(super) fn copy_bytes(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Values> {
        if self.options.checked.is_empty() || self.last_checked == Some(inst.id()) {
            return None;
        }
        let (asked, mut size) = (inst.operands()[2], inst.operands()[2]);
        for &pointer in &inst.operands()[..2] {
            if !self.is_lowered(b.module, pointer) {
                continue;
            }
            let place = self.place(b, pointer);
            let offset = place.offset(b);
            let flags = b.module.flags_through(b.module.inst(inst.id()), pointer);
            let ty = b.module.type_of(offset);
            if let Some(limit) = self.limit(b, place.base, ty, flags) {
                let wider = b.module.type_of(size).element().max(ty.element())?;
                let room = room_after(b, offset, limit);
                let [room, whole] = [room, size].map(|it| b.uconvert(it, wider));
                size = b.umin(whole, room);
            }
        }
        (size != asked).then(|| self.write_checked(b, inst, 2, size))
    }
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

/// The size of a variable or a `local`, by its pointer.
fn object_size(module: &Module, pointer: Value) -> Option<u64> {
    let is_object = matches!(module.def(pointer), Def::Variable(_))
        || module.producer(pointer).is_some_and(|inst| inst.op() == Op::Local);
    let size = module.types.size(module.types.pointee(module.type_of(pointer))?);
    (is_object && size > 0).then_some(size)
}

/// Whether an access, which touches `spare` bytes after its first, stands right behind the test that
/// it would be given. One whose test a pass has since reworded gets a second.
fn is_guarded(module: &Module, access: InstRef<'_>, spare: u64) -> bool {
    let region = module.region(access.parent());
    let choice = region.construct().filter(|it| it.op() == Op::If);
    let Some(choice) = choice.filter(|it| it.regions()[0] == access.parent()) else { return false };
    let (condition, base, offset) =
        (choice.operands()[0], access.operands()[0], access.operands()[1]);
    let made_by = |op, value| module.producer(value).filter(|it| it.op() == op);
    let before_spare = |op, value| {
        let operands = made_by(op, value)?.operands();
        (module.as_scalar(operands[1]) == Some(spare)).then_some(operands[0])
    };
    let is_the_test = || {
        let test = made_by(Op::ULt, condition).filter(|it| it.operands()[0] == offset)?;
        let end = test.operands()[1];
        if !is_buffer(module.type_of(base)) {
            return Some(
                module.as_scalar(end)? <= object_size(module, base)?.saturating_sub(spare),
            );
        }
        let room = if spare == 0 { end } else { before_spare(Op::ISub, end)? };
        Some(made_by(Op::BufferSize, before_spare(Op::UMax, room)?)?.operands()[0] == base)
    };
    module.as_scalar(condition) == Some(0) || is_the_test() == Some(true)
}
